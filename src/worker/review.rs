//! `queued` and `in_review`: from a stored request to a pull request that is merged or closed.
//!
//! A request in review has no timer. Webhooks, the poll and changes in Git wake it.

use std::sync::Arc;

use anyhow::Context;
use serde_json::Value;

use super::status::OpenHead;
use super::{AT_ONCE, Step, describe, retry};
use crate::forge::{self, Forge, NewPull, Pull, PullState};
use crate::inventory::BaseBranch;
use crate::model::{
    self, Change, Closing, CommitStatus, Obstacle, Phase, Problem, PullRequest, WaitingFor,
};
use crate::store::{self, Next};

impl<'a> Step<'a> {
    pub(super) async fn open(&mut self) -> anyhow::Result<Next> {
        // An earlier run may have opened it and died before it could say so.
        let earlier = self.find_pull().await?;
        let is_adopted = earlier.is_some();
        if !is_adopted && let Some(held) = self.consult_policies().await? {
            return Ok(held);
        }
        let pull = match earlier {
            Some(pull) => pull,
            None => match self.fresh_draft().await? {
                Ok(draft) => {
                    let branch = self.propose(draft).await?;
                    self.open_pull(branch).await?
                }
                Err(misfit) => {
                    let message = format!("It can no longer be applied: {misfit}");
                    self.request.enter(Phase::Failed, message, None);
                    return Ok(Next::Never);
                }
            },
        };
        self.remember(&pull);
        // One that was adopted may have been changed since, which the next step finds out.
        if !is_adopted {
            self.head = Some(OpenHead::new(pull.number, &self.proposal()?.head));
        }
        self.request.enter(Phase::InReview, format!("Pull request {} is open", pull.number), None);
        if self.request.is_approved() {
            self.request.wait_for(Obstacle::Merge.saying("the merge"));
        } else {
            self.await_review();
        }
        Ok(if is_adopted || self.request.is_approved() { AT_ONCE } else { Next::Never })
    }

    async fn open_pull(&mut self, branch: String) -> anyhow::Result<Pull> {
        let request_url = self.worker.url_of(&self.request);
        let body = describe::pull_request_body(&self.request, &request_url);
        let (base, title) = (self.request.target.branch.clone(), self.request.title());
        // A forge takes a second pull request once the first is closed, and the push took a while.
        self.worker.service.store.renew(self.job, self.worker.lease).await?;
        let pull = self.forge()?.open(&NewPull { base, branch, title, body, request_url }).await?;
        self.request.progress.described = self.request.revision.number;
        Ok(pull)
    }

    pub(super) async fn follow_review(&mut self) -> anyhow::Result<Next> {
        let pull = self.find_pull().await?.context("the forge has lost the pull request")?;
        let PullState::Open { head, base } = &pull.state else {
            return self.settle(pull).await;
        };
        self.head = Some(OpenHead::new(pull.number, head));
        let proposal = self.proposal()?;
        let is_amended = proposal.revision != self.request.revision.number;
        self.request.progress.is_taken_over =
            !proposal.is_ours(head) || *base != self.request.target.branch;
        if self.request.progress.is_taken_over {
            // We merge only what we have checked, and never overwrite a reviewer's work.
            let why = "Somebody else has changed the pull request, which voids the approval";
            if self.request.void_approvals(why) {
                self.request.note(why, None);
            }
            let message = "a merge on the forge, since somebody has pushed to it or retargeted it";
            return Ok(self.await_news(Obstacle::Review.saying(message)));
        }

        if let Some(held) = self.consult_policies().await? {
            return Ok(held);
        }
        let is_approved = self.request.is_approved();
        if is_approved && !is_amended {
            // What has landed needs no turn, and each wait for one would renew its patience.
            if self.has_landed()
                && let Err(misfit) = self.fresh_draft().await?
            {
                return self.await_repair(&misfit).await;
            }
            if !self.take_turn().await? {
                return Ok(self.await_turn_to_merge());
            }
        }
        if let Err(misfit) = self.bring_up_to_date(head).await? {
            return self.await_repair(&misfit).await;
        }
        if !self.request.is_published() {
            // Again, for whoever has approved the old revision since the last time.
            self.revoke_earlier_revision().await?;
            let body =
                describe::pull_request_body(&self.request, &self.worker.url_of(&self.request));
            self.forge()?.describe(pull.number, &self.request.title(), &body).await?;
            self.request.progress.described = self.request.revision.number;
        }
        match is_approved {
            true if is_amended => Ok(AT_ONCE),
            true => self.merge(pull.number).await,
            false => Ok(self.await_review()),
        }
    }

    /// Carries out a reject or cancel. It holds only once the forge says that nothing was merged.
    pub(super) async fn close(&mut self) -> anyhow::Result<Next> {
        let Some(pull) = self.find_pull().await? else {
            return Ok(self.end_unmerged());
        };
        match pull.state {
            PullState::Open { head, .. } => {
                // Anybody who may write can open it again.
                self.head = Some(OpenHead::new(pull.number, &head));
                self.post(CommitStatus::Pending).await?;
                self.settle(self.forge()?.close(pull.number).await?).await
            }
            _ => self.settle(pull).await,
        }
    }

