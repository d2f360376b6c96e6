//! Who changed, decided or was refused what.

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Author, Problem, Progress, Request, RequestId, ResourceId};

/// Stored as JSON, and never changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    /// Ids follow the order of commits, with no gaps.
    pub id: i64,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    pub action: AuditAction,
    pub outcome: Outcome,
    /// Null when the service itself acted, or somebody on the forge.
    pub requester: Option<String>,
    /// The agent that acted for the requester.
    pub actor: Option<String>,
    pub request: Option<RequestId>,
    /// The request's digest at the time.
    pub digest: Option<String>,
    pub resources: Vec<ResourceId>,
    /// A refusal's code, or the phase that a request ended in.
    pub code: Option<String>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AuditAction {
    Submit,
    Amend,
    Approve,
    VoidApproval,
    Reject,
    Cancel,
    Merge,
    /// A request has come to its end.
    End,
    /// A call that changes nothing. It is recorded only when it is forbidden.
    Call,
    /// The policies or the prices were read again.
    LoadRules,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = AuditOutcome)]
pub enum Outcome {
    Done,
    Refused,
}

impl AuditEntry {
    /// In characters. The log is kept for good.
    const LONGEST_MESSAGE: usize = 2000;

    /// The store gives it its id.
    pub fn new(action: AuditAction, by: Option<&Author>, message: &str) -> Self {
        Self {
            id: 0,
            at: super::now(),
            action,
            outcome: Outcome::Done,
            requester: by.map(|it| it.requester.id.clone()),
            actor: by.and_then(|it| it.actor.as_ref()).map(|it| it.id.clone()),
            request: None,
            digest: None,
            resources: Vec::new(),
            code: None,
            message: message.chars().take(Self::LONGEST_MESSAGE).collect(),
        }
    }

    pub fn refusal(action: AuditAction, by: Option<&Author>, problem: &Problem) -> Self {
        Self {
            outcome: Outcome::Refused,
            code: Some(problem.code.to_string()),
            resources: problem.resources.clone(),
            ..Self::new(action, by, &problem.detail)
        }
    }
}

impl Request {
    /// The entry is stored with the request, or not at all.
    pub fn audit(&mut self, action: AuditAction, by: Option<&Author>, message: impl AsRef<str>) {
        self.add_to_audit(AuditEntry::new(action, by, message.as_ref()));
    }

    /// An approval covers what was asked for, and nothing else that may have been merged.
    pub fn audit_merge(&mut self, number: u64, merged: &[Value]) {
        let Progress { approval, approvers, .. } = &self.progress;
        let grounds = match approval.as_ref().filter(|_| self.is_approved()) {
            _ if !self.changes.iter().map(|it| &it.new).eq(merged) => {
                "on the forge, and not as it was last asked for".to_owned()
            }
            None => "on the forge".to_owned(),
            Some(rule) if approvers.is_empty() => format!("with the approval of {}", rule.by),
            Some(_) => {
                format!("with the approval of {}", approvers.iter().map(|it| &it.id).join(", "))
            }
        };
        self.audit(AuditAction::Merge, None, format!("Pull request {number} was merged {grounds}"));
    }

    pub fn add_to_audit(&mut self, entry: AuditEntry) {
        self.unaudited.push(AuditEntry {
            request: Some(self.id),
            digest: Some(self.revision.digest.clone()),
            resources: self.changes.iter().map(|it| it.resource.clone()).collect(),
            ..entry
        });
    }
}
