//! The stored events, delivered as they are committed.

use std::sync::Arc;
use std::time::Duration;

use futures::Stream;
use tokio::sync::{Semaphore, broadcast};

use crate::model::{Event, EventId, RequestId};
use crate::store::{self, Batch, Store};
use crate::tasks::Tasks;

/// How soon another replica's events are noticed.
const POLL: Duration = Duration::from_millis(200);
/// What a stream sends in one turn, and so the most that it holds while its client does not read.
const EVENTS_PER_TURN: u8 = 32;

/// Reads each new event once, for all listeners in this process.
pub struct Feed {
    store: Store,
    live: broadcast::Sender<Arc<Event>>,
    /// Streams take turns at sending and at the database. So however many have events to send,
    /// only a few stand in front of any other call.
    sending: Semaphore,
    catching_up: Semaphore,
}

impl Feed {
    pub async fn start(store: Store, tasks: &Tasks) -> store::Result<Self> {
        let live = broadcast::Sender::new(1024);
        tasks.spawn(
            "event feed",
            read_on(store.last_event_id().await?, store.clone(), live.clone()),
        );
        Ok(Self { store, live, sending: Semaphore::new(4), catching_up: Semaphore::new(2) })
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Arc<Event>> {
        self.live.subscribe()
    }

    /// The permit is not kept while sending, where a client that does not read would hold it.
    async fn take_turn(&self) {
        let _turn = self.sending.acquire().await;
        tokio::task::yield_now().await;
    }

    /// Catches up from the database, then follows the feed. A slow listener only falls back to
    /// the database; it holds up nobody.
    pub fn events_after(
        self: Arc<Self>,
        mut last: EventId,
        request: Option<RequestId>,
    ) -> impl Stream<Item = Arc<Event>> {
        async_stream::stream! {
            let mut live = self.subscribe();
            // On an error the stream ends, and the client resumes it.
            while let Ok(Batch { events, end }) = self.stored_events(last, request).await {
                if end != last {
                    last = end;
                    for event in events {
                        yield Arc::new(event);
                    }
                    continue;
                }
                let mut sent = 0;
                while let Ok(event) = live.recv().await {
                    if sent == 0 {
                        self.take_turn().await;
                    }
                    // A turn ends when it is used up, or there is no more to send.
                    sent = if live.is_empty() { 0 } else { (sent + 1) % EVENTS_PER_TURN };
                    if event.id > last {
                        last = event.id;
                        yield event;
                    }
                }
            }
        }
    }

    async fn stored_events(
        &self,
        last: EventId,
        request: Option<RequestId>,
    ) -> store::Result<Batch> {
        let _turn = self.catching_up.acquire().await;
        self.store.events_up_to(EVENTS_PER_TURN.into(), last, request).await
    }
}

async fn read_on(mut last: EventId, store: Store, live: broadcast::Sender<Arc<Event>>) {
    let mut own = store.new_events();
    loop {
        match tokio::time::timeout(POLL, own.recv()).await {
            Ok(Ok(event)) if event.id <= last => {}
            // Ids have no gaps, so no other replica has written in between.
            Ok(Ok(event)) if event.id == last.next() => {
                last = event.id;
                let _ = live.send(event);
            }
            // While the database is away, the job loop says so in the log.
            _ => {
                while let Ok(Batch { events, end }) = store.events_after(last, None).await
                    && end != last
                {
                    events.into_iter().for_each(|event| drop(live.send(Arc::new(event))));
                    last = end;
                }
            }
        }
    }
}
