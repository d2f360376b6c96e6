//! Keeping the forge's idea of what is approved in step with ours.

use super::Step;
use crate::forge::{self, Reviews, StatusPost};
use crate::model::{CommitStatus, Obstacle};

/// The pull request that a step has found open.
pub(super) struct OpenHead {
    pub number: u64,
    pub commit: String,
    /// What this step has posted on that commit.
    pub posted: Option<CommitStatus>,
}

impl OpenHead {
    pub fn new(number: u64, commit: &str) -> Self {
        Self { number, commit: commit.to_owned(), posted: None }
    }
}

impl Step<'_> {
    /// Posts the status that the head deserves now.
    pub(super) async fn report(&mut self) -> anyhow::Result<()> {
        let (Some(reviews), Some(head)) = (self.forge()?.reviews(), &self.head) else {
            return Ok(());
        };
        let (request, proposal) = (&self.request, self.proposal()?);
        let is_taken_over = request.progress.is_taken_over;
        let commits = match is_taken_over {
            true => vec![head.commit.as_str()],
            false => proposal.heads_of(request.revision.number),
        };
        let accounts = &self.worker.service.repository(&request.target.repository)?.accounts;
        let status = match () {
            () if !is_taken_over && request.waits_for(Obstacle::Conflict) => CommitStatus::Failure,
            () if !commits.contains(&head.commit.as_str()) => CommitStatus::Pending,
            () if !is_taken_over && request.waits_for_approval() => CommitStatus::Pending,
            () if request.is_approved() => CommitStatus::Success,
            () => match request.is_reviewed(
                &commits,
                &reviews.approvals(head.number).await?,
                accounts,
            ) {
                true => CommitStatus::Success,
                false => CommitStatus::Pending,
            },
        };
        self.post(status).await
    }

    pub(super) async fn post(&mut self, status: CommitStatus) -> anyhow::Result<()> {
        let (Some(reviews), Some(head)) = (self.forge()?.reviews(), &mut self.head) else {
            return Ok(());
        };
        if head.posted != Some(status) {
            let description = match status {
                CommitStatus::Pending => "Somebody other than the requester has to approve",
                CommitStatus::Success => {
                    "Approved by somebody other than the requester, or a policy"
                }
                CommitStatus::Failure => "It cannot be merged as it stands",
            };
            let (number, url) = (head.number, self.worker.url_of(&self.request));
            post(
                reviews,
                &StatusPost { number, head: &head.commit, status, description, url: &url },
            )
            .await?;
            head.posted = Some(status);
        }
        Ok(())
    }

    /// Takes back all that could merge the head: our status, the queue, auto-merge and the reviews.
    /// Says whether the forge let us.
    pub(super) async fn revoke(&mut self, status: CommitStatus, why: &str) -> anyhow::Result<bool> {
        self.post(status).await?;
        self.leave_queue().await?;
        match (self.forge()?.reviews(), &self.head) {
            (Some(reviews), Some(head)) => Ok(reviews.dismiss(head.number, why).await?),
            _ => Ok(true),
        }
    }
}

/// Without the right to post, a branch that does not require the status still takes merges.
pub(super) async fn post(reviews: &dyn Reviews, post: &StatusPost<'_>) -> forge::Result<()> {
    match reviews.post_status(post).await {
        Err(error) if error.is_lasting() => {
            tracing::warn!(
                "cannot post {} on pull request {}: {error}",
                CommitStatus::NAME,
                post.number
            );
            Ok(())
        }
        posted => posted,
    }
}
