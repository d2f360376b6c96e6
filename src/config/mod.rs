//! The configuration, as `docs/configuration.md` describes it.

mod control_plane;
mod load;
mod repository;

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use serde::Deserialize;
use url::Url;

pub use control_plane::{ControlPlane, Functions, Status};
pub use repository::{Repository, Ssh};

use crate::api::backstage;
use crate::delivery::Configured;
use crate::git::Identity;
use crate::model::{ControlPlaneId, Target};
use crate::notify::ChannelSettings;
use crate::placement::{PathTemplate, Placement, Placements};
use crate::policy::{Grant, OwnerKey, Patterns, Quota};
pub use crate::secret::Secret;
use crate::{auth, schema};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(default = "loopback")]
    pub listen: SocketAddr,
    pub public_url: Option<Url>,
    #[serde(default = "data_dir")]
    pub data_dir: PathBuf,
    #[serde(default)]
    pub log_format: LogFormat,
    default_control_plane: Option<ControlPlaneId>,
    #[serde(default)]
    pub owner_key: OwnerKey,
    #[serde(default)]
    pub database: Database,
    pub control_planes: BTreeMap<ControlPlaneId, ControlPlane>,
    pub repositories: BTreeMap<String, Repository>,
    #[serde(default)]
    placements: Vec<PlacementRule>,
    #[serde(default)]
    deliveries: Vec<Configured>,
    #[serde(default)]
    pub auth: auth::Settings,
    #[serde(default)]
    pub grants: Vec<Grant>,
    #[serde(default)]
    pub allow: Allow,
    #[serde(default)]
    pub committer: Identity,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub worker: Worker,
    #[serde(default)]
    pub status: Status,
    /// Files of policies, and folders of such files.
    #[serde(default)]
    pub policies: Vec<PathBuf>,
    pub prices: Option<PathBuf>,
    /// Set by `dev`: the examples stand in for policies and prices that are not given.
    #[serde(skip)]
    pub uses_examples: bool,
    #[serde(default)]
    pub quotas: BTreeMap<String, Quota>,
    #[serde(default)]
    pub expiry: Expiry,
    /// Files of playbooks, and folders of such files.
    #[serde(default)]
    pub playbooks: Vec<PathBuf>,
    #[serde(default)]
    pub webhooks: BTreeMap<String, Webhook>,
    #[serde(default)]
    pub notices: BTreeMap<String, ChannelSettings>,
    #[serde(default)]
    pub backstage: backstage::Settings,
}

fn loopback() -> SocketAddr {
    ([127, 0, 0, 1], 8080).into()
}

