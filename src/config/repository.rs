//! `[repositories.NAME]`

use std::num::NonZeroU64;
use std::path::PathBuf;

use serde::Deserialize;
use url::Url;

use super::Secret;
use crate::forge::MergeMethod;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repository {
    pub forge: ForgeKind,
    pub url: Option<Url>,
    /// For the built-in forge: the bare repository.
    pub path: Option<PathBuf>,
    pub token: Option<Secret>,
    pub webhook_secret: Option<Secret>,
    #[serde(default)]
    pub merge_method: MergeMethod,
    pub poll_seconds: Option<NonZeroU64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ForgeKind {
    Builtin,
    Gitea,
}

impl Repository {
    /// The keys whose value may not be written in the file.
    pub(super) const SECRETS: &[&str] = &["token", "webhook_secret"];

    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.token
            .iter_mut()
            .chain(&mut self.webhook_secret)
            .filter_map(Secret::path)
            .chain(&mut self.path)
    }
}
