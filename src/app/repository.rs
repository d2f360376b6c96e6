//! A repository: its forge, and a clone of each base branch.

use std::collections::BTreeSet;
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use url::Url;

use crate::clone_url::CloneUrl;
use crate::config::{self, Config, Secret};
use crate::forge::{App, Builtin, Credentials, Forge, Hosted, Kind};
use crate::git::{self, Branch, Login, Remote, Rotating, Ssh};
use crate::http_client::{Network, authorities};
use crate::model::Target;
use crate::service;

const FORGE_POLL: Duration = Duration::from_secs(5);
const LOCAL_POLL: Duration = Duration::from_millis(500);

/// Sets what libgit2 keeps for the whole process. Call it before any thread starts.
pub fn prepare_git(config: &Config) -> anyhow::Result<()> {
    git::set_network_timeouts()?;
    for (name, settings) in &config.repositories {
        if let Some(file) = &settings.ca_file {
            // Reading it first gives the better message.
            let trusted = authorities(file).and_then(|_| Ok(git::trust_authorities(file)?));
            trusted.with_context(|| format!("repositories.{name}: ca_file"))?;
        }
    }
    Ok(())
}

pub fn open<'a>(
    config: &Config,
    name: &str,
    settings: &config::Repository,
    targets: impl Iterator<Item = &'a Target>,
    branches: &mut Vec<Arc<Branch>>,
) -> anyhow::Result<service::Repository> {
    settings.check()?;
    let targets: BTreeSet<_> = targets.collect();
    let ((forge, remote), poll) = match settings.forge {
        Kind::Builtin => {
            let folder = builtin_folder(config, name, settings)?;
            for target in &targets {
                git::ensure_bare_repository(&folder, &target.branch, &config.committer)?;
            }
            let forge: Box<dyn Forge> = Box::new(Builtin::open(&folder, config.committer.clone())?);
            ((forge, Remote::local(local_url(&folder)?)), LOCAL_POLL)
        }
        _ => (hosted(settings)?, FORGE_POLL),
    };
    let poll = settings.poll_seconds.map_or(poll, |seconds| Duration::from_secs(seconds.get()));
    for target in targets {
        let folder =
            config.data_dir.join("clones").join(name).join(format!("{}.git", target.branch));
        branches.push(Branch::open(target.clone(), remote.clone(), folder)?);
    }
    Ok(service::Repository::new(forge, poll, settings.accounts()?))
}

pub fn builtin_folder(
    config: &Config,
    name: &str,
    settings: &config::Repository,
) -> io::Result<PathBuf> {
    let default = config.data_dir.join(format!("{name}.git"));
    path::absolute(settings.path.as_ref().unwrap_or(&default))
}

pub fn hosted(settings: &config::Repository) -> anyhow::Result<(Box<dyn Forge>, Remote)> {
    let url = settings.url.clone().context("url: the repository's clone address is needed")?;
    let parsed = CloneUrl::parse(&url).context("url")?;
    let ssh = match (&settings.ssh, parsed.is_ssh) {
        (Some(settings), true) => Some(ssh(settings)?),
        (None, false) => None,
        (None, true) => bail!("ssh: an SSH address needs ssh.private_key and ssh.host_keys"),
        (Some(_), false) => bail!("ssh: it is of no use, since url is not an SSH address"),
    };
    let proxy = settings.proxy.as_ref().map(proxy).transpose().context("proxy")?;
    let authorities =
        settings.ca_file.as_deref().map(authorities).transpose().context("ca_file")?;
    let webhook_secret = settings.webhook_secret.as_ref().map(rotating).transpose();
    let hosted = Hosted {
        kind: settings.forge,
        url: parsed,
        api_url: settings.api_url.clone(),
        credentials: credentials(settings)?,
        network: Network { authorities: authorities.unwrap_or_default(), proxy: proxy.clone() },
        merge_method: settings.merge_method,
        webhook_secret: webhook_secret.context("webhook_secret")?,
    };
    let (forge, token) = hosted.open()?;
    let login = ssh.map_or(Login::Token(token), |ssh| Login::Ssh(Arc::new(ssh)));
    Ok((forge, Remote { url, login, proxy }))
}

fn credentials(settings: &config::Repository) -> anyhow::Result<Credentials> {
    match (&settings.token, &settings.app) {
        (Some(token), None) => Ok(Credentials::Token(rotating(token).context("token")?)),
        (None, Some(app)) => {
            let app = rotating(&app.private_key).and_then(|key| App::new(&app.id.to_string(), key));
            Ok(Credentials::App(Box::new(app.context("app.private_key")?)))
        }
        (None, None) => bail!("token: the forge's API needs one"),
        (Some(_), Some(_)) => bail!("token: give either this or app"),
    }
}

fn ssh(settings: &config::Ssh) -> anyhow::Result<Ssh> {
    ensure!(!settings.host_keys.is_empty(), "ssh.host_keys: at least one is needed");
    let host_keys = settings
        .host_keys
        .iter()
        .enumerate()
        .map(|(index, key)| key.parse().with_context(|| format!("ssh.host_keys[{index}]")));
    let private_key = rotating(&settings.private_key).context("ssh.private_key")?;
    ensure!(
        private_key().expose_secret().contains("PRIVATE KEY-----"),
        "ssh.private_key: it is not a private key in OpenSSH's format or in PEM"
    );
    Ok(Ssh {
        host_keys: host_keys.collect::<anyhow::Result<_>>()?,
        passphrase: settings
            .passphrase
            .as_ref()
            .map(rotating)
            .transpose()
            .context("ssh.passphrase")?,
        private_key,
    })
}

fn proxy(secret: &Secret) -> anyhow::Result<Url> {
    let url = secret.read()?.expose_secret().parse::<Url>().ok();
    url.filter(|it| matches!(it.scheme(), "http" | "https")).context("write http://HOST:PORT")
}

/// A file is read at each use. While it is being replaced, what it held last serves.
fn rotating(secret: &Secret) -> anyhow::Result<Rotating> {
    let last = Mutex::new(secret.read()?);
    let file = match secret {
        Secret::File { file } => Some(Secret::File { file: file.clone() }),
        _ => None,
    };
    Ok(Arc::new(move || {
        let mut last = last.lock();
        if let Some(Ok(now)) = file.as_ref().map(Secret::read) {
            *last = now;
        }
        last.clone()
    }))
}

/// As a URL, since libgit2 takes a plain path with a colon in it for an SSH address.
pub fn local_url(folder: &Path) -> anyhow::Result<String> {
    Url::from_file_path(folder).ok().map(String::from).context("path cannot be part of a URL")
}
