//! A change on its way from the base branch to the cluster.

use jiff::SignedDuration;
use serde_json::Value;

use super::sync_delay::SyncDelay;
use crate::model::{Diagnosis, ResourceId};

/// One merged change that the cluster does not have yet.
pub struct MergedChange<'a> {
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
    pub last_diagnosis: Option<&'a Diagnosis>,
}

impl MergedChange<'_> {
    /// An ApplicationSet may take two polls of three minutes to make a folder's Application.
    const GRACE_PERIOD: SignedDuration = SignedDuration::from_mins(10);

    pub(super) fn is_deletion(&self) -> bool {
        self.manifest.is_null()
    }

    pub(super) fn short_commit(&self) -> &str {
        self.commit.get(..7).unwrap_or(self.commit)
    }

    pub(super) fn is_of_kind(&self, group: &str, kind: &str) -> bool {
        self.resource.product.eq_ignore_ascii_case(&format!("{kind}.{group}"))
    }

    /// Argo CD at times gives a cluster-scoped object the namespace of its Application.
    pub(super) fn is(&self, [group, kind, namespace, name]: [&str; 4]) -> bool {
        self.resource.name == name
            && self.resource.namespace.as_deref().is_none_or(|it| it == namespace)
            && self.is_of_kind(group, kind)
    }

    /// For what may pass by itself, but should not take long.
    pub(super) fn after_grace_period(&self, waiting_for: String, fault: SyncDelay) -> SyncDelay {
        if self.since_merge < Self::GRACE_PERIOD { SyncDelay::waiting(waiting_for) } else { fault }
    }
}
