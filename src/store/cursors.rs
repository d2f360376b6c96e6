//! How far each outgoing webhook and chat channel has come in the event log.

use super::rows::{from_json, known};
use super::{Job, Result, Store, jobs};
use crate::model::{EventId, EventPayload, RequestId};

impl Store {
    /// A webhook that is new begins with what happens from now on.
    pub async fn cursor(&self, name: &str) -> Result<EventId> {
        let begin = "INSERT INTO webhook_cursors (name, event_id)
             SELECT $1, last_id FROM event_clock WHERE true ON CONFLICT DO NOTHING";
        sqlx::query(begin).bind(name).execute(&self.pool).await?;
        let read = sqlx::query_scalar("SELECT event_id FROM webhook_cursors WHERE name = $1");
        Ok(EventId(read.bind(name).fetch_one(&self.pool).await?))
    }

    /// The job's subject is the webhook's name.
    pub async fn move_cursor(&self, job: &Job, event: EventId) -> Result<()> {
        let mut writer = self.write().await?;
        jobs::fence(&mut writer, job).await?;
        let update = sqlx::query("UPDATE webhook_cursors SET event_id = $1 WHERE name = $2");
        update.bind(event.0).bind(&job.subject).execute(writer.db()).await?;
        self.commit(writer).await
    }

    /// What was last told of a request before this event.
    pub async fn event_before(
        &self,
        request: RequestId,
        event: EventId,
    ) -> Result<Option<EventPayload>> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT news FROM events WHERE request_id = $1 AND id < $2 ORDER BY id DESC LIMIT 1",
        );
        let found =
            query.bind(request.to_string()).bind(event.0).fetch_optional(&self.pool).await?;
        Ok(found.as_deref().map(from_json).and_then(known))
    }
}
