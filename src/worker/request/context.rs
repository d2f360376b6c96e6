//! What a request's jobs work with.

use std::sync::Arc;
use std::time::Duration;

use crate::forge::{self, Forge, Reviews, StatusPost};
use crate::git::{Draft, Identity};
use crate::inventory::BaseBranch;
use crate::model::{CommitStatus, Problem, Request};
use crate::service::{Backend, Repository};
use crate::store::{self, Job};

pub struct RequestWorker {
    pub backend: Arc<Backend>,
    pub committer: Identity,
    /// Where callers reach the service, with no slash at the end.
    pub public_url: String,
    pub lease: Duration,
}

/// One run of a request's job.
pub(super) struct Run<'a> {
    pub worker: &'a RequestWorker,
    pub backend: &'a Backend,
    pub job: &'a Job,
    pub request: Request,
    /// The last one made after a fetch, which is what a commit holds.
    pub draft: Option<Draft>,
}

impl RequestWorker {
    pub(super) async fn subject_of(&self, job: &Job) -> store::Result<Option<Request>> {
        let Ok(id) = job.subject.parse() else { return Ok(None) };
        self.backend.store.request(id).await
    }

    pub(super) fn url_of(&self, request: &Request) -> String {
        format!("{}/requests/{}", self.public_url, request.id)
    }
}

impl<'a> Run<'a> {
    pub fn repository(&self) -> Result<&'a Repository, Problem> {
        self.backend.forges.get(&self.request.target.repository)
    }

    pub fn forge(&self) -> Result<&'a dyn Forge, Problem> {
        Ok(&*self.repository()?.forge)
    }

    pub fn base(&self) -> Result<&'a Arc<BaseBranch>, Problem> {
        self.backend.inventory.branch(&self.request.target)
    }

    pub fn has_landed(&self) -> bool {
        self.request.changes.iter().all(|change| self.backend.inventory.has_landed(change))
    }
}

/// When the forge has said to come back, if it has.
pub(super) fn retry_after(error: &anyhow::Error) -> Option<Duration> {
    match error.downcast_ref() {
        Some(forge::Error::Limited { retry_after }) => Some(*retry_after),
        _ => None,
    }
}

/// Without the right to post, a branch that does not require the status still takes merges.
pub(super) async fn post_status(reviews: &dyn Reviews, post: &StatusPost<'_>) -> forge::Result<()> {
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
