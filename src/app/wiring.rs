//! Builds each part from its piece of the configuration, and connects them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use jiff::SignedDuration;
use secrecy::{ExposeSecret, SecretString};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::rulebook::Sources;
use super::{control_plane, files, repository};
use crate::catalog::Allowances;
use crate::cluster::ControlPlane;
use crate::config::{self, Config};
use crate::forge::Kind;
use crate::git::Branch;
use crate::health::{Rules, Standards};
use crate::inventory::{BaseBranch, Inventory};
use crate::model::Principal;
use crate::notify::Webhook;
use crate::playbook::Playbooks;
use crate::policy::{Access, Right};
use crate::service::{self, Guardrails, Service};
use crate::store::Store;
use crate::worker::{self, Worker};

pub const SQLITE_FILE: &str = "claimdesk.db";
const LEASE_SECONDS: u32 = 20;
const NOTICE_SECONDS: u32 = 24 * 3600;

pub async fn assemble(
    config: &Config,
    address: SocketAddr,
    shutdown: CancellationToken,
) -> anyhow::Result<Arc<Worker>> {
    let sources = Sources {
        policies: config.policies.clone(),
        prices: config.prices.clone(),
        uses_examples: config.uses_examples,
    };
    let (watch, rulebook) = (sources.watch(), sources.read()?);
    let store = open_store(config).await.context("database")?;

    let placements = config.placements()?;
    let (mut repositories, mut branches) = (BTreeMap::new(), Vec::new());
    for (name, settings) in &config.repositories {
        let targets = placements.0.iter().map(|it| &it.target).filter(|it| it.repository == *name);
        let opened = repository::open(config, name, settings, targets, &mut branches);
        repositories.insert(name.clone(), opened.with_context(|| format!("repositories.{name}"))?);
    }

    let standards = control_plane::standards(&config.status).context("status")?;
    let (mut planes, mut sandboxes) = (BTreeMap::new(), Vec::new());
    for (name, settings) in &config.control_planes {
        let started = control_plane::start(name, settings, standards.clone()).await;
        let (plane, sandbox) = started.with_context(|| format!("control_planes.{name}"))?;
        sandboxes.extend(sandbox.map(|sandbox| (plane.clone(), sandbox)));
        planes.insert(name.clone(), plane);
    }

    let access = Access::new(config.grants.clone());
    let playbooks = read_playbooks(config, &standards.rules, &access).context("playbooks")?;
    let webhooks = open_webhooks(config, &store).await?;
    let inventory = inventory(config, planes, branches, standards)?;
    for (target, branch) in &inventory.branches {
        let poll = repositories.get(&target.repository).context("a branch has no repository")?.poll;
        tokio::spawn(branch.clone().follow(poll));
    }
    let allowances = Allowances {
        fields: config.allow.fields.clone(),
        annotations: config.allow.annotations.clone(),
        sandbox: false,
    };
    let notice = config.expiry.notice_seconds.map_or(NOTICE_SECONDS, Into::into);
    let guardrails =
        Guardrails::new(rulebook, config.quotas.clone(), SignedDuration::from_secs(notice.into()));
    let rules = service::Rules { access, guardrails, allowances, playbooks };
    let service = Service::start(store, inventory, repositories, rules, shutdown.clone()).await?;
    sources.follow(watch, service.clone())?;
    for (plane, sandbox) in sandboxes {
        tokio::spawn(sandbox.clone().reconcile());
        tokio::spawn(worker::feed_sandbox(service.clone(), plane, sandbox));
    }

    let public_url =
        config.public_url.as_ref().map_or_else(|| format!("http://{address}"), ToString::to_string);
    let worker = Arc::new(Worker {
        service,
        webhooks,
        committer: config.committer.clone(),
        public_url: public_url.trim_end_matches('/').to_owned(),
        lease: Duration::from_secs(
            config.worker.lease_seconds.map_or(LEASE_SECONDS, Into::into).into(),
        ),
        running: TaskTracker::new(),
    });
    if let Some(part) = local_part(config).filter(|_| worker.service.store.is_shared()) {
        ensure!(
            worker.is_alone(shutdown).await,
            "{part} is for a single replica, and another one is using the database"
        );
    }
    Ok(worker)
}

