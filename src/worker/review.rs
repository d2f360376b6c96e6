//! `queued` and `in_review`: from a stored request to a pull request that is merged or closed.

use std::sync::Arc;

use anyhow::Context;

use super::{AT_ONCE, Repository, Step, describe, retry};
use crate::forge::{Merge, NewPull, Pull, PullState};
use crate::git::{Branch, Identity, NewCommit};
use crate::model::{
    Closing, Obstacle, Phase, Problem, ProblemKind, Proposal, PullRequest, WaitingFor,
};
use crate::service::Draft;
use crate::store::Next;

impl<'a> Step<'a> {
    pub(super) async fn open(&mut self) -> anyhow::Result<Next> {
        // An earlier run may have opened it and died before it could say so.
        let pull = match self.find_pull().await? {
            Some(pull) => pull,
            None => match self.fresh_draft().await? {
                Ok(draft) => {
                    let branch = self.propose(draft).await?;
                    let request_url =
                        format!("{}/v1/requests/{}", self.worker.public_url, self.request.id);
                    let body = describe::pull_request_body(&self.request, &request_url);
                    let (base, title) = (self.request.target.branch.clone(), self.request.title());
                    self.repository()?
                        .forge
                        .open(&NewPull { base, branch, title, body, request_url })
                        .await?
                }
                Err(misfit) => {
                    self.request.enter(
                        Phase::Failed,
                        format!("It can no longer be applied: {misfit}"),
                        None,
                    );
                    return Ok(Next::Never);
                }
            },
        };
        self.remember(&pull);
        self.request.enter(Phase::InReview, format!("Pull request {} is open", pull.number), None);
        let is_open = matches!(pull.state, PullState::Open { .. });
        if is_open && !self.request.is_approved() {
            return self.await_review();
        }
        self.request.wait_for(Obstacle::Merge.saying("the merge"));
        Ok(AT_ONCE)
    }

    pub(super) async fn follow_review(&mut self) -> anyhow::Result<Next> {
        let pull = self.find_pull().await?.context("the forge has lost the pull request")?;
        let PullState::Open { head, base } = &pull.state else {
            return self.settle(pull).await;
        };
        let proposal =
            self.request.progress.proposal.clone().context("the commit was not recorded")?;
        if !proposal.is_ours(head) || *base != self.request.target.branch {
            // We merge only what we have checked, and never overwrite a reviewer's work.
            let message = "a merge on the forge, since somebody has pushed to it or retargeted it";
            return self.look_again_later(Obstacle::Review.saying(message));
        }

        let is_current =
            |draft: &Draft| draft.files == self.request.progress.files && *head == proposal.head;
        let estate = &self.worker.service.estate;
        if !self.request.is_approved()
            && estate.redraft(&self.request).is_ok_and(|it| is_current(&it))
        {
            return self.await_review();
        }
        match self.fresh_draft().await? {
            Err(misfit) => return self.await_repair(&misfit),
            Ok(draft) if is_current(&draft) => {}
            Ok(draft) => drop(self.propose(draft).await?),
        }
        if self.request.is_approved() { self.merge(pull.number).await } else { self.await_review() }
    }

    async fn merge(&mut self, number: u64) -> anyhow::Result<Next> {
        let head =
            self.request.progress.proposal.as_ref().map(|it| it.head.clone()).unwrap_or_default();
        let forge = &self.repository()?.forge;
        let refusal =
            |why: String| Obstacle::Merge.saying(format!("the forge to allow the merge: {why}"));
        match forge.merge(number, &head).await? {
            Merge::Done => self.settle(forge.get(number).await?).await,
            Merge::Queued | Merge::Behind => Ok(retry(self.job)),
            Merge::Busy(why) | Merge::Checking(why) => Ok(self.try_again_soon(refusal(why))),
            Merge::Refused(why) => match forge.get(number).await? {
                Pull { state: PullState::Open { .. }, .. } => {
                    self.look_again_later(WaitingFor { needs_person: true, ..refusal(why) })
                }
                ended => self.settle(ended).await,
            },
        }
    }

    /// Carries out a reject or cancel. It holds only once the forge says that nothing was merged.
    pub(super) async fn close(&mut self) -> anyhow::Result<Next> {
        let Some(pull) = self.find_pull().await? else {
            return Ok(self.end_unmerged());
        };
        let closed = self.repository()?.forge.close(pull.number).await?;
        self.settle(closed).await
    }

