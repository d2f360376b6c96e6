//! One way from a folder in Git to a cluster: a source of an Application, or a Kustomization.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::coverage::Reading;
use super::sync_fault::SyncFault;
use super::{Merged, SyncDelay, text};
use crate::health::Rules;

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

/// For each commit that a tool names, whether it includes the merge; none if we do not have it.
pub type History = BTreeMap<String, Option<bool>>;

/// All that it takes to judge one route.
pub struct Case<'a> {
    pub route: &'a Route<'a>,
    pub delivery: &'a Merged<'a>,
    pub history: &'a History,
    pub rules: &'a Rules,
    /// The base branch still has the route's folder.
    pub has_folder: bool,
}

pub enum Verdict {
    Held(SyncDelay),
    /// The tool has done its part, and the live object will show it.
    Delivered,
    /// It has applied the commit, and the object was not among the manifests.
    LeftOut,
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
        f.write_str(&title(self.object))
    }
}

impl Case<'_> {
    /// We have every commit up to the merge, so one of our branch that we lack is a later one.
    pub fn includes_merge(&self, commit: Option<&str>) -> bool {
        let known = |commit: &str| self.history.get(commit).copied().flatten();
        commit.is_some_and(|it| known(it).unwrap_or(self.route.is_on(self.delivery.branch)))
    }

    pub fn waiting_to(&self, verb: &str) -> Verdict {
        let (tool, commit) = (self.route.tool, self.delivery.short_commit());
        let waiting_for = format!("{tool} to {verb} commit {commit} for {}", self.route);
        Verdict::Held(SyncDelay::waiting(waiting_for))
    }

    pub fn fault(&self, sync_fault: SyncFault, summary: String, message: &str) -> Verdict {
        Verdict::Held(sync_fault.at(self.route.object, summary, message))
    }
}

/// Such as "Kustomization flux-system/claims".
pub fn title(object: &Value) -> String {
    let [namespace, name] = ["namespace", "name"].map(|key| text(&object["metadata"][key]));
    format!("{} {namespace}/{name}", text(&object["kind"]))
}

/// The commit in `main@sha1:…`, `main/…` or a bare hash. A failed run may leave a branch's name.
pub fn commit_in(revision: &Value) -> Option<&str> {
    let last = revision.as_str()?.rsplit([':', '/']).next()?;
    (matches!(last.len(), 40 | 64) && last.bytes().all(|it| it.is_ascii_hexdigit())).then_some(last)
}
