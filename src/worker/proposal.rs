//! A request's commit: making it, pushing it, and making it afresh when it no longer fits.

use std::time::Instant;

use anyhow::Context;

use super::status::OpenHead;
use super::{Step, describe};
use crate::git::{Draft, Identity, NewCommit};
use crate::model::{self, FileVersions, Problem, ProblemKind, Proposal};

const MOST_DOUBLINGS: usize = 10;

impl Step<'_> {
    pub(super) fn proposal(&self) -> anyhow::Result<Proposal> {
        self.request.progress.proposal.clone().context("the commit was not recorded")
    }

    /// Checks the request again, and pushes it anew unless `head` still merges as it should.
    pub(super) async fn bring_up_to_date(
        &mut self,
        head: &str,
    ) -> anyhow::Result<Result<(), Problem>> {
        // With no merge at hand, what we last saw of Git is enough to say that all is well.
        if !self.request.is_approved()
            && let Ok(draft) = self.redraft().await?
            && (self.keep_if_current(head, &draft).await? || self.can_wait(head).await?)
        {
            return Ok(Ok(()));
        }
        let draft = match self.fresh_draft().await? {
            Ok(draft) => draft,
            Err(misfit) => return Ok(Err(misfit)),
        };
        if !self.keep_if_current(head, &draft).await? {
            self.propose(draft).await?;
        }
        Ok(Ok(()))
    }

    /// Each merge into a shared file outdates all others. The oldest is made afresh at once. The
    /// rest wait twice as long each time, or the pushes would grow with the square of their number.
    async fn can_wait(&self, head: &str) -> anyhow::Result<bool> {
        let (service, proposal) = (&self.worker.service, self.proposal()?);
        let repository = &self.request.target.repository;
        let doublings = proposal.earlier.len().min(MOST_DOUBLINGS);
        let pause = service.repository(repository)?.poll * (1 << doublings);
        let is_due = proposal.made_at.checked_add(pause).is_ok_and(|due| due <= model::now());
        // After a forced push, a merge would bring back the commits that were removed.
        if is_due
            || !self.is_pushed(&proposal, head)
            || !self.base()?.contains(&proposal.base).await
        {
            return Ok(false);
        }
        let open = service.store.open_pulls(repository).await?;
        let mut ahead = open
            .iter()
            .filter(|it| it.request < self.request.id && (!it.is_blocked || it.is_in_merge_queue));
        Ok(ahead.any(|it| {
            it.file_versions.keys().any(|path| proposal.file_versions.contains_key(path))
        }))
    }

    fn is_pushed(&self, proposal: &Proposal, head: &str) -> bool {
        proposal.head == head && proposal.revision == self.request.revision.number
    }

    /// A needless push would restart the checks, and may dismiss approvals on the forge.
    async fn keep_if_current(&mut self, head: &str, draft: &Draft) -> anyhow::Result<bool> {
        let proposal = self.proposal()?;
        let pushed = self.is_pushed(&proposal, head);
        let Some(base) = proposal.base.parse().ok().filter(|_| pushed) else { return Ok(false) };
        let proposed = Draft {
            base,
            files: self.request.progress.files.clone(),
            file_versions: FileVersions::new(),
        };
        let is_current = self.base()?.git.merges_into(proposed, draft.clone()).await;
        if is_current {
            self.request.progress.proposal =
                Some(Proposal { file_versions: draft.file_versions.clone(), ..proposal });
        }
        Ok(is_current)
    }

    /// Commits the draft and pushes it. Gives the name of the branch.
    pub(super) async fn propose(&mut self, draft: Draft) -> anyhow::Result<String> {
        self.leave_queue().await?;
        let base = &self.base()?.git;
        let commit = NewCommit {
            draft: draft.clone(),
            message: describe::commit_message(&self.request),
            author: Identity::of(&self.request.requester),
            committer: self.worker.committer.clone(),
            at: self.request.created_at,
        };
        let (metrics, began) = (&self.worker.service.metrics, Instant::now());
        let head = base.commit(commit).await?;
        metrics.observe_step("commit", began);
        let revision = self.request.revision.number;
        let (branch, earlier, rebases, made_at) = match self.request.progress.proposal.take() {
            Some(same) if same.head == head => {
                (same.branch, same.earlier, same.rebases, same.made_at)
            }
            Some(old) => {
                let rebases = old.heads_of(revision).len();
                (old.branch, [old.earlier, vec![old.head]].concat(), rebases, model::now())
            }
            None => (describe::branch_name(&self.request), Vec::new(), 0, model::now()),
        };
        let proposal = Proposal {
            branch: branch.clone(),
            head: head.clone(),
            earlier,
            revision,
            rebases,
            base: draft.base.to_string(),
            made_at,
            file_versions: draft.file_versions,
        };
        self.request.progress.proposal = Some(proposal.clone());
        self.request.progress.files = draft.files;
        self.save().await?;
        let began = Instant::now();
        base.push(proposal).await?;
        metrics.observe_step("push", began);
        self.head = self.head.take().map(|open| OpenHead::new(open.number, &head));
        Ok(branch)
    }

    async fn redraft(&self) -> anyhow::Result<Result<Draft, Problem>> {
        let (service, request, began) =
            (self.worker.service.clone(), self.request.clone(), Instant::now());
        let draft = tokio::task::spawn_blocking(move || {
            service.inventory.redraft(&request, &service.access)
        })
        .await?;
        self.worker.service.metrics.observe_step("draft", began);
        Ok(draft)
    }

    /// The request applied to the base branch as the server has it now, or why it does not fit.
    pub(super) async fn fresh_draft(&self) -> anyhow::Result<Result<Draft, Problem>> {
        let began = Instant::now();
        self.base()?.refresh().await?;
        self.worker.service.metrics.observe_step("fetch", began);
        match self.redraft().await? {
            Err(problem) if problem.kind == ProblemKind::Unavailable => Err(problem.into()),
            drafted => Ok(drafted),
        }
    }
}
