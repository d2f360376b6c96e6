//! Sending changes of phase and health to an outgoing webhook: in order, and each at least once.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::retrying::until_taken;
use crate::model::{Event, EventPayload};
use crate::notify::Webhook;
use crate::service::Backend;
use crate::store::{self, Batch, Job, Store};

/// How soon another replica's events are noticed.
pub(super) const POLL: Duration = Duration::from_secs(1);

pub async fn notify(backend: Arc<Backend>, job: Job, webhook: Arc<Webhook>) -> store::Result<()> {
    let store = &backend.store;
    let mut cursor = store.cursor(&job.subject).await?;
    loop {
        let mut news = store.new_events();
        let Batch { events, end } = store.events_after(cursor, None).await?;
        if end == cursor {
            let _ = tokio::time::timeout(POLL, news.recv()).await;
        }
        for event in &events {
            if webhook.wants(&event.scopes) && is_change(store, event).await? {
                deliver(&job.subject, &webhook, event).await;
                cursor = event.id;
                store.move_cursor(&job, cursor).await?;
            }
        }
        if cursor != end {
            cursor = end;
            store.move_cursor(&job, cursor).await?;
        }
    }
}

/// A request's other events are notes in its timeline.
async fn is_change(store: &Store, event: &Event) -> store::Result<bool> {
    let EventPayload::Request { request, phase, health, .. } = &event.payload else {
        return Ok(true);
    };
    Ok(match store.event_before(*request, event.id).await? {
        Some(EventPayload::Request { phase: was, health: had, .. }) => {
            (was, had) != (*phase, *health)
        }
        _ => true,
    })
}

async fn deliver(name: &str, webhook: &Webhook, event: &Event) {
    let mut body = json!(event.payload);
    (body["id"], body["at"]) = (json!(event.id), json!(event.at));
    let (id, body) =
        (format!("event-{}-{}", event.id, event.at.as_millisecond()), body.to_string());
    until_taken(name, &format!("event {}", event.id), || webhook.send(&id, &body)).await;
}
