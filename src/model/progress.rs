//! What has happened to a request since it was made.
//!
//! These types are stored as JSON, so a new field needs a default and none may be renamed.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{
    Approval, Child, FileChange, KnownParts, Phase, PolicyDecision, Principal, RequestId, Status,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Progress {
    pub files: Vec<FileChange>,
    pub proposal: Option<Proposal>,
    pub pull_request: Option<PullRequest>,
    /// The revision that the pull request's title and body tell of.
    pub described: i64,
    /// Somebody else has pushed to the pull request, or has given it another base.
    pub is_taken_over: bool,
    /// We have put it in the forge's merge queue.
    pub is_queued: bool,
    /// What the policies said when they were last asked.
    pub ruling: PolicyDecision,
    /// The people who have approved this revision.
    pub approvers: Vec<Principal>,
    pub approval: Option<Approval>,
    pub closing: Option<Closing>,
    /// Each change's manifest as it was merged, which a reviewer may have altered.
    pub merged: Vec<Value>,
    /// What its resources were composed of when last seen, so that a deletion can be followed.
    pub parts: Vec<KnownParts>,
    pub status: Option<Status>,
    pub waiting_for: Option<WaitingFor>,
    pub superseded_by: Vec<RequestId>,
    pub children: Vec<Child>,
    pub timeline: Vec<TimelineEntry>,
}

/// Our commit. It is stored before it is pushed, so that a crash leaves no branch unaccounted for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    pub branch: String,
    pub head: String,
    /// Our earlier commits, which alone a push may replace.
    pub earlier: Vec<String>,
    #[serde(default)]
    pub revision: i64,
    /// How many of the last in `earlier` are of this revision too, on an older base.
    #[serde(default)]
    pub rebases: usize,
    /// The commit that it is on top of.
    #[serde(default)]
    pub base: String,
    #[serde(default)]
    pub made_at: Timestamp,
    /// The versions of its files in the base branch with which it is known to merge well.
    #[serde(default, rename = "footing")]
    pub file_versions: FileVersions,
}

/// A version for each path; none where there is no file.
pub type FileVersions = BTreeMap<String, Option<String>>;

impl Proposal {
    pub fn is_ours(&self, commit: &str) -> bool {
        self.head == commit || self.earlier.iter().any(|earlier| earlier == commit)
    }

    /// Our commits that say what this revision asks for.
    pub fn heads_of(&self, revision: i64) -> Vec<&str> {
        let heads = std::iter::once(&self.head).chain(self.earlier.iter().rev().take(self.rebases));
        heads.filter(|_| self.revision == revision).map(String::as_str).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PullRequest {
    pub number: u64,
    pub url: String,
    pub branch: String,
    pub merge_commit: Option<String>,
}

/// A decision to end the request, which holds once the forge has confirmed the close.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Closing {
    pub phase: Phase,
    pub message: String,
    pub by: Option<String>,
}

/// What stands between a request and its next phase.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WaitingFor {
    pub kind: Obstacle,
    pub message: String,
    /// True when nothing more will happen until somebody acts.
    pub needs_person: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// An approval that a policy calls for.
    Approval,
    /// The requests named in `after`, or a parent's children.
    Requests,
    PullRequest,
    Review,
    /// The request no longer fits the base branch or the cluster.
    Conflict,
    Merge,
    Close,
    Sync,
    Crossplane,
    /// A step failed, and will be tried again.
    Retry,
}

impl Obstacle {
    pub fn saying(self, message: impl Into<String>) -> WaitingFor {
        let needs_person = matches!(self, Self::Approval | Self::Review | Self::Conflict);
        WaitingFor { kind: self, message: message.into(), needs_person }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TimelineEntry {
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    pub phase: Phase,
    pub message: String,
    /// Who did it, when it was not the service.
    pub by: Option<String>,
}
