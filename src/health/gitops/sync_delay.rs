//! Why a merged change is not on the cluster yet.

use crate::model::Diagnosis;

/// What the GitOps tool has to say about a merged change.
#[derive(Debug)]
pub struct SyncDelay {
    /// To follow "Waiting for", such as "Flux to fetch commit 1a2b3c4".
    pub waiting_for: String,
    /// Set when it will not pass by itself.
    pub diagnosis: Option<Box<Diagnosis>>,
}

impl SyncDelay {
    pub(super) fn waiting(waiting_for: String) -> Self {
        Self { waiting_for, diagnosis: None }
    }
}

impl From<Diagnosis> for SyncDelay {
    fn from(diagnosis: Diagnosis) -> Self {
        let waiting_for = format!("the sync, which is held up: {}", diagnosis.summary);
        Self { waiting_for, diagnosis: Some(diagnosis.into()) }
    }
}