    /// A merge always wins, even over a reject or cancel that went through.
    pub(super) async fn look_for_late_merge(&mut self) -> anyhow::Result<Next> {
        if !self.may_have_merged().await? {
            return Ok(Next::Never);
        }
        match self.find_pull().await? {
            Some(pull @ Pull { state: PullState::Merged { .. }, .. }) => self.settle(pull).await,
            // Git can show a merge a moment before the forge does.
            Some(_) if self.has_landed() && self.is_patient() => Ok(retry(self.job)),
            _ => Ok(Next::Never),
        }
    }

    /// Every change of the resource wakes an ended request. So the forge is asked only when Git
    /// has changed, and no later request accounts for that.
    async fn may_have_merged(&self) -> store::Result<bool> {
        let service = &self.worker.service;
        for Change { resource, old, .. } in &self.request.changes {
            let now = service.inventory.manifests(resource).pop().map(|it| it.value().clone());
            let others = service.store.requests_for(resource).await?;
            let mut later = others.iter().filter(|it| it.id > self.request.id);
            let left = now.as_ref().unwrap_or(&Value::Null);
            if now != *old && later.all(|it| !it.progress.merged.contains(left)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes on the end that the pull request has come to.
    pub(super) async fn settle(&mut self, pull: Pull) -> anyhow::Result<Next> {
        self.remember(&pull);
        match pull.state {
            PullState::Merged { commit } => self.take_merge(pull.number, commit).await,
            PullState::Closed if self.is_in_base().await? => {
                self.take_merge(pull.number, None).await
            }
            PullState::Closed => Ok(self.end_unmerged()),
            PullState::Open { .. } => Ok(retry(self.job)),
        }
    }

    fn end_unmerged(&mut self) -> Next {
        let Closing { phase, message, by } =
            self.request.progress.closing.take().unwrap_or(Closing {
                phase: Phase::Rejected,
                message: "The pull request was closed on the forge".to_owned(),
                by: None,
            });
        self.request.enter(phase, message, by);
        Next::Never
    }

    async fn find_pull(&self) -> anyhow::Result<Option<Pull>> {
        let progress = &self.request.progress;
        Ok(match (&progress.pull_request, &progress.proposal) {
            (Some(known), _) => Some(self.read_pull(known).await?),
            (None, Some(pushed)) => {
                self.forge()?.find(&self.request.target.branch, &pushed.branch).await?
            }
            (None, None) => None,
        })
    }

    /// On GitLab and Gitea an owner can delete a pull request, which counts as closing it.
    async fn read_pull(&self, known: &PullRequest) -> anyhow::Result<Pull> {
        let forge = self.forge()?;
        match forge.get(known.number).await {
            // A lost right looks the same, but then the list fails too.
            Err(forge::Error::Refused { status: 404, .. })
                if self.job.failures > 1 && !self.has_landed() =>
            {
                forge.changed_since(model::now()).await?;
                Ok(Pull { number: known.number, url: known.url.clone(), state: PullState::Closed })
            }
            read => Ok(read?),
        }
    }

    fn remember(&mut self, pull: &Pull) {
        let progress = &mut self.request.progress;
        progress.pull_request = Some(PullRequest {
            number: pull.number,
            url: pull.url.clone(),
            branch: progress.proposal.as_ref().map(|it| it.branch.clone()).unwrap_or_default(),
            merge_commit: match &pull.state {
                PullState::Merged { commit } => commit.clone(),
                _ => None,
            },
        });
    }

    fn has_landed(&self) -> bool {
        self.request.changes.iter().all(|change| self.worker.service.inventory.has_landed(change))
    }

    /// A forge that is stopped in the middle of a merge may never learn that it has made it.
    async fn is_in_base(&self) -> anyhow::Result<bool> {
        Ok(self.has_landed() && self.base()?.contains(&self.proposal()?.head).await)
    }

    fn await_review(&mut self) -> Next {
        self.await_news(Obstacle::Review.saying("an approval, or a merge on the forge"))
    }

    /// The pull request stays open, since what is in its way may go away again.
    pub(super) async fn await_repair(&mut self, misfit: &Problem) -> anyhow::Result<Next> {
        if self.has_landed() && self.is_patient() {
            return Ok(
                self.try_again_soon(Obstacle::Merge.saying("the forge to confirm the merge"))
            );
        }
        if let Some(pull) = &self.request.progress.pull_request
            && self.is_in_base().await?
        {
            return self.settle(self.forge()?.close(pull.number).await?).await;
        }
        self.leave_queue().await?;
        self.request.note(format!("It cannot be merged as it stands: {misfit}"), None);
        let way_out = format!("an amendment, a cancel, or an end to this conflict: {misfit}");
        Ok(self.await_news(Obstacle::Conflict.saying(way_out)))
    }

    pub(super) fn try_again_soon(&mut self, waiting_for: WaitingFor) -> Next {
        self.wait_patiently(waiting_for);
        retry(self.job)
    }

    pub(super) fn await_news(&mut self, waiting_for: WaitingFor) -> Next {
        self.request.wait_for(waiting_for);
        Next::Never
    }

    pub(super) fn forge(&self) -> Result<&'a dyn Forge, Problem> {
        Ok(&*self.worker.service.repository(&self.request.target.repository)?.forge)
    }

    pub(super) fn base(&self) -> Result<&'a Arc<BaseBranch>, Problem> {
        self.worker.service.inventory.branch(&self.request.target)
    }
}
