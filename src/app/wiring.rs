//! Builds each part from its piece of the configuration, and connects them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use jiff::SignedDuration;
use secrecy::{ExposeSecret, SecretString};

use super::rulebook::Sources;
use super::{control_plane, files, repository};
use crate::catalog::Allowances;
use crate::cluster::ControlPlane;
use crate::config::{self, Config};
use crate::forge::Kind;
use crate::git::Branch;
use crate::health::{HealthSettings, Rules};
use crate::inventory::{BaseBranch, Directory, Inventory};
use crate::model::{ControlPlaneId, Principal};
use crate::notify::{Channel, Webhook};
use crate::planner::{Guardrails, Planner};
use crate::playbook::Playbooks;
use crate::policy::{Access, Right};
use crate::service::{self, Forges, Service};
use crate::store::Store;
use crate::tasks::Tasks;
use crate::worker::{self, Receivers, RequestWorker, Runtime};

pub const SQLITE_FILE: &str = "claimdesk.db";
const LEASE_SECONDS: u32 = 20;
const NOTICE_SECONDS: u32 = 24 * 3600;

/// The service, and a worker that has not been started yet.
pub struct App {
    pub service: Arc<Service>,
    pub runtime: Runtime,
    pub worker: RequestWorker,
    pub receivers: Receivers,
}

pub async fn assemble(config: &Config, address: SocketAddr, tasks: &Tasks) -> anyhow::Result<App> {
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

    let health_settings = control_plane::health_settings(&config.status).context("status")?;
    let (mut planes, mut functions, mut sandboxes) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for (name, settings) in &config.control_planes {
        let started = control_plane::start(name, settings, health_settings.clone(), tasks).await;
        let (plane, sandbox) = started.with_context(|| format!("control_planes.{name}"))?;
        sandboxes.extend(sandbox.map(|sandbox| (plane.clone(), sandbox)));
        planes.insert(name.clone(), plane);
        let opened = settings.functions.as_ref().map(control_plane::functions).transpose();
        let opened = opened.with_context(|| format!("control_planes.{name}.functions"))?;
        functions.extend(opened.map(|it| (name.clone(), it)));
    }

    let access = Access::new(config.grants.clone());
    let playbooks = read_playbooks(config, &health_settings.rules, &access).context("playbooks")?;
    let public_url =
        config.public_url.as_ref().map_or_else(|| format!("http://{address}"), ToString::to_string);
    let receivers = open_receivers(config, &public_url, &store).await?;
    let inventory = Arc::new(inventory(config, planes, branches, health_settings)?);
    for (target, branch) in &inventory.branches {
        let poll = repositories.get(&target.repository).context("a branch has no repository")?.poll;
        tasks.spawn(
            format!("follow {} of {}", target.branch, target.repository),
            branch.clone().follow(poll),
        );
    }
    let allowances = Allowances {
        fields: config.allow.fields.clone(),
        annotations: config.allow.annotations.clone(),
        sandbox: false,
    };
    let notice = config.expiry.notice_seconds.map_or(NOTICE_SECONDS, Into::into);
    let guardrails =
        Guardrails::new(rulebook, config.quotas.clone(), SignedDuration::from_secs(notice.into()));
    let directory = Arc::new(Directory::new(inventory.clone()));
    let planner = Planner {
        inventory: inventory.clone(),
        directory,
        access: Arc::new(access),
        guardrails,
        allowances,
        functions,
    };
    let parts = service::Parts {
        store,
        planner,
        forges: Forges(repositories),
        playbooks,
        data_dir: config.data_dir.clone(),
    };
    let (service, backend) = service::start(parts, tasks).await?;
    tasks.spawn("reload policies and prices", sources.follow(watch, backend.rules.clone()));
    for (plane, sandbox) in sandboxes {
        tasks.spawn(format!("simulate {}", plane.name), sandbox.clone().reconcile());
        let name = format!("sync Git to {}", plane.name);
        tasks.spawn(name, worker::feed_sandbox(inventory.clone(), plane, sandbox));
    }

    let lease = config.worker.lease_seconds.map_or(LEASE_SECONDS, Into::into);
    let (backend, lease) = (Arc::new(backend), Duration::from_secs(lease.into()));
    let runtime = Runtime { backend: backend.clone(), tasks: tasks.clone(), lease };
    if let Some(part) = local_part(config).filter(|_| backend.store.is_shared()) {
        ensure!(
            runtime.is_alone().await,
            "{part} is for a single replica, and another one is using the database"
        );
    }
    let public_url = public_url.trim_end_matches('/').to_owned();
    let worker = RequestWorker { backend, committer: config.committer.clone(), public_url, lease };
    Ok(App { service: Arc::new(service), runtime, worker, receivers })
}

pub fn inventory(
    config: &Config,
    planes: BTreeMap<ControlPlaneId, Arc<ControlPlane>>,
    branches: Vec<Arc<Branch>>,
    health_settings: Arc<HealthSettings>,
) -> anyhow::Result<Inventory> {
    let (placements, deliveries) = (config.placements()?, config.deliveries()?);
    let rendered = |git: Arc<Branch>| {
        let target = git.target.clone();
        let is_placed = |name: &ControlPlaneId| {
            placements.0.iter().any(|it| it.target == target && it.control_plane == *name)
        };
        let own = planes.values().filter(|it| is_placed(&it.name)).cloned().collect();
        let configured =
            deliveries.iter().filter(|(it, _)| *it == target).map(|(_, it)| it.clone()).collect();
        (target, BaseBranch::new(git, own, configured))
    };
    let branches = branches.into_iter().map(rendered).collect();
    let (default_plane, owner_key) = (config.default_control_plane()?, config.owner_key.clone());
    Ok(Inventory {
        planes,
        default_plane,
        branches,
        placements,
        owner_key,
        health_settings,
        sync_faults: Default::default(),
    })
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

async fn open_receivers(
    config: &Config,
    public_url: &str,
    store: &Store,
) -> anyhow::Result<Receivers> {
    let (mut webhooks, mut channels) = (BTreeMap::new(), BTreeMap::new());
    for (name, settings) in &config.webhooks {
        let opened = open_webhook(settings);
        webhooks.insert(name.clone(), opened.with_context(|| format!("webhooks.{name}"))?);
    }
    for (name, settings) in &config.notices {
        let key = format!("notices.{name}");
        channels.insert(key.clone(), Channel::new(settings).context(key)?);
    }
    // Before the first call is answered, so that a new receiver misses nothing.
    for name in webhooks.keys().chain(channels.keys()) {
        store.cursor(name).await.context("database")?;
    }
    Ok(Receivers { webhooks, channels, console: public_url.parse().context("public_url")? })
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
