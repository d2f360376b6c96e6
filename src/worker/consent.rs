//! Asking the policies and the branch's rule again, before a pull request is opened, updated or merged.

use jiff::Timestamp;

use super::{AT_ONCE, RECHECK, Step};
use crate::model::{
    AuditAction, AuditEntry, BranchRule, CommitStatus, Obstacle, Phase, PolicyDecision, Problem,
    ProblemKind, Request, RequiredApproval,
};
use crate::service::Repository;
use crate::store::Next;

impl Step<'_> {
    /// `awaiting_approval`. An approval releases it, and so does a change of the policies.
    pub(super) async fn await_approval(&mut self) -> anyhow::Result<Next> {
        Ok(self.consult_policies().await?.unwrap_or(AT_ONCE))
    }

    /// Gives what comes next, if the request may not go on.
    pub(super) async fn consult_policies(&mut self) -> anyhow::Result<Option<Next>> {
        let has_stale_reviews = !self.revoke_earlier_revision().await?;
        let ruling = match self.worker.service.ruling_on(&self.request) {
            Ok(ruling) => ruling,
            Err(problem) if problem.kind == ProblemKind::Unavailable => return Err(problem.into()),
            Err(denial) => return self.yield_to(&denial).await.map(Some),
        };
        let demand = self.branch_review(&ruling, has_stale_reviews).await?;
        self.request.reconsider(ruling.demanding(demand));
        if self.request.waits_for_approval() {
            if self.request.is_published() {
                self.revoke(CommitStatus::Pending, "A policy wants an approval in Claimdesk")
                    .await?;
            }
            return Ok(Some(RECHECK));
        }
        if self.request.progress.is_queued && !self.request.is_approved() {
            self.leave_queue().await?;
        }
        Ok(None)
    }

    /// Says whether nothing is left of what the forge's users gave the revision before this one.
    pub(super) async fn revoke_earlier_revision(&mut self) -> anyhow::Result<bool> {
        if self.request.revision.number == 1 || self.request.is_published() {
            return Ok(true);
        }
        let is_stuck = self.request.waits_for(Obstacle::Conflict);
        let status = if is_stuck { CommitStatus::Failure } else { CommitStatus::Pending };
        self.revoke(status, "The request was amended").await
    }

    /// The approval that a revision needs before it may be shown on the forge.
    async fn branch_review(
        &self,
        now: &PolicyDecision,
        has_stale_reviews: bool,
    ) -> anyhow::Result<Option<RequiredApproval>> {
        let Request { progress, target, .. } = &self.request;
        if !now.demands.is_empty() {
            return Ok(None);
        }
        if !progress.approvers.is_empty() {
            return Ok(progress
                .ruling
                .demands
                .iter()
                .find(|it| it.policy == BranchRule::POLICY)
                .cloned());
        }
        let is_automatic = self.request.is_approved()
            && (progress.ruling.auto_merge.is_none() || now.auto_merge.is_some());
        if is_automatic || self.request.is_published() {
            return Ok(None);
        }
        // Requests that wait share one reading.
        let since = self.request.updated_at.max(Timestamp::now() - Repository::RULE_LIFETIME);
        let rule =
            self.worker.service.repository(&target.repository)?.rule(&target.branch, since).await?;
        let stale = || rule.demand_despite_stale_reviews().filter(|_| has_stale_reviews);
        Ok(rule.demand(&target.branch, &self.request.authors()).or_else(stale))
    }

    /// It stays open, since the policy may be at fault and be mended.
    async fn yield_to(&mut self, denial: &Problem) -> anyhow::Result<Next> {
        let before = self.request.progress.waiting_for.clone();
        if self.request.phase == Phase::InReview {
            let next = self.await_repair(denial).await?;
            if !self.request.waits_for(Obstacle::Conflict) {
                return Ok(next);
            }
            self.revoke(CommitStatus::Failure, "A policy denies the request").await?;
        } else {
            self.request.note(format!("It cannot go on as it stands: {denial}"), None);
            let way_out = format!("an amendment, a cancel, or other policies: {denial}");
            self.request.wait_for(Obstacle::Conflict.saying(way_out));
        }
        if self.request.progress.waiting_for != before {
            self.request.add_to_audit(AuditEntry::refusal(AuditAction::Merge, None, denial));
        }
        Ok(RECHECK)
    }
}
