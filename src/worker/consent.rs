//! Asking the policies again, before a pull request is opened, updated or merged.

use super::{AT_ONCE, RECHECK, Step};
use crate::model::{AuditEntry, Deed, Obstacle, Phase, Problem, ProblemKind};
use crate::store::Next;

impl Step<'_> {
    /// `awaiting_approval`. An approval releases it, and so does a change of the policies.
    pub(super) async fn await_approval(&mut self) -> anyhow::Result<Next> {
        Ok(self.consult_policies().await?.unwrap_or(AT_ONCE))
    }

    /// Gives what comes next, if the request may not go on.
    pub(super) async fn consult_policies(&mut self) -> anyhow::Result<Option<Next>> {
        match self.worker.service.ruling_on(&self.request) {
            Ok(ruling) => self.request.reconsider(ruling),
            Err(problem) if problem.kind == ProblemKind::Unavailable => return Err(problem.into()),
            Err(denial) => return self.yield_to(&denial).await.map(Some),
        }
        if !self.request.is_approved() {
            self.leave_queue().await?;
        }
        Ok(self.request.waits_for_approval().then_some(RECHECK))
    }

    /// It stays open, since the policy may be at fault and be mended.
    async fn yield_to(&mut self, denial: &Problem) -> anyhow::Result<Next> {
        let before = self.request.progress.waiting_for.clone();
        if self.request.phase == Phase::InReview {
            let next = self.await_repair(denial).await?;
            if !self.request.waits_for(Obstacle::Conflict) {
                return Ok(next);
            }
        } else {
            self.request.note(format!("It cannot go on as it stands: {denial}"), None);
            let way_out = format!("an amendment, a cancel, or other policies: {denial}");
            self.request.wait_for(Obstacle::Conflict.saying(way_out));
        }
        if self.request.progress.waiting_for != before {
            self.request.add_to_audit(AuditEntry::refusal(Deed::Merge, None, denial));
        }
        Ok(RECHECK)
    }
}