    /// A merge always wins, even over a reject or cancel that went through.
    pub(super) async fn look_for_late_merge(&mut self) -> anyhow::Result<Next> {
        match self.find_pull().await? {
            Some(pull @ Pull { state: PullState::Merged { .. }, .. }) => self.settle(pull).await,
            // Git can show a merge a moment before the forge does.
            Some(_) if self.has_landed() && self.is_patient() => Ok(retry(self.job)),
            _ => Ok(Next::Never),
        }
    }

    /// Takes on the end that the pull request has come to.
    async fn settle(&mut self, pull: Pull) -> anyhow::Result<Next> {
        self.remember(&pull);
        match pull.state {
            PullState::Merged { commit } => self.take_merge(pull.number, commit).await,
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

    /// Commits the draft and pushes it. Gives the name of the branch.
    async fn propose(&mut self, draft: Draft) -> anyhow::Result<String> {
        let base = self.base()?;
        let commit = NewCommit {
            base: draft.base,
            files: draft.files.clone(),
            message: describe::commit_message(&self.request),
            author: Identity::of(&self.request.requester),
            committer: self.worker.committer.clone(),
            at: self.request.created_at,
        };
        let head = base.commit(commit).await?;
        let proposal = match self.request.progress.proposal.take() {
            Some(same) if same.head == head => same,
            Some(old) => Proposal {
                head,
                earlier: [old.earlier, vec![old.head]].concat(),
                branch: old.branch,
            },
            None => {
                Proposal { branch: describe::branch_name(&self.request), head, earlier: Vec::new() }
            }
        };
        self.request.progress.proposal = Some(proposal.clone());
        self.request.progress.files = draft.files;
        self.save().await?;
        base.push(proposal.clone()).await?;
        Ok(proposal.branch)
    }

    /// The request applied to the base branch as the server has it now, or why it does not fit.
    async fn fresh_draft(&self) -> anyhow::Result<Result<Draft, Problem>> {
        self.base()?.refresh().await?;
        match self.worker.service.estate.redraft(&self.request) {
            Err(problem) if problem.kind == ProblemKind::Unavailable => Err(problem.into()),
            drafted => Ok(drafted),
        }
    }

    async fn find_pull(&self) -> anyhow::Result<Option<Pull>> {
        let progress = &self.request.progress;
        Ok(match (&progress.pull_request, &progress.proposal) {
            (Some(known), _) => Some(self.repository()?.forge.get(known.number).await?),
            (None, Some(pushed)) => {
                self.repository()?.forge.find(&self.request.target.branch, &pushed.branch).await?
            }
            (None, None) => None,
        })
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

    /// Whether the base branch already holds every manifest of the request.
    fn has_landed(&self) -> bool {
        let estate = &self.worker.service.estate;
        let mut changes = self.request.changes.iter();
        changes.all(|change| {
            estate.manifests(&change.resource).iter().any(|it| it.entry.object == change.new)
        })
    }

    fn await_review(&mut self) -> anyhow::Result<Next> {
        self.look_again_later(Obstacle::Review.saying("an approval, or a merge on the forge"))
    }

    /// The pull request stays open, since what is in its way may go away again.
    fn await_repair(&mut self, misfit: &Problem) -> anyhow::Result<Next> {
        if self.has_landed() && self.is_patient() {
            return Ok(
                self.try_again_soon(Obstacle::Merge.saying("the forge to confirm the merge"))
            );
        }
        self.request.note(format!("It cannot be merged as it stands: {misfit}"), None);
        self.request.wait_for(
            Obstacle::Conflict.saying(format!("a cancel, or an end to this conflict: {misfit}")),
        );
        Ok(retry(self.job))
    }

    fn try_again_soon(&mut self, waiting_for: WaitingFor) -> Next {
        self.wait_patiently(waiting_for);
        retry(self.job)
    }

    fn look_again_later(&mut self, waiting_for: WaitingFor) -> anyhow::Result<Next> {
        self.request.wait_for(waiting_for);
        Ok(Next::After(self.repository()?.poll))
    }

    fn repository(&self) -> anyhow::Result<&'a Repository> {
        let name = &self.request.target.repository;
        self.worker
            .repositories
            .get(name)
            .with_context(|| format!("the repository {name} is no longer configured"))
    }

    pub(super) fn base(&self) -> Result<&'a Arc<Branch>, Problem> {
        self.worker.service.estate.branch(&self.request.target)
    }
}
