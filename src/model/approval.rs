//! What the policies ask of a request, and who has approved it.
//!
//! A request has an [`Approval`] only while no required approval is missing, and only such a request is merged.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Digest, ObstacleKind, Principal, Wait};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub by: String,
    pub at: Timestamp,
    /// What was approved. It counts only while it is the request's digest.
    pub digest: Digest,
}

/// An approval that a policy calls for. Nothing is pushed without it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequiredApproval {
    pub policy: String,
    /// The approver has to be in this group. Null for anybody who may approve.
    pub group: Option<String>,
    pub message: String,
    pub approved_by: Option<String>,
}

/// What the policies say of a request that they do not deny.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PolicyDecision {
    #[serde(rename = "demands")]
    pub required: Vec<RequiredApproval>,
    /// The policy by which it merges with no review.
    pub auto_merge: Option<String>,
}

impl RequiredApproval {
    pub fn new(policy: &str, group: Option<String>, message: impl Into<String>) -> Self {
        Self { policy: policy.to_owned(), group, message: message.into(), approved_by: None }
    }

    pub fn is_met_by(&self, approver: &Principal) -> bool {
        self.group.as_ref().is_none_or(|group| approver.belongs_to(group))
    }

    /// Follows "Waiting for".
    pub fn describe(&self) -> String {
        let whose = self.group.as_ref().map(|it| format!(" by {it}")).unwrap_or_default();
        format!("an approval{whose}, as policy {} says: {}", self.policy, self.message)
    }
}

impl PolicyDecision {
    /// Every required approval of any of them, and a merge with no review only if all allow it.
    pub fn of_all(decisions: impl IntoIterator<Item = Self>) -> Self {
        let (mut required, mut mergers) = (Vec::<RequiredApproval>::new(), Vec::new());
        for decision in decisions {
            for approval in decision.required {
                let is_same = |it: &&mut RequiredApproval| it.describe() == approval.describe();
                match required.iter_mut().find(is_same) {
                    Some(same) if approval.approved_by.is_none() => same.approved_by = None,
                    Some(_) => {}
                    None => required.push(approval),
                }
            }
            mergers.push(decision.auto_merge);
        }
        let is_unanimous = required.is_empty() && mergers.iter().all(Option::is_some);
        Self { required, auto_merge: mergers.into_iter().flatten().next().filter(|_| is_unanimous) }
    }

    /// With one more required approval, which no policy's `auto-merge` gets past.
    pub fn requiring(mut self, approval: Option<RequiredApproval>) -> Self {
        if let Some(approval) = approval {
            self.required.push(approval);
            self.auto_merge = None;
        }
        self
    }

    pub fn unmet(&self) -> impl Iterator<Item = &RequiredApproval> {
        self.required.iter().filter(|it| it.approved_by.is_none())
    }

    /// None when nothing is unmet.
    pub fn waiting_for(&self) -> Option<Wait> {
        let unmet: Vec<_> = self.unmet().map(RequiredApproval::describe).collect();
        (!unmet.is_empty()).then(|| ObstacleKind::Approval.saying(unmet.join("; ")))
    }
}

/// Where the present revision stands with the policies and with people.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Approvals {
    /// What the policies said when they were last asked.
    pub decision: PolicyDecision,
    pub approvers: Vec<Principal>,
    /// Set once no required approval is missing.
    pub granted: Option<Approval>,
}

impl Approvals {
    pub fn is_any_given(&self) -> bool {
        self.granted.is_some() || !self.approvers.is_empty()
    }

    pub fn is_any_missing(&self) -> bool {
        self.decision.unmet().next().is_some()
    }

    pub fn has_approver(&self, who: &Principal) -> bool {
        self.approvers.iter().any(|approver| approver.is(who))
    }

    /// The decision with the approvals that have been given filled in.
    pub fn met(&self, mut decision: PolicyDecision) -> PolicyDecision {
        for required in &mut decision.required {
            let approver = self.approvers.iter().find(|approver| required.is_met_by(approver));
            required.approved_by = approver.map(|approver| approver.id.clone());
        }
        decision
    }

    /// What becomes of a later decision. It can take back a merge with no review, but a new policy
    /// does not merge what was asked for before it.
    pub fn reconsidered(&self, later: PolicyDecision) -> PolicyDecision {
        let auto_merge = later.auto_merge.filter(|_| self.decision.auto_merge.is_some());
        self.met(PolicyDecision { auto_merge, ..later })
    }
}
