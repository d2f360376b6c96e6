//! Keeping this replica's view of Git as new as what any replica has told a caller.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::future::join_all;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::feed::Feed;
use crate::inventory::{BaseBranch, Inventory, received};
use crate::model::{Event, EventId, EventPayload, Phase, RequestId, Target};
use crate::store::{self, Batch, Store};

/// After these, an answer from the view as it is beats none.
const DATABASE_TIMEOUT: Duration = Duration::from_secs(3);
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Freshness {
    store: Store,
    inventory: Arc<Inventory>,
    /// The last event whose merge, if it tells of one, has been fetched.
    caught_up_to: AtomicI64,
    /// When the database was last asked where the log ends, and what it said.
    end: Mutex<(Instant, EventId)>,
}

impl Freshness {
    pub(super) async fn new(store: Store, inventory: Arc<Inventory>) -> store::Result<Self> {
        let id = store.last_event_id().await?;
        Ok(Self {
            store,
            inventory,
            caught_up_to: id.0.into(),
            end: Mutex::new((Instant::now(), id)),
        })
    }

    fn caught_up_to(&self) -> EventId {
        EventId(self.caught_up_to.load(Ordering::SeqCst))
    }

    /// Calls that come together share a query, if it began after they came.
    async fn is_at_the_end(&self) -> store::Result<bool> {
        let came = Instant::now();
        let mut end = self.end.lock().await;
        if end.0 <= came {
            *end = (Instant::now(), self.store.last_event_id().await?);
        }
        Ok(end.1 <= self.caught_up_to())
    }

    /// Counts the event as dealt with, if it is the next one and tells of no merge.
    fn pass_over(&self, Event { id: EventId(id), payload, .. }: &Event) -> bool {
        let advance = |seen: i64| (seen >= id - 1).then(|| seen.max(*id));
        merged_request(payload).is_none()
            && self.caught_up_to.fetch_update(Ordering::SeqCst, Ordering::SeqCst, advance).is_ok()
    }

    /// Fetches the merges that other replicas have recorded. As a rule there are none left, and
    /// it costs at most one query.
    pub(super) async fn catch_up(&self) {
        if self.store.is_shared()
            && let Ok(Ok(false)) = timeout(DATABASE_TIMEOUT, self.is_at_the_end()).await
        {
            self.catch_up_within(DATABASE_TIMEOUT).await;
        }
    }

    async fn catch_up_within(&self, limit: Duration) {
        if self.store.is_shared()
            && let Ok(Ok((targets, end))) = timeout(limit, self.unseen_merges()).await
        {
            fetch(targets.iter().filter_map(|it| self.inventory.branches.get(it)).collect()).await;
            self.caught_up_to.fetch_max(end.0, Ordering::SeqCst);
        }
    }

    /// Does so as the events come, for ever, which keeps lists current too.
    pub(super) async fn follow_merges(&self, feed: &Feed) {
        let mut batches = std::pin::pin!(received(feed.subscribe()).ready_chunks(1024));
        while let Some(events) = batches.next().await {
            if !events.iter().all(|it| it.as_ref().is_some_and(|it| self.pass_over(it))) {
                // It reads a backlog of any length, which the calls would each give up on.
                self.catch_up_within(Duration::MAX).await;
            }
        }
    }

    /// Also gets what was pushed by hand, of which no event tells.
    pub async fn fetch_all(&self) {
        if self.store.is_shared() {
            fetch(self.inventory.branches.values().collect()).await;
        }
    }

    /// The branches with a merge that our snapshot does not show, and how far the log has been read.
    async fn unseen_merges(&self) -> store::Result<(BTreeSet<Target>, EventId)> {
        let mut last = self.caught_up_to();
        let mut merged = BTreeSet::new();
        loop {
            let Batch { events, end } = self.store.events_after(last, None).await?;
            if end == last {
                break;
            }
            merged.extend(events.iter().filter_map(|it| merged_request(&it.payload)));
            last = end;
        }
        let mut targets = BTreeSet::new();
        for id in merged {
            match self.store.request(id).await {
                Ok(Some(it)) if !it.changes.iter().all(|it| self.inventory.has_landed(it)) => {
                    targets.insert(it.target.clone());
                }
                Ok(_) | Err(store::Error::Unreadable(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok((targets, last))
    }
}

fn merged_request(payload: &EventPayload) -> Option<RequestId> {
    match *payload {
        EventPayload::Request { request, phase: Phase::Syncing, .. } => Some(request),
        _ => None,
    }
}

/// A branch whose server is known to be away is left to its poll, and shows as stale.
async fn fetch(mut branches: Vec<&Arc<BaseBranch>>) {
    branches.retain(|it| it.stale_reason().is_none());
    let fetches: Vec<_> = branches.into_iter().map(BaseBranch::refresh).collect();
    let _ = timeout(FETCH_TIMEOUT, join_all(fetches)).await;
}
