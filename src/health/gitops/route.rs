//! One way from a folder in Git to a cluster: a source of an Application, or a Kustomization.

use std::fmt;

use serde_json::Value;

use super::coverage::Reading;
use crate::delivery::title_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Tool {
    #[strum(to_string = "Argo CD")]
    ArgoCd,
    Flux,
}

pub struct Route<'a> {
    pub tool: Tool,
    /// The Application or the Kustomization.
    pub object: &'a Value,
    /// The Application's source, or the GitRepository.
    pub source: &'a Value,
    /// None for an artifact, whose origin is not named.
    pub url: Option<&'a str>,
    pub follows: Follows<'a>,
    pub folder: String,
    pub reading: Reading<'a>,
    /// It applies to the cluster that it is on.
    pub is_local: bool,
    /// The newest commit that the tool has.
    pub fetched: Option<&'a str>,
    /// The commit that it last tried to apply.
    pub attempted: Option<&'a str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Follows<'a> {
    DefaultBranch,
    /// A branch, a tag, a commit or a range of versions.
    Named(&'a str),
}

impl<'a> Route<'a> {
    pub fn commits(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.fetched.into_iter().chain(self.attempted)
    }

    pub fn is_on(&self, branch: &str) -> bool {
        matches!(self.follows, Follows::Named(it) if it.trim_start_matches("refs/heads/") == branch)
    }

    pub fn place(&self) -> &str {
        if self.folder.is_empty() { "the repository's root" } else { &self.folder }
    }
}

impl fmt::Display for Route<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&title_of(self.object))
    }
}

/// The commit in `main@sha1:…`, `main/…` or a bare hash. A failed run may leave a branch's name.
pub fn commit_in(revision: &Value) -> Option<&str> {
    let last = revision.as_str()?.rsplit([':', '/']).next()?;
    (matches!(last.len(), 40 | 64) && last.bytes().all(|it| it.is_ascii_hexdigit())).then_some(last)
}