fn data_dir() -> PathBuf {
    ".claimdesk".into()
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Database {
    /// SQLite in the data folder when left out.
    pub url: Option<Secret>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct PlacementRule {
    control_plane: Option<ControlPlaneId>,
    namespaces: Patterns,
    products: Patterns,
    repository: Option<String>,
    branch: Option<String>,
    path: PathTemplate,
    default_namespace: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Webhook {
    pub url: Url,
    pub secret: Secret,
    #[serde(default)]
    pub namespaces: Patterns,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Allow {
    pub fields: Vec<String>,
    pub annotations: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Limits {
    /// For each caller, on each replica. Zero turns the limit off.
    pub calls_per_minute: u32,
    /// The same for each address, of the calls that have no valid token.
    pub anonymous_calls_per_minute: u32,
    /// How many proxies in front of us append to `X-Forwarded-For`.
    pub proxies: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { calls_per_minute: 1200, anonymous_calls_per_minute: 600, proxies: 1 }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Worker {
    pub lease_seconds: Option<NonZeroU32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Expiry {
    pub notice_seconds: Option<NonZeroU32>,
}

impl Config {
    pub fn default_control_plane(&self) -> anyhow::Result<ControlPlaneId> {
        choose(self.default_control_plane.as_ref(), &self.control_planes)
            .context("default_control_plane")
    }

    /// With none configured, everything goes to the default path of the only repository.
    pub fn placements(&self) -> anyhow::Result<Placements> {
        let implied = [PlacementRule::default()];
        let rules = if self.placements.is_empty() { &implied } else { &self.placements[..] };
        let placement = |(index, rule): (usize, &PlacementRule)| {
            let key = |name| format!("placements[{index}].{name}");
            let PlacementRule {
                control_plane,
                namespaces,
                products,
                repository,
                branch,
                path,
                default_namespace,
            } = rule.clone();
            let branch = branch.unwrap_or_else(|| "main".to_owned());
            ensure!(
                git2::Branch::name_is_valid(&branch).unwrap_or(false),
                "{} is no name for a Git branch",
                key("branch")
            );
            ensure!(
                default_namespace.as_deref().is_none_or(schema::is_dns_label),
                "{} is no name for a namespace",
                key("default_namespace")
            );
            let control_plane = control_plane.as_ref().or(self.default_control_plane.as_ref());
            Ok(Placement {
                control_plane: choose(control_plane, &self.control_planes)
                    .with_context(|| key("control_plane"))?,
                target: Target {
                    repository: choose(repository.as_ref(), &self.repositories)
                        .with_context(|| key("repository"))?,
                    branch,
                },
                namespaces,
                products,
                path,
                default_namespace,
            })
        };
        rules.iter().enumerate().map(placement).collect::<anyhow::Result<_>>().map(Placements)
    }

    /// Each with its control plane filled in, and with its branch.
    pub fn deliveries(&self) -> anyhow::Result<Vec<(Target, Configured)>> {
        let placements = self.placements()?;
        let settled = |(index, entry): (usize, &Configured)| {
            let key = |name: &str| format!("deliveries[{index}].{name}");
            entry.check().map_err(|why| anyhow!(key(&why)))?;
            let control_plane =
                entry.control_plane.as_ref().or(self.default_control_plane.as_ref());
            let control_plane = choose(control_plane, &self.control_planes)
                .with_context(|| key("control_plane"))?;
            let repository = choose(entry.repository.as_ref(), &self.repositories)
                .with_context(|| key("repository"))?;
            let target = Target {
                repository,
                branch: entry.branch.clone().unwrap_or_else(|| "main".to_owned()),
            };
            ensure!(
                placements
                    .0
                    .iter()
                    .any(|it| it.target == target && it.control_plane == control_plane),
                "{}: no placement gives {control_plane} the branch {} of {}",
                key("branch"),
                target.branch,
                target.repository
            );
            let mut entry = entry.clone();
            entry.control_plane = Some(control_plane);
            Ok((target, entry))
        };
        self.deliveries.iter().enumerate().map(settled).collect()
    }

    /// The rules that span several keys.
    fn check(&self) -> anyhow::Result<()> {
        // These names become parts of keys, paths and folder names.
        let names = self.control_planes.keys().map(|name| ("control_planes", name.as_str()));
        let names =
            names.chain(self.repositories.keys().map(|name| ("repositories", name.as_str())));
        for (table, name) in names.chain(self.quotas.keys().map(|name| ("quotas", name.as_str()))) {
            ensure!(
                schema::is_dns_label(&name.replace('_', "-")),
                "{table}.{name}: a name has only lower-case letters, digits, '-' and '_'"
            );
        }
        for (name, plane) in &self.control_planes {
            ensure!(
                !(plane.sandbox && plane.kubeconfig.is_some()),
                "control_planes.{name}: it is either the sandbox or has a kubeconfig"
            );
            if let Some(Functions { certificates, timeout_seconds, .. }) = &plane.functions {
                let (key, longest) =
                    (format!("control_planes.{name}.functions"), Functions::LONGEST_TIMEOUT);
                ensure!(
                    certificates.is_some(),
                    "{key}.certificates: is required, since functions demand a client certificate"
                );
                ensure!(
                    timeout_seconds.is_none_or(|it| it.get() <= longest),
                    "{key}.timeout_seconds: cannot be more than {longest}"
                );
            }
        }
        for (name, Quota { max_resources, max_monthly_cost, .. }) in &self.quotas {
            let Some(budget) = max_monthly_cost else {
                ensure!(
                    max_resources.is_some(),
                    "quotas.{name}: needs max_resources or max_monthly_cost"
                );
                continue;
            };
            ensure!(*budget >= 0.0, "quotas.{name}.max_monthly_cost: cannot be less than 0");
            ensure!(
                self.prices.is_some(),
                "quotas.{name}.max_monthly_cost: needs a file in prices"
            );
        }
        if let Some((one, other)) = self.placements()?.entangled() {
            bail!(
                "placements: {one} and {other} share a branch, so each needs a folder of its own \
                 at the start of its path, such as {{controlPlane}}/"
            );
        }
        self.default_control_plane()?;
        self.deliveries().map(drop)
    }
}

/// The named entry of a table, or its only one.
fn choose<K: Borrow<str> + Clone + Ord, T>(
    name: Option<&K>,
    table: &BTreeMap<K, T>,
) -> anyhow::Result<K> {
    let names: Vec<_> = table.keys().collect();
    match (name, &names[..]) {
        (Some(name), _) if table.contains_key::<K>(name) => Ok(name.clone()),
        (None, [only]) => Ok((*only).clone()),
        (_, []) => bail!("there is none to choose from"),
        _ => bail!(
            "must be one of: {}",
            names.into_iter().map(K::borrow).collect::<Vec<&str>>().join(", ")
        ),
    }
}
