//! The resources to look at, for work that follows them all.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::{BoxStream, ReadyChunks};

use crate::inventory::Inventory;
use crate::model::{Changed, ControlPlaneId, ResourceId};

/// How many resources are dealt with at once, and so in one transaction.
pub const BATCH: usize = 512;

pub struct ChangedResources<'a> {
    inventory: &'a Inventory,
    batches: ReadyChunks<BoxStream<'a, Changed>>,
    /// The control planes whose resources have all been given out.
    surveyed: BTreeSet<&'a ControlPlaneId>,
}

impl<'a> ChangedResources<'a> {
    pub fn new(inventory: &'a Arc<Inventory>) -> Self {
        Self {
            inventory,
            batches: inventory.changes().ready_chunks(BATCH),
            surveyed: BTreeSet::new(),
        }
    }

    /// At first all, then those that may have changed. `known` are those that the caller has heard
    /// of, and that may be gone.
    pub async fn next<'k>(
        &mut self,
        known: impl Iterator<Item = &'k ResourceId> + Clone,
    ) -> BTreeSet<ResourceId> {
        let Some(batch) = self.batches.next().await else { return std::future::pending().await };
        let (mut ids, everything) = sort_out(batch);
        // A half-loaded view would have as gone what it has not seen yet.
        let loaded: Vec<_> =
            self.inventory.planes.values().filter(|it| self.inventory.has_loaded(it)).collect();
        for plane in loaded.iter().filter(|it| everything || !self.surveyed.contains(&it.name)) {
            ids.extend(tokio::task::block_in_place(|| self.inventory.names(plane)));
            ids.extend(known.clone().filter(|id| id.control_plane == plane.name).cloned());
        }
        self.surveyed = loaded.into_iter().map(|plane| &plane.name).collect();
        ids.retain(|id| self.surveyed.contains(&id.control_plane));
        ids
    }
}

/// The resources named, and whether everything may have changed.
pub fn sort_out(batch: Vec<Changed>) -> (BTreeSet<ResourceId>, bool) {
    let everything = batch.iter().any(|it| matches!(it, Changed::Commit | Changed::Everything));
    let named = batch.into_iter().filter_map(|changed| match changed {
        Changed::Resource(id) => Some(id),
        Changed::Namespace(_) | Changed::Delivery | Changed::Commit | Changed::Everything => None,
    });
    (named.collect(), everything)
}