pub fn inventory(
    config: &Config,
    planes: BTreeMap<String, Arc<ControlPlane>>,
    branches: Vec<Arc<Branch>>,
    standards: Arc<Standards>,
) -> anyhow::Result<Inventory> {
    let (placements, deliveries) = (config.placements()?, config.deliveries()?);
    let rendered = |git: Arc<Branch>| {
        let target = git.target.clone();
        let is_placed = |name: &String| {
            placements.0.iter().any(|it| it.target == target && it.control_plane == *name)
        };
        let own = planes.values().filter(|it| is_placed(&it.name)).cloned().collect();
        let configured =
            deliveries.iter().filter(|(it, _)| *it == target).map(|(_, it)| it.clone()).collect();
        (target, BaseBranch::new(git, own, configured))
    };
    let branches = branches.into_iter().map(rendered).collect();
    let (default_plane, owner_key) = (config.default_control_plane()?, config.owner_key.clone());
    Ok(Inventory { planes, default_plane, branches, placements, owner_key, standards })
}

/// What each replica would have a different one of.
fn local_part(config: &Config) -> Option<String> {
    let sandbox = config.control_planes.iter().find(|(_, it)| it.sandbox);
    let builtin = config.repositories.iter().find(|(_, it)| it.forge == Kind::Builtin);
    (sandbox.map(|(name, _)| format!("control_planes.{name}: the sandbox")))
        .or(builtin.map(|(name, _)| format!("repositories.{name}: the built-in forge")))
}

pub fn read_playbooks(
    config: &Config,
    rules: &Rules,
    access: &Access,
) -> anyhow::Result<Playbooks> {
    let playbooks = Playbooks::new(&files::contents("playbooks", &config.playbooks)?, rules)?;
    if let Some(idle) = playbooks
        .acting()
        .find(|it| access.require_somewhere(&it.caller(), Right::Request).is_err())
    {
        bail!(
            "{} is to submit its fixes, so give the group {} a grant with the right \"request\"",
            idle.name,
            Principal::PLAYBOOKS
        );
    }
    Ok(playbooks)
}

async fn open_webhooks(
    config: &Config,
    store: &Store,
) -> anyhow::Result<BTreeMap<String, Webhook>> {
    let mut webhooks = BTreeMap::new();
    for (name, settings) in &config.webhooks {
        let opened = open_webhook(settings);
        webhooks.insert(name.clone(), opened.with_context(|| format!("webhooks.{name}"))?);
        // Before the first call is answered, so that a new webhook misses nothing.
        store.cursor(name).await.context("database")?;
    }
    Ok(webhooks)
}

pub fn open_webhook(settings: &config::Webhook) -> anyhow::Result<Webhook> {
    let secret = settings.secret.read().context("secret")?;
    Webhook::new(settings.url.clone(), &secret, settings.namespaces.clone())
}

async fn open_store(config: &Config) -> anyhow::Result<Store> {
    Ok(Store::open(database_url(config)?.expose_secret()).await?)
}

pub fn database_url(config: &Config) -> anyhow::Result<SecretString> {
    let url = match &config.database.url {
        Some(secret) => secret.read().context("url")?,
        None => {
            let file = config.data_dir.canonicalize()?.join(SQLITE_FILE);
            Store::sqlite_url(&file)
                .context("the data folder's path cannot be part of a URL")?
                .into()
        }
    };
    ensure!(
        ["postgres://", "postgresql://", "sqlite:"]
            .iter()
            .any(|it| url.expose_secret().starts_with(it)),
        "url must begin with postgres:// or sqlite:"
    );
    Ok(url)
}
