//! Streams of what changes in Git and on the clusters.

use std::sync::Arc;

use futures::stream::{self, BoxStream, Stream, StreamExt};
use itertools::Itertools;
use tokio::sync::broadcast;
use tokio_stream::wrappers::BroadcastStream;

use super::branch::Touched;
use super::sources::Inventory;
use crate::model::{Changed, Target};

impl Inventory {
    /// Ticks whenever a base branch of the repository moves, and never ends.
    pub fn commits_in(&self, repository: &str) -> impl Stream<Item = ()> + Unpin + use<> {
        let own = self.branches.iter().filter(|(target, _)| target.repository == repository);
        let moves = own.map(|(_, branch)| received(branch.changes()).boxed());
        stream::select_all(moves).ready_chunks(64).map(drop).chain(stream::pending())
    }

    /// What has to be looked at: first everything, then each change in Git or on a cluster.
    pub fn changes(self: &Arc<Self>) -> BoxStream<'static, Changed> {
        stream::iter([Changed::Everything]).chain(stream::select_all(self.feeds())).boxed()
    }

    /// The changes from now on, in one stream for each control plane, each branch and the sync faults.
    pub(super) fn feeds(self: &Arc<Self>) -> Vec<BoxStream<'static, Changed>> {
        let live = self.planes.values().map(|plane| {
            received(plane.changes()).map(|changed| changed.unwrap_or(Changed::Everything)).boxed()
        });
        let wanted = self.branches.iter().map(|(target, branch)| {
            let (inventory, target) = (self.clone(), target.clone());
            let located = move |touched: Option<Touched>| {
                inventory.located(&target, &touched.unwrap_or_default())
            };
            received(branch.changes()).map(located).flat_map(stream::iter).boxed()
        });
        let faults = received(self.sync_faults.changes());
        let faults = faults.map(|changed| changed.unwrap_or(Changed::Everything)).boxed();
        live.chain(wanted).chain([faults]).collect()
    }

    fn located(&self, target: &Target, touched: &Touched) -> Vec<Changed> {
        let ids = touched.iter().filter_map(|object| self.locate(target, object));
        match Vec::from_iter(ids.map(Changed::Resource).dedup()) {
            _ if touched.is_empty() => vec![Changed::Everything],
            none if none.is_empty() => vec![Changed::Commit],
            resources => resources,
        }
    }
}

/// A channel's messages, with `None` where some were missed.
pub fn received<T: Clone + Send + 'static>(
    receiver: broadcast::Receiver<T>,
) -> impl Stream<Item = Option<T>> {
    BroadcastStream::new(receiver).map(Result::ok)
}
