//! A repository: its forge, and a clone of each base branch.

use std::collections::BTreeMap;
use std::path::{self, Path};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};

use crate::config::{self, Config, ForgeKind};
use crate::forge::{Builtin, Forge, Gitea};
use crate::git::{self, Branch, Remote};
use crate::model::Target;
use crate::worker;

const FORGE_POLL: Duration = Duration::from_secs(5);
const LOCAL_POLL: Duration = Duration::from_millis(500);

pub fn open<'a>(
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
                let webhook_secret = settings
                    .webhook_secret
                    .as_ref()
                    .map(config::Secret::read)
                    .transpose()
                    .context("webhook_secret")?;
                let forge = Gitea::new(url, token.clone(), settings.merge_method, webhook_secret)?;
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
