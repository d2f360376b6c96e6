//! The stored events, delivered as they are committed.

use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt};
use jiff::Timestamp;
use tokio::sync::{Semaphore, broadcast};
use tokio_util::task::AbortOnDropHandle;

use super::Service;
use crate::model::{Caller, Event, Problem, RequestId, ResourceId};
use crate::policy::Right;
use crate::store::{self, Batch, Store};

/// How soon another replica's events are noticed.
const POLL: Duration = Duration::from_millis(200);
/// What a stream sends in one turn, and so the most that it holds while its client does not read.
const EVENTS_PER_TURN: u8 = 32;

/// Reads each new event once, for all listeners in this process.
pub(super) struct Feed {
    live: broadcast::Sender<Arc<Event>>,
    /// Streams take turns at sending and at the database. So however many have events to send,
    /// only a few stand in front of any other call.
    sending: Semaphore,
    catching_up: Semaphore,
    _reader: AbortOnDropHandle<()>,
}

impl Feed {
    pub async fn start(store: Store) -> store::Result<Self> {
        let live = broadcast::channel(1024).0;
        let reader = read_on(store.last_event_id().await?, store, live.clone());
        let (sending, catching_up) = (Semaphore::new(4), Semaphore::new(2));
        Ok(Self {
            live,
            sending,
            catching_up,
            _reader: AbortOnDropHandle::new(tokio::spawn(reader)),
        })
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Arc<Event>> {
        self.live.subscribe()
    }

    /// The permit is not kept while sending, where a client that does not read would hold it.
    async fn take_turn(&self) {
        let _turn = self.sending.acquire().await;
        tokio::task::yield_now().await;
    }
}

async fn read_on(mut last: i64, store: Store, live: broadcast::Sender<Arc<Event>>) {
    let mut own = store.new_events();
    loop {
        match tokio::time::timeout(POLL, own.recv()).await {
            Ok(Ok(event)) if event.id <= last => {}
            // Ids have no gaps, so no other replica has written in between.
            Ok(Ok(event)) if event.id == last + 1 => {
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

#[derive(Debug, Default)]
pub struct EventFilter {
    pub request: Option<RequestId>,
    pub control_plane: Option<String>,
    /// `product/namespace/name`
    pub resource: Option<String>,
    /// The last event that the listener has seen.
    pub after: Option<i64>,
}

pub enum Notice {
    Event(Arc<Event>),
    /// Events were missed and are gone. Read the state again; the stream goes on from this id.
    Reset(i64),
}

impl Service {
    /// The events that the caller may read. A request's stream begins with its history; any
    /// other begins now. It ends when the caller's token does.
    pub async fn events(
        self: Arc<Self>,
        caller: Caller,
        filter: EventFilter,
    ) -> Result<impl Stream<Item = Notice> + Send + use<>, Problem> {
        self.access.require_somewhere(&caller, Right::Read)?;
        let seat = self.shares.seat(&caller)?;
        let EventFilter { request, control_plane, resource, after } = filter;
        let named = |text: String| self.resource_named(&caller, control_plane.as_deref(), &text);
        let resource = resource.map(named).transpose()?;
        if let Some(plane) = &control_plane {
            self.inventory.plane(Some(plane))?;
        }
        if let Some(id) = request {
            self.request(&caller, id).await?;
        }
        let newest = self.store.last_event_id().await?;
        let (start, reset) = match after {
            Some(id) if self.store.can_resume_after(id).await? => (id, None),
            Some(_) => (newest, Some(Notice::Reset(newest))),
            None => (if request.is_some() { 0 } else { newest }, None),
        };

        let lifetime = caller.expires.map_or(Duration::MAX, |at| {
            Timestamp::now().duration_until(at).try_into().unwrap_or_default()
        });
        let shutdown = self.shutdown.clone();
        let end = async move {
            let _seat = seat;
            let _ = tokio::time::timeout(lifetime, shutdown.cancelled()).await;
        };

        let events = self.clone().events_after(start, request).filter(move |event| {
            let on_plane =
                |plane: &String| event.scopes.iter().any(|it| it.control_plane == *plane);
            std::future::ready(
                request.is_none_or(|id| event.payload.concerns_request(id))
                    && resource.as_ref().is_none_or(|id| event.payload.concerns_resource(id))
                    && control_plane.as_ref().is_none_or(on_plane)
                    && self.access.allows_all(&caller, Right::Read, &event.scopes),
            )
        });
        Ok(futures::stream::iter(reset).chain(events.map(Notice::Event)).take_until(end))
    }

    /// Reads `product/namespace/name`, as a filter gives it.
    pub fn resource_named(
        &self,
        caller: &Caller,
        control_plane: Option<&str>,
        resource: &str,
    ) -> Result<ResourceId, Problem> {
        let [product, namespace, name] = resource.split('/').collect::<Vec<_>>()[..] else {
            return Err(Problem::bad_parameter("resource", "must be product/namespace/name"));
        };
        let offer = self.offer(caller, control_plane, product)?;
        Ok(ResourceId::from_segments(&offer.plane.name, &offer.product.id, namespace, name))
    }

    /// Catches up from the database, then follows the feed. A slow listener only falls back to
    /// the database; it holds up nobody.
    fn events_after(
        self: Arc<Self>,
        mut last: i64,
        request: Option<RequestId>,
    ) -> impl Stream<Item = Arc<Event>> {
        async_stream::stream! {
            let mut live = self.feed.subscribe();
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
                        self.feed.take_turn().await;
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

    async fn stored_events(&self, last: i64, request: Option<RequestId>) -> store::Result<Batch> {
        let _turn = self.feed.catching_up.acquire().await;
        self.store.events_up_to(EVENTS_PER_TURN.into(), last, request).await
    }
}
