//! Why what was merged is not on the cluster.

use super::Estate;
use crate::model::{Change, Diagnosis, Request};

/// What the GitOps tool has to say about a merged change.
pub struct Holdup {
    /// To follow "Waiting for", such as "Flux to fetch commit 1a2b3c4".
    pub waiting_for: String,
    /// Set when it will not pass by itself.
    pub diagnosis: Option<Diagnosis>,
}

impl Estate {
    /// Asked while the live object is not as the change wants it. None where the tools cannot be
    /// read, or have nothing to add.
    pub async fn holdup(&self, _request: &Request, _change: &Change) -> Option<Holdup> {
        None
    }
}
