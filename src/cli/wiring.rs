//! Builds each part from its piece of the configuration, and connects them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{self, Path};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use secrecy::ExposeSecret;
use tokio_util::sync::CancellationToken;

use super::{files, folder_catalog};
use crate::catalog::{self, Allowances, Catalog};
use crate::cluster::{self, ApiServer, ControlPlane};
use crate::config::{self, Config, ForgeKind};
use crate::forge::{Builtin, Forge, Gitea};
use crate::git::{self, Branch, Remote};
use crate::model::Target;
use crate::policy::Access;
use crate::sandbox::Sandbox;
use crate::service::{Estate, Service};
use crate::store::Store;
use crate::worker::{self, Worker};

const LEASE_SECONDS: u32 = 20;
const FORGE_POLL: Duration = Duration::from_secs(5);
const LOCAL_POLL: Duration = Duration::from_millis(500);

pub async fn assemble(
    config: &Config,
    address: SocketAddr,
    shutdown: CancellationToken,
) -> anyhow::Result<Arc<Worker>> {
    let store = open_store(config).await.context("database")?;

    let placements = config.placements()?;
    let (mut repositories, mut branches) = (BTreeMap::new(), BTreeMap::new());
    for (name, settings) in &config.repositories {
        let targets = placements.0.iter().map(|it| &it.target).filter(|it| it.repository == *name);
        let opened = open_repository(config, name, settings, targets, &mut branches);
        repositories.insert(name.clone(), opened.with_context(|| format!("repositories.{name}"))?);
    }

    let (mut planes, mut sandboxes) = (BTreeMap::new(), Vec::new());
    for (name, settings) in &config.control_planes {
        let started = start_control_plane(name, settings).await;
        let (plane, sandbox) = started.with_context(|| format!("control_planes.{name}"))?;
        sandboxes.extend(sandbox.map(|sandbox| (plane.clone(), sandbox)));
        planes.insert(name.clone(), plane);
    }

    let default_plane = config.default_control_plane()?;
    let estate =
        Estate { planes, default_plane, branches, placements, owner_key: config.owner_key.clone() };
    let allowances = Allowances {
        fields: config.allow.fields.clone(),
        annotations: config.allow.annotations.clone(),
        sandbox: false,
    };
    let service =
        Service::start(store, estate, Access::new(config.grants.clone()), allowances, shutdown)
            .await?;
    for (plane, sandbox) in sandboxes {
        tokio::spawn(sandbox.clone().reconcile());
        tokio::spawn(worker::feed_sandbox(service.clone(), plane, sandbox));
    }

    let public_url =
        config.public_url.as_ref().map_or_else(|| format!("http://{address}"), ToString::to_string);
    Ok(Arc::new(Worker {
        service,
        repositories,
        committer: config.committer.clone(),
        public_url: public_url.trim_end_matches('/').to_owned(),
        lease: Duration::from_secs(
            config.worker.lease_seconds.map_or(LEASE_SECONDS, Into::into).into(),
        ),
    }))
}

async fn open_store(config: &Config) -> anyhow::Result<Store> {
    let url = match &config.database.url {
        Some(secret) => secret.read().context("url")?,
        None => {
            let file = config.data_dir.canonicalize()?.join("claimdesk.db");
            Store::sqlite_url(&file)
                .context("the data folder's path cannot be part of a URL")?
                .into()
        }
    };
    let url = url.expose_secret();
    ensure!(
        ["postgres://", "postgresql://", "sqlite:"].iter().any(|scheme| url.starts_with(scheme)),
        "url must begin with postgres:// or sqlite:"
    );
    Ok(Store::open(url).await?)
}

fn open_repository<'a>(
    config: &Config,
    name: &str,
    settings: &config::Repository,
    targets: impl Iterator<Item = &'a Target>,
    branches: &mut BTreeMap<Target, Arc<Branch>>,
) -> anyhow::Result<worker::Repository> {
    let targets: std::collections::BTreeSet<_> = targets.collect();
    let (forge, remote, poll): (Box<dyn Forge>, _, _) =
        match (settings.forge, &settings.url, &settings.token) {
            (ForgeKind::Gitea, Some(url), Some(token)) => {
                ensure!(
                    matches!(url.scheme(), "http" | "https"),
                    "url must begin with https:// or http://"
                );
                ensure!(
                    url.username().is_empty() && url.password().is_none(),
                    "url holds credentials; use token"
                );
                let token = token.read().context("token")?;
                let forge = Gitea::new(url, token.clone(), settings.merge_method)?;
                (Box::new(forge), Remote { url: url.to_string(), token: Some(token) }, FORGE_POLL)
            }
            (ForgeKind::Gitea, ..) => bail!("Gitea needs url and token"),
            (ForgeKind::Builtin, None, None) => {
                let default = config.data_dir.join(format!("{name}.git"));
                let folder = path::absolute(settings.path.as_ref().unwrap_or(&default))?;
                for target in &targets {
                    git::ensure_bare_repository(&folder, &target.branch, &config.committer)?;
                }
                let forge = Builtin::open(&folder, config.committer.clone())?;
                (Box::new(forge), Remote { url: local_url(&folder)?, token: None }, LOCAL_POLL)
            }
            (ForgeKind::Builtin, ..) => bail!("the built-in forge takes a path, not url or token"),
        };
    let poll = settings.poll_seconds.map_or(poll, |seconds| Duration::from_secs(seconds.get()));
    for target in targets {
        let folder =
            config.data_dir.join("clones").join(name).join(format!("{}.git", target.branch));
        let branch = Branch::open(target.clone(), remote.clone(), folder)?;
        tokio::spawn(branch.clone().follow(poll));
        branches.insert(target.clone(), branch);
    }
    Ok(worker::Repository { forge, poll })
}

/// As a URL, since libgit2 takes a plain path with a colon in it for an SSH address.
fn local_url(folder: &Path) -> anyhow::Result<String> {
    url::Url::from_file_path(folder).ok().map(String::from).context("path cannot be part of a URL")
}

async fn start_control_plane(
    name: &str,
    settings: &config::ControlPlane,
) -> anyhow::Result<(Arc<ControlPlane>, Option<Sandbox>)> {
    let sandbox = settings.sandbox.then(Sandbox::new);
    let source: Arc<dyn cluster::Source> = match &sandbox {
        Some(sandbox) => Arc::new(sandbox.clone()),
        None => Arc::new(
            ApiServer::connect(settings.kubeconfig.as_deref(), settings.context.clone()).await?,
        ),
    };
    let plane = ControlPlane::start(name.to_owned(), source);
    let options =
        catalog::Options { crds: settings.crds.clone(), aliases: settings.aliases.clone() };
    match &settings.catalog {
        Some(folder) => {
            folder_catalog::follow(plane.clone(), folder.clone(), options).context("catalog")?
        }
        None if settings.sandbox => {
            plane.set_catalog(Catalog::build(files::starter_definitions(), Vec::new(), &options))
        }
        None => drop(tokio::spawn(cluster::follow_definitions(plane.clone(), options))),
    }
    Ok((plane, sandbox))
}
