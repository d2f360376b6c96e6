//! A list and then one short watch after another, so that silence can be told from a quiet cluster.
//!
//! An idle watch gets no bookmark that could be relied on. But the API server ends each watch when
//! its `timeoutSeconds` are up, and that end has to come over the same connection. The next watch
//! goes on from the last version, so this costs one call however many objects there are.

use std::time::Duration;

use futures::{Stream, StreamExt};
use kube::api::{Api, DynamicObject, ListParams, WatchEvent as Wire, WatchParams};
use tokio::time::{Instant, sleep_until, timeout};

use super::source::WatchEvent;

/// A page of a list is in memory whole, at many times the size of what is kept of it.
const PAGE_SIZE: u32 = 100;
/// The API server itself gives up on a call after a minute.
const PAGE_TIMEOUT: Duration = Duration::from_secs(65);
const WATCH_SECONDS: u32 = 15;
/// After a silence, short watches find out soon when it is over.
const TRIAL_SECONDS: u32 = 1;
/// How late the end of a watch may be.
const MARGIN: Duration = Duration::from_secs(10);
const _: () = assert!(WATCH_SECONDS as u64 + MARGIN.as_secs() < 30, "silence has to show by then");
/// Keeps a proxy that ends every watch at once from being called without a pause.
const SHORTEST_ROUND: Duration = Duration::from_millis(500);

pub(super) fn list_watch(
    api: Api<DynamicObject>,
    field_selector: Option<String>,
) -> impl Stream<Item = kube::Result<WatchEvent<DynamicObject>>> + Send {
    async_stream::try_stream! {
        yield WatchEvent::Init;
        let mut page = ListParams { field_selector, ..ListParams::default().limit(PAGE_SIZE) };
        let mut version = loop {
            let list = timeout(PAGE_TIMEOUT, api.list(&page)).await.map_err(|_| unanswered())??;
            for object in list.items {
                yield WatchEvent::InitApply(object);
            }
            page.continue_token = list.metadata.continue_.filter(|it| !it.is_empty());
            if page.continue_token.is_none() {
                break list.metadata.resource_version.unwrap_or_default();
            }
        };
        yield WatchEvent::InitDone;

        let mut is_silent = false;
        loop {
            let seconds = if is_silent { TRIAL_SECONDS } else { WATCH_SECONDS };
            let (began, patience) = (Instant::now(), Duration::from_secs(seconds.into()) + MARGIN);
            let watch = WatchParams {
                field_selector: page.field_selector.clone(),
                ..WatchParams::default().timeout(seconds)
            };
            let mut has_ended = false;
            if let Ok(events) = timeout(patience, api.watch(&watch, &version)).await {
                let mut events = events?.boxed();
                while let Ok(event) = timeout(patience, events.next()).await {
                    match event.transpose()? {
                        Some(Wire::Added(object) | Wire::Modified(object)) => {
                            version = object.metadata.resource_version.clone().unwrap_or(version);
                            yield WatchEvent::Apply(object);
                        }
                        Some(Wire::Deleted(object)) => {
                            version = object.metadata.resource_version.clone().unwrap_or(version);
                            yield WatchEvent::Delete(object);
                        }
                        Some(Wire::Bookmark(bookmark)) => version = bookmark.metadata.resource_version,
                        Some(Wire::Error(status)) => Err(kube::Error::Api(status))?,
                        None => {
                            has_ended = true;
                            break;
                        }
                    }
                }
            }
            if is_silent == has_ended {
                is_silent = !has_ended;
                yield if is_silent { WatchEvent::Silent } else { WatchEvent::Resumed };
            }
            sleep_until(began + SHORTEST_ROUND).await;
        }
    }
}

pub(super) fn unanswered() -> kube::Error {
    kube::Error::Service("the API server does not answer".into())
}
