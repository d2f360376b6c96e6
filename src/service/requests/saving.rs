//! Saving a request that has moved on.

use std::sync::Arc;

use crate::model::Request;
use crate::service::metrics::Metrics;
use crate::store::{self, Job, Store};

/// How often a write is tried while others keep coming first.
pub(in crate::service) const ATTEMPTS: usize = 8;

#[derive(Clone)]
pub struct Saver {
    pub(in crate::service) store: Store,
    pub(in crate::service) metrics: Arc<Metrics>,
}

impl Saver {
    /// As [`Store::save`], and measures the phases that the request has left.
    pub async fn save(&self, request: &mut Request, job: Option<&Job>) -> store::Result<()> {
        let new_entries = request.unsaved_timeline().len();
        self.store.save(request, job).await?;
        self.metrics.observe_phases(request, new_entries);
        Ok(())
    }
}
