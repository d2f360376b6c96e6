//! Streams of what changes in Git and on the clusters.

use futures::stream::{self, BoxStream, Stream, StreamExt};
use itertools::Itertools;
use tokio::sync::broadcast;
use tokio_stream::wrappers::BroadcastStream;

use super::branch::Touched;
use super::sources::Inventory;
use crate::model::Changed;

impl Inventory {
    /// Ticks whenever a base branch of the repository moves, and never ends.
    pub fn commits_in(&self, repository: &str) -> impl Stream<Item = ()> + Unpin + use<> {
        let own = self.branches.iter().filter(|(target, _)| target.repository == repository);
        let moves = own.map(|(_, branch)| received(branch.changes()).boxed());
        stream::select_all(moves).ready_chunks(64).map(drop).chain(stream::pending())
    }

    /// What has to be looked at: first everything, then each change in Git or on a cluster.
    pub fn changes(&self) -> BoxStream<'_, Changed> {
        let live = self.planes.values().map(|plane| {
            received(plane.changes()).map(|it| it.unwrap_or(Changed::Everything)).boxed()
        });
        let wanted = self.branches.iter().map(|(target, branch)| {
            let located = move |touched: Option<Touched>| {
                let ids = touched
                    .iter()
                    .flat_map(|it| it.iter())
                    .filter_map(|it| self.locate(target, it));
                let changed: Vec<_> = ids.map(Changed::Resource).dedup().collect();
                // A commit with no resource in it may still be in a request's way, or out of it.
                if changed.is_empty() { vec![Changed::Everything] } else { changed }
            };
            received(branch.changes()).map(located).flat_map(stream::iter).boxed()
        });
        stream::iter([Changed::Everything]).chain(stream::select_all(live.chain(wanted))).boxed()
    }
}

/// A channel's messages, with `None` where some were missed.
pub fn received<T: Clone + Send + 'static>(
    receiver: broadcast::Receiver<T>,
) -> impl Stream<Item = Option<T>> {
    BroadcastStream::new(receiver).map(Result::ok)
}
