//! What the policies ask of a request, and who has approved it.
//!
//! A request has an [`Approval`] only while no demand is unmet, and only such a request is merged.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AuditAction, Author, Caller, Obstacle, Phase, Principal, Request, WaitingFor};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub by: String,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    /// What was approved. It counts only while it is the request's digest.
    pub digest: String,
}

/// An approval that a policy calls for. Nothing is pushed without it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Demand)]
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
    pub demands: Vec<RequiredApproval>,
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
    /// Every demand of any of them, and a merge with no review only if all allow it.
    pub fn of_all(rulings: impl IntoIterator<Item = Self>) -> Self {
        let (mut demands, mut mergers) = (Vec::<RequiredApproval>::new(), Vec::new());
        for ruling in rulings {
            for demand in ruling.demands {
                let is_same = |it: &&mut RequiredApproval| it.describe() == demand.describe();
                match demands.iter_mut().find(is_same) {
                    Some(same) if demand.approved_by.is_none() => same.approved_by = None,
                    Some(_) => {}
                    None => demands.push(demand),
                }
            }
            mergers.push(ruling.auto_merge);
        }
        let is_unanimous = demands.is_empty() && mergers.iter().all(Option::is_some);
        Self { demands, auto_merge: mergers.into_iter().flatten().next().filter(|_| is_unanimous) }
    }

    /// With one more demand, which no policy's `auto-merge` gets past.
    pub fn demanding(mut self, demand: Option<RequiredApproval>) -> Self {
        if let Some(demand) = demand {
            self.demands.push(demand);
            self.auto_merge = None;
        }
        self
    }

    pub fn unmet(&self) -> impl Iterator<Item = &RequiredApproval> {
        self.demands.iter().filter(|it| it.approved_by.is_none())
    }

    /// None when nothing is unmet.
    pub fn waiting_for(&self) -> Option<WaitingFor> {
        let unmet: Vec<_> = self.unmet().map(RequiredApproval::describe).collect();
        (!unmet.is_empty()).then(|| Obstacle::Approval.saying(unmet.join("; ")))
    }
}

impl Request {
    pub fn is_approved(&self) -> bool {
        self.progress.approval.as_ref().is_some_and(|it| it.digest == self.revision.digest)
    }

    pub fn waits_for_approval(&self) -> bool {
        self.progress.ruling.unmet().next().is_some()
    }

    pub fn is_approved_by(&self, who: &Principal) -> bool {
        self.progress.approvers.iter().any(|it| it.is(who))
    }

    /// Everybody whose wishes are in it. The policies are asked about each.
    pub fn authors(&self) -> Vec<Author> {
        let first = Author { requester: self.requester.clone(), actor: self.actor.clone() };
        std::iter::once(first).chain(self.revision.coauthors.clone()).collect()
    }

    pub fn approve(&mut self, caller: &Caller) {
        self.progress.approvers.retain(|it| !it.is(&caller.requester));
        self.progress.approvers.push(caller.requester.clone());
        self.note("Approved", Some(caller.label()));
        self.audit(AuditAction::Approve, Some(&caller.into()), self.title());
        self.settle_approval();
    }

    /// Approves in the name of a policy or a playbook, unless a person has to look.
    pub fn approve_by_rule(&mut self, by: String, message: String) {
        let needs_person = self.revision.needs_review || self.waits_for_approval();
        if needs_person || self.is_approved() || !self.phase.is_open() {
            return;
        }
        self.note(message.clone(), Some(by.clone()));
        self.audit(AuditAction::Approve, None, message);
        self.grant_approval(by);
    }

    /// Says whether there was any to void.
    pub fn void_approvals(&mut self, why: &str) -> bool {
        let progress = &mut self.progress;
        let had_any = progress.approval.take().is_some() || !progress.approvers.is_empty();
        progress.approvers.clear();
        progress.ruling.auto_merge = None;
        progress.ruling.demands.iter_mut().for_each(|it| it.approved_by = None);
        if had_any {
            self.audit(AuditAction::VoidApproval, None, why);
        }
        had_any
    }

    /// Takes on what the policies said of a revision that has just been made.
    pub(super) fn take_ruling(&mut self) {
        self.progress.ruling = self.revision.ruling.clone();
        self.settle_approval();
        if let Some(policy) = self.progress.ruling.auto_merge.clone() {
            self.approve_by_rule(
                format!("policy:{policy}"),
                format!("Approved by policy {policy}"),
            );
        }
    }

    /// Takes on what the policies say now. They can take back a merge with no review, but a new
    /// policy does not merge what was asked for before it.
    pub fn reconsider(&mut self, now: PolicyDecision) {
        let was_automatic = self.progress.ruling.auto_merge.is_some();
        let auto_merge = now.auto_merge.filter(|_| was_automatic);
        if was_automatic && auto_merge.is_none() && self.progress.approvers.is_empty() {
            let why = "No policy lets it merge by itself any more";
            self.void_approvals(why);
            self.note(why, None);
        }
        self.progress.ruling = PolicyDecision { auto_merge, ..now };
        self.settle_approval();
    }

    /// Brings the approval and the phase into line with the demands and the approvers.
    fn settle_approval(&mut self) {
        let progress = &mut self.progress;
        for demand in &mut progress.ruling.demands {
            let approver = progress.approvers.iter().find(|it| demand.is_met_by(it));
            demand.approved_by = approver.map(|it| it.id.clone());
        }
        if let Some(waiting_for) = progress.ruling.waiting_for() {
            return self.hold(waiting_for);
        }
        if self.phase == Phase::AwaitingApproval {
            let (phase, waiting_for) = Self::first_stop(&self.revision.after);
            self.enter(phase, "No approval is missing", None);
            self.wait_for(waiting_for);
        }
        match self.progress.approvers.last() {
            Some(last) if !self.is_approved() => self.grant_approval(last.id.clone()),
            _ => {}
        }
    }

    fn hold(&mut self, waiting_for: WaitingFor) {
        if self.progress.approval.take().is_some() {
            let why = "The policies now ask for more than the approval that it had";
            self.audit(AuditAction::VoidApproval, None, why);
            self.note(why, None);
        }
        // What has been pushed may have a pull request, which only the worker can tell.
        if matches!(self.phase, Phase::Waiting | Phase::Queued) && self.progress.proposal.is_none()
        {
            self.enter(Phase::AwaitingApproval, "It needs an approval first", None);
        }
        self.wait_for(waiting_for);
    }

    fn grant_approval(&mut self, by: String) {
        let digest = self.revision.digest.clone();
        self.progress.approval = Some(Approval { by, at: super::now(), digest });
        match self.phase {
            Phase::InReview => self.wait_for(Obstacle::Merge.saying("the merge")),
            Phase::Queued => self.wait_for(Self::waiting_for_pull_request()),
            _ => {}
        }
    }
}
