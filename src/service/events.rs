//! Streams of the events that a caller may read.

use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt};
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::catalog::Products;
use super::feed::Feed;
use super::limits::CallerLimits;
use super::requests::Requests;
use crate::model::{Caller, Event, EventId, Problem, RequestId};
use crate::policy::{Access, Right};
use crate::store::Store;

#[derive(Debug, Default)]
pub struct EventFilter {
    pub request: Option<RequestId>,
    pub control_plane: Option<String>,
    /// `product/namespace/name`
    pub resource: Option<String>,
    /// The last event that the listener has seen.
    pub after: Option<EventId>,
}

pub enum Notice {
    Event(Arc<Event>),
    /// Events were missed and are gone. Read the state again; the stream goes on from this id.
    Reset(EventId),
}

pub struct Events {
    pub(super) store: Store,
    pub(super) feed: Arc<Feed>,
    pub(super) products: Products,
    pub(super) requests: Requests,
    pub(super) access: Arc<Access>,
    pub(super) limits: Arc<CallerLimits>,
    pub(super) shutdown: CancellationToken,
}

impl Events {
    /// The events that the caller may read. A request's stream begins with its history; any
    /// other begins now. It ends when the caller's token does.
    pub async fn stream(
        &self,
        caller: Caller,
        filter: EventFilter,
    ) -> Result<impl Stream<Item = Notice> + Send + use<>, Problem> {
        self.access.require_somewhere(&caller, Right::Read)?;
        let seat = self.limits.seat(&caller)?;
        let EventFilter { request, control_plane, resource, after } = filter;
        let named =
            |text: String| self.products.resource_named(&caller, control_plane.as_deref(), &text);
        let resource = resource.map(named).transpose()?;
        if let Some(plane) = &control_plane {
            self.products.inventory.plane(Some(plane))?;
        }
        if let Some(id) = request {
            self.requests.get(&caller, id).await?;
        }
        let newest = self.store.last_event_id().await?;
        let (start, reset) = match after {
            Some(id) if self.store.can_resume_after(id).await? => (id, None),
            Some(_) => (newest, Some(Notice::Reset(newest))),
            None => (if request.is_some() { EventId::START } else { newest }, None),
        };

        let lifetime = caller.expires.map_or(Duration::MAX, |at| {
            Timestamp::now().duration_until(at).try_into().unwrap_or_default()
        });
        let shutdown = self.shutdown.clone();
        let end = async move {
            let _seat = seat;
            let _ = tokio::time::timeout(lifetime, shutdown.cancelled()).await;
        };

        let access = self.access.clone();
        let events = self.feed.clone().events_after(start, request).filter(move |event| {
            let on_plane =
                |plane: &String| event.scopes.iter().any(|it| it.control_plane == **plane);
            std::future::ready(
                request.is_none_or(|id| event.payload.concerns_request(id))
                    && resource.as_ref().is_none_or(|id| event.payload.concerns_resource(id))
                    && control_plane.as_ref().is_none_or(on_plane)
                    && access.allows_all(&caller, Right::Read, &event.scopes),
            )
        });
        Ok(futures::stream::iter(reset).chain(events.map(Notice::Event)).take_until(end))
    }
}
