//! What Argo CD and Flux say about a commit's way to the cluster.

mod argo;
mod assess;
mod coverage;
mod flux;
mod helm;
mod route;
mod survey;
mod sync_fault;

use std::sync::Arc;

use jiff::SignedDuration;
use serde_json::Value;

pub use assess::assess_deliverer;
pub use coverage::Files;
pub use survey::Survey;
pub use sync_fault::{Audience, audience_of};

use crate::model::{Diagnosis, ResourceId, items, text};

/// The GitOps objects of one cluster, as far as they can be read.
#[derive(Default)]
pub struct Tools {
    pub applications: Vec<Arc<Value>>,
    pub kustomizations: Vec<Arc<Value>>,
    pub git_repositories: Vec<Arc<Value>>,
    pub helm_releases: Vec<Arc<Value>>,
    /// The cluster has no others that we cannot read.
    pub is_whole: bool,
}

/// One merged change that the cluster does not have yet.
pub struct Merged<'a> {
    pub resource: &'a ResourceId,
    /// Null for a deletion.
    pub manifest: &'a Value,
    pub live: Option<&'a Value>,
    pub url: &'a str,
    pub branch: &'a str,
    pub path: &'a str,
    pub commit: &'a str,
    pub since_merge: SignedDuration,
    /// What the request was last told.
    pub told: Option<&'a Diagnosis>,
}

/// What the GitOps tool has to say about a merged change.
#[derive(Debug)]
pub struct SyncDelay {
    /// To follow "Waiting for", such as "Flux to fetch commit 1a2b3c4".
    pub waiting_for: String,
    /// Set when it will not pass by itself.
    pub diagnosis: Option<Box<Diagnosis>>,
}

impl Merged<'_> {
    /// An ApplicationSet may take two polls of three minutes to make a folder's Application.
    const PATIENCE: SignedDuration = SignedDuration::from_mins(10);

    fn is_deletion(&self) -> bool {
        self.manifest.is_null()
    }

    fn short_commit(&self) -> &str {
        self.commit.get(..7).unwrap_or(self.commit)
    }

    fn is_of_kind(&self, group: &str, kind: &str) -> bool {
        self.resource.product.eq_ignore_ascii_case(&format!("{kind}.{group}"))
    }

    /// Argo CD at times gives a cluster-scoped object the namespace of its Application.
    fn is(&self, [group, kind, namespace, name]: [&str; 4]) -> bool {
        self.resource.name == name
            && self.resource.namespace.as_deref().is_none_or(|it| it == namespace)
            && self.is_of_kind(group, kind)
    }

    /// For what may pass by itself, but should not take long.
    fn patiently(&self, waiting_for: String, fault: SyncDelay) -> SyncDelay {
        if self.since_merge < Self::PATIENCE { SyncDelay::waiting(waiting_for) } else { fault }
    }
}

impl SyncDelay {
    fn waiting(waiting_for: String) -> Self {
        Self { waiting_for, diagnosis: None }
    }
}

#[cfg(test)]
mod tests;
