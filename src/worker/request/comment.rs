//! Our one comment on a merged pull request. It has a job of its own, so that a forge that is
//! away keeps no request from becoming ready.

use std::sync::Arc;

use super::context::{RequestWorker, retry_after};
use super::describe;
use crate::forge;
use crate::store::{self, Comment, Job, Next};
use crate::worker::runtime::retry;

/// How often a comment that the forge refuses is tried.
const MOST_TRIES: u32 = 8;

impl RequestWorker {
    pub async fn comment(self: Arc<Self>, job: Job) -> store::Result<Next> {
        let job = &job;
        let store = &self.backend.store;
        let Some(request) = self.subject_of(job).await? else { return Ok(Next::Never) };
        let (Some(pull), Ok(repository)) =
            (request.state.pull(), self.backend.forges.get(&request.target.repository))
        else {
            return Ok(Next::Never);
        };
        let text = describe::comment(
            &request,
            &self.url_of(&request),
            self.backend.inventory.simulates(&request),
        );
        let known = store.comment(request.id).await?;
        if known.as_ref().is_some_and(|it| it.text == text) {
            return Ok(Next::Never);
        }
        match repository.forge.comment(pull.number, known.map(|it| it.id), &text).await {
            Ok(id) => {
                store.remember_comment(job, &Comment { id, text }).await.map(|()| Next::Never)
            }
            // A missing right or a locked thread does not pass. The next news tries again.
            Err(error @ forge::Error::Refused { status: 403..500, .. })
                if job.failures >= MOST_TRIES =>
            {
                tracing::warn!("cannot comment on pull request {}: {error}", pull.number);
                Ok(Next::Never)
            }
            Err(error) => Ok(retry(job, retry_after(&error.into()))),
        }
    }
}
