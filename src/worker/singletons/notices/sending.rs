//! Sending one channel its notices, each once. Every channel has a task of its own.

use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use tokio::time::Instant;
use url::Url;

use super::drafting::Drafter;
use super::wording::{Draft, Wording};
use crate::model::{self, EventPayload};
use crate::notify::Channel;
use crate::service::Backend;
use crate::store::{self, Batch, Job};
use crate::worker::singletons::notify::POLL;
use crate::worker::singletons::retrying::until_taken;

/// Slack allows a message a second in a channel, and Teams four.
const BETWEEN_MESSAGES: Duration = Duration::from_secs(1);
/// Budgets and campaigns have no events of their own, but move soon after a request's.
const SURVEY_AFTER_EVENT: Duration = Duration::from_secs(3);
const SURVEY_EVERY: Duration = Duration::from_secs(60);
/// What is seen again and again is not written down each time.
const QUIET_SLACK: SignedDuration = SignedDuration::from_hours(1);

pub async fn send_notices(
    backend: Arc<Backend>,
    job: Job,
    channel: Arc<Channel>,
    console: Url,
) -> store::Result<()> {
    let store = &backend.store;
    let drafter = Drafter { backend: &backend, channel: &channel, wording: Wording { console } };
    let tell = async |draft: Draft| {
        let (now, quiet_until) = (model::now(), store.quiet_until(&job, &draft.subject).await?);
        let is_news = quiet_until.is_none_or(|it| it <= now);
        if is_news {
            until_taken(&job.subject, &draft.subject, || channel.send(&draft.notice)).await;
        }
        // The quiet counts from the last sight, so that what flaps for a week is told once.
        if quiet_until.is_none_or(|it| it + QUIET_SLACK < now + draft.quiet) {
            store.keep_quiet(&job, &draft.subject, model::now() + draft.quiet).await?;
        }
        if is_news {
            tokio::time::sleep(BETWEEN_MESSAGES).await;
        }
        Ok::<_, store::Error>(())
    };

    let (mut cursor, mut survey_at) = (store.cursor(&job.subject).await?, Instant::now());
    loop {
        let mut news = store.new_events();
        let Batch { events, end } = store.events_after(cursor, None).await?;
        for event in events.iter().filter(|it| it.scopes.iter().any(|scope| channel.covers(scope)))
        {
            if matches!(event.payload, EventPayload::Request { .. }) {
                survey_at = survey_at.min(Instant::now() + SURVEY_AFTER_EVENT);
            }
            if let Some(draft) = drafter.of_event(event).await? {
                tell(draft).await?;
            }
        }
        if survey_at <= Instant::now() {
            for draft in drafter.survey().await? {
                tell(draft).await?;
            }
            survey_at = Instant::now() + SURVEY_EVERY;
        }
        if end == cursor {
            let _ = tokio::time::timeout(POLL, news.recv()).await;
        } else {
            cursor = end;
            store.move_cursor(&job, cursor).await?;
        }
    }
}
