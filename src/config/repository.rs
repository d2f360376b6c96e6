//! `[repositories.NAME]`

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use url::Url;

use super::Secret;
use crate::forge::{Kind, MergeMethod};
use crate::model::Accounts;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repository {
    pub forge: Kind,
    /// Not a [`Url`], which `git@HOST:PATH` is not.
    pub url: Option<String>,
    pub api_url: Option<Url>,
    /// For the built-in forge: the bare repository.
    pub path: Option<PathBuf>,
    pub token: Option<Secret>,
    pub app: Option<App>,
    pub ssh: Option<Ssh>,
    pub webhook_secret: Option<Secret>,
    pub ca_file: Option<PathBuf>,
    /// It may hold a password.
    pub proxy: Option<Secret>,
    #[serde(default)]
    pub merge_method: MergeMethod,
    pub poll_seconds: Option<NonZeroU64>,
    /// Each account's id on the forge, and its holder's id here.
    #[serde(default)]
    accounts: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct App {
    pub id: AppId,
    pub private_key: Secret,
}

#[derive(Debug, Deserialize, strum::Display)]
#[serde(untagged, expecting = "expected the App's ID or its client ID")]
pub enum AppId {
    #[strum(to_string = "{0}")]
    Number(u64),
    #[strum(to_string = "{0}")]
    Text(String),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ssh {
    pub private_key: Secret,
    pub passphrase: Option<Secret>,
    pub host_keys: Vec<String>,
}

impl Repository {
    /// The keys whose value may not be written in the file.
    pub(super) const SECRETS: &[&str] =
        &["token", "webhook_secret", "app.private_key", "ssh.private_key", "ssh.passphrase"];

    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let app = self.app.iter_mut().map(|it| &mut it.private_key);
        let ssh = self
            .ssh
            .iter_mut()
            .flat_map(|it| it.passphrase.iter_mut().chain([&mut it.private_key]));
        let others =
            [&mut self.token, &mut self.webhook_secret, &mut self.proxy].into_iter().flatten();
        let secrets = app.chain(ssh).chain(others).filter_map(Secret::path);
        secrets.chain(&mut self.path).chain(&mut self.ca_file)
    }

    /// Refuses what the forge has no use for, rather than pass over it.
    pub fn check(&self) -> anyhow::Result<()> {
        let forge: &str = self.forge.into();
        let is_hosted = self.forge != Kind::Builtin;
        for (key, is_set, applies) in [
            ("path", self.path.is_some(), !is_hosted),
            ("url", self.url.is_some(), is_hosted),
            ("api_url", self.api_url.is_some(), is_hosted),
            ("token", self.token.is_some(), is_hosted),
            ("app", self.app.is_some(), self.forge == Kind::Github),
            ("ssh", self.ssh.is_some(), is_hosted),
            ("webhook_secret", self.webhook_secret.is_some(), is_hosted),
            ("ca_file", self.ca_file.is_some(), is_hosted),
            ("proxy", self.proxy.is_some(), is_hosted),
            ("accounts", !self.accounts.is_empty(), is_hosted),
        ] {
            ensure!(applies || !is_set, "{key}: the forge {forge} does not take it");
        }
        let methods = self.forge.merge_methods();
        if !methods.contains(&self.merge_method) {
            let names: Vec<&str> = methods.iter().map(Into::into).collect();
            bail!("merge_method: the forge {forge} can do only: {}", names.join(", "));
        }
        self.accounts().map(drop)
    }

    pub fn accounts(&self) -> anyhow::Result<Accounts> {
        let account = |(account, person): (&String, &String)| {
            let number = account.parse().ok().with_context(|| {
                format!("accounts: {account} is no numeric id; a login could pass to somebody else")
            })?;
            Ok((number, person.clone()))
        };
        self.accounts.iter().map(account).collect()
    }
}
