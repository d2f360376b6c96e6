//! The objects of Argo CD and Flux that bring Git to a cluster.

use std::sync::Arc;

use tokio::sync::broadcast;

use super::Source;
use crate::model::Changed;

pub struct Deliverers;

impl Deliverers {
    pub(super) fn start(_source: &Arc<dyn Source>, _changes: &broadcast::Sender<Changed>) -> Self {
        Self
    }
}
