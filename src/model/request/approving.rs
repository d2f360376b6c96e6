//! How approvals are given and voided. A request has an approval only while none that is required
//! is missing, and only such a request is merged.

use jiff::Timestamp;

use super::record::Request;
use super::state::{Queued, State};
use crate::model::{
    Approval, AuditAction, Caller, Obstacle, ObstacleKind, PolicyDecision, RequestId, Wait,
};

/// Where a request goes that needs no approval, or has it.
pub(super) fn first_stop(after: &[RequestId], now: Timestamp) -> State {
    match after {
        [] => queued(now),
        _ => {
            let wait = ObstacleKind::Requests.saying("the requests named in \"after\"");
            State::Waiting(Obstacle::new(wait, now))
        }
    }
}

pub(super) fn queued(now: Timestamp) -> State {
    let obstacle = Obstacle::new(for_pull_request(), now);
    State::Queued(Queued { obstacle, proposal: None, closing: None })
}

fn for_pull_request() -> Wait {
    ObstacleKind::PullRequest.saying("the pull request to be opened")
}

impl Request {
    pub(super) fn approve(&mut self, caller: &Caller, now: Timestamp) {
        let approvers = &mut self.record.approvals.approvers;
        approvers.retain(|approver| !approver.is(&caller.requester));
        approvers.push(caller.requester.clone());
        self.add_to_timeline("Approved".to_owned(), Some(caller.label()), now);
        self.audit(AuditAction::Approve, Some(&caller.into()), &self.title(), now);
        self.settle_approval(self.approvals.decision.clone(), now);
    }

    pub(super) fn approve_by_rule(&mut self, by: String, message: String, now: Timestamp) {
        if self.revision.needs_review || self.approvals.is_any_missing() || self.is_approved() {
            return;
        }
        self.add_to_timeline(message.clone(), Some(by.clone()), now);
        self.audit(AuditAction::Approve, None, &message, now);
        self.grant_approval(by, now);
    }

    /// Says whether there was any to void.
    pub(super) fn void_approvals(&mut self, why: &str, now: Timestamp) -> bool {
        let approvals = &mut self.record.approvals;
        let had_any = approvals.is_any_given();
        (approvals.granted, approvals.decision.auto_merge) = (None, None);
        approvals.approvers.clear();
        approvals.decision.required.iter_mut().for_each(|required| required.approved_by = None);
        if had_any {
            self.audit(AuditAction::VoidApproval, None, why, now);
        }
        had_any
    }

    /// Takes on what the policies said of a revision that has just been made.
    pub(super) fn take_first_decision(&mut self, now: Timestamp) {
        self.settle_approval(self.revision.decision.clone(), now);
        if let Some(policy) = self.approvals.decision.auto_merge.clone() {
            let message = format!("Approved by policy {policy}");
            self.approve_by_rule(format!("policy:{policy}"), message, now);
        }
    }

    pub(super) fn reconsider(&mut self, later: PolicyDecision, now: Timestamp) {
        let decision = self.approvals.reconsidered(later);
        let was_automatic = self.approvals.decision.auto_merge.is_some();
        if was_automatic && decision.auto_merge.is_none() && self.approvals.approvers.is_empty() {
            let why = "No policy lets it merge by itself any more";
            self.void_approvals(why, now);
            self.note(why, now);
        }
        self.settle_approval(decision, now);
    }

    /// Brings the approval and the state into line with the decision and the approvers.
    fn settle_approval(&mut self, decision: PolicyDecision, now: Timestamp) {
        self.record.approvals.decision = self.approvals.met(decision);
        if let Some(wait) = self.approvals.decision.waiting_for() {
            return self.hold(wait, now);
        }
        if let State::AwaitingApproval(_) = self.state {
            let released = first_stop(&self.revision.after, now);
            self.enter(released, "No approval is missing".to_owned(), None, now);
        }
        match self.approvals.approvers.last() {
            Some(last) if !self.is_approved() => self.grant_approval(last.id.clone(), now),
            _ => {}
        }
    }

    fn hold(&mut self, wait: Wait, now: Timestamp) {
        if self.record.approvals.granted.take().is_some() {
            let why = "The policies now ask for more than the approval that it had";
            self.audit(AuditAction::VoidApproval, None, why, now);
            self.note(why, now);
        }
        match self.state {
            // What has been pushed may have a pull request, which only the worker can tell.
            State::Waiting(_) | State::Queued(Queued { proposal: None, .. }) => {
                let held = State::AwaitingApproval(Obstacle::new(wait, now));
                self.enter(held, "It needs an approval first".to_owned(), None, now);
            }
            _ => self.block(wait, now),
        }
    }

    fn grant_approval(&mut self, by: String, now: Timestamp) {
        let digest = self.revision.digest.clone();
        self.record.approvals.granted = Some(Approval { by, at: now, digest });
        match self.state {
            State::InReview(_) => self.block(ObstacleKind::Merge.saying("the merge"), now),
            State::Queued(_) => self.block(for_pull_request(), now),
            _ => {}
        }
    }
}
