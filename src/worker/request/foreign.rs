//! Our status on other people's pull requests, which a branch that requires it would block.

use std::sync::Arc;

use super::context::{RequestWorker, post_status, retry_after};
use crate::forge::{self, StatusPost};
use crate::model::{CommitStatus, PullNumber, PullState, RequestId, Target};
use crate::store::{self, Job, Next};
use crate::worker::runtime::retry;

impl RequestWorker {
    pub async fn pass_foreign(self: Arc<Self>, job: Job) -> store::Result<Next> {
        let Some((repository, number)) = job.pull() else { return Ok(Next::Never) };
        match self.post_success(repository, number).await.map_err(anyhow::Error::downcast) {
            Ok(()) => Ok(Next::Never),
            Err(Ok(from_store)) => Err(from_store),
            // It was deleted, or is in a fork that we cannot read.
            Err(Err(error)) if error.downcast_ref().is_some_and(forge::Error::is_lasting) => {
                tracing::warn!(repository, "cannot read pull request {number}: {error}");
                Ok(Next::Never)
            }
            Err(Err(error)) => Ok(retry(&job, retry_after(&error))),
        }
    }

    async fn post_success(&self, name: &str, number: PullNumber) -> anyhow::Result<()> {
        let backend = &self.backend;
        let Some(forge) = backend.forges.0.get(name).map(|it| &it.forge) else { return Ok(()) };
        let Some(reviews) = forge.reviews() else { return Ok(()) };
        let PullState::Open { head, base } = forge.get(number).await?.state else { return Ok(()) };
        let target = Target { repository: name.to_owned(), branch: base };
        if !backend.inventory.branches.contains_key(&target) {
            return Ok(());
        }
        // A status belongs to the commit. A requester could open a pull request of their own with
        // a request's commit, even one that we have yet to push, to have it pass.
        for id in RequestId::named_in(&reviews.commit_message(&head).await?) {
            if backend.store.request(id).await?.is_none_or(|it| it.state.merged().is_none()) {
                return Ok(());
            }
        }
        let (status, url) = (CommitStatus::Success, &self.public_url);
        let description = "Not a request of Claimdesk's, so the branch's own rules decide";
        Ok(post_status(reviews, &StatusPost { number, head: &head, status, description, url })
            .await?)
    }
}
