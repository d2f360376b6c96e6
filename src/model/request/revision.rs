//! One version of what a request asks for.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::model::{
    Author, Change, Cost, Digest, Fault, PolicyDecision, Principal, RequestId, digest_of,
};

/// What was asked for, beside the changes. Stored as JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Revision {
    /// From 1. It has a column of its own.
    #[serde(skip)]
    pub number: i64,
    pub digest: Digest,
    pub reason: Option<String>,
    pub after: Vec<RequestId>,
    /// The people and agents, other than those who asked, who have amended it.
    pub amended_by: Vec<Principal>,
    /// Those who have amended it, each with the agent that they did it through.
    pub coauthors: Vec<Author>,
    pub cost: Option<Cost>,
    /// What the policies said when it was made.
    #[serde(rename = "ruling")]
    pub decision: PolicyDecision,
    pub warnings: Vec<Fault>,
    /// A person has to look, for a reason that is among the warnings. It never merges by itself.
    pub needs_review: bool,
}

impl Revision {
    /// The digest covers all that an approver reads.
    pub(super) fn sealed(self, number: i64, changes: &[Change]) -> Self {
        let objects =
            Vec::from_iter(changes.iter().map(|it| (it.resource.key(), &it.old, &it.new)));
        Self { number, digest: digest_of(json!([objects, self.reason, self.warnings])), ..self }
    }
}
