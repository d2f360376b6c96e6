//! The event log, and the health that it last announced for each resource.

use std::collections::BTreeMap;

use super::rows::{self, from_json, parse, time, to_json};
use super::{Job, Result, Store, Writer, audit, jobs};
use crate::model::{
    self, Event, EventId, EventPayload, Health, Request, RequestId, ResourceId, Scope,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HealthRecord {
    pub health: Health,
    pub cause: Option<String>,
    pub scope: Scope,
}

/// A resource's new health and its cause, or with no health that it is gone.
pub type HealthChange = (ResourceId, Scope, Option<Health>, Option<String>);

/// A stretch of the log.
#[derive(Debug)]
pub struct Batch {
    /// Without those that only a newer release can read.
    pub events: Vec<Event>,
    /// Where the next batch begins. If that is where this one began, the log has no more.
    pub end: EventId,
}

impl Store {
    const EVENTS_PER_READ: i64 = 500;

    pub async fn last_event_id(&self) -> Result<EventId> {
        let query = sqlx::query_scalar("SELECT last_id FROM event_clock");
        Ok(EventId(query.fetch_one(&self.pool).await?))
    }

    /// The next batch of events after `id`; with `request`, only its own and its children's.
    pub async fn events_after(&self, id: EventId, request: Option<RequestId>) -> Result<Batch> {
        self.events_up_to(Self::EVENTS_PER_READ, id, request).await
    }

    /// As [`Self::events_after`], in a batch of at most `most`.
    pub async fn events_up_to(
        &self,
        most: i64,
        id: EventId,
        request: Option<RequestId>,
    ) -> Result<Batch> {
        let query = match request {
            None => sqlx::query_as(
                "SELECT id, at, scopes, news FROM events WHERE id > $1 ORDER BY id LIMIT $2",
            )
            .bind(id.0),
            Some(request) => sqlx::query_as(
                "SELECT id, at, scopes, news FROM events
                 WHERE id > $1 AND (request_id = $2 OR parent_id = $2) ORDER BY id LIMIT $3",
            )
            .bind(id.0)
            .bind(request.to_string()),
        };
        let rows: Vec<(i64, i64, String, String)> = query.bind(most).fetch_all(&self.pool).await?;
        let end = rows.last().map_or(id, |row| EventId(row.0));
        let event = |(id, at, scopes, news): (i64, i64, String, String)| {
            Ok(Event {
                id: EventId(id),
                at: time(at)?,
                scopes: from_json(&scopes)?,
                payload: from_json(&news)?,
            })
        };
        Ok(Batch { events: rows.into_iter().map(event).filter_map(rows::known).collect(), end })
    }

    /// Whether every event after `id` can still be replayed.
    pub async fn can_resume_after(&self, id: EventId) -> Result<bool> {
        let (oldest, last): (i64, i64) = sqlx::query_as(
            "SELECT COALESCE((SELECT MIN(id) FROM events), last_id + 1), last_id FROM event_clock",
        )
        .fetch_one(&self.pool)
        .await?;
        Ok((oldest - 1..=last).contains(&id.0))
    }

    /// Forgets the events, idempotency keys and notices from before `time`.
    pub async fn prune(&self, time: jiff::Timestamp) -> Result<()> {
        for delete in [
            // By id, so that replicas' clocks cannot tear a gap into the log.
            "DELETE FROM events WHERE id <= (SELECT MAX(id) FROM events WHERE at < $1)",
            "DELETE FROM idempotency_keys WHERE created_at < $1",
            "DELETE FROM sent_notices WHERE quiet_until < $1",
        ] {
            sqlx::query(delete).bind(time.as_millisecond()).execute(&self.pool).await?;
        }
        Ok(())
    }

    pub async fn announced_health(&self) -> Result<BTreeMap<ResourceId, HealthRecord>> {
        let query = sqlx::query_as("SELECT resource, health, cause, scope FROM resource_health");
        let record =
            |(resource, health, cause, scope): (String, String, Option<String>, String)| {
                let record =
                    HealthRecord { health: parse(&health)?, cause, scope: from_json(&scope)? };
                Ok((rows::resource(&resource)?, record))
            };
        Ok(query
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .map(record)
            .filter_map(rows::known)
            .collect())
    }

    pub async fn announce_health(&self, job: &Job, changes: &[HealthChange]) -> Result<()> {
        let mut writer = self.write().await?;
        jobs::fence(&mut writer, job).await?;
        for (resource, scope, health, cause) in changes {
            let record = match health {
                None => sqlx::query("DELETE FROM resource_health WHERE resource = $1")
                    .bind(resource.key()),
                Some(health) => sqlx::query(
                    "INSERT INTO resource_health (resource, health, scope, cause) VALUES ($1, $2, $3, $4)
                     ON CONFLICT (resource) DO UPDATE SET health = $2, scope = $3, cause = $4",
                )
                .bind(resource.key())
                .bind(health.to_string())
                .bind(to_json(scope)?)
                .bind(cause.clone()),
            };
            record.execute(writer.db()).await?;
            let payload = EventPayload::Resource {
                resource: resource.clone(),
                health: *health,
                cause: cause.clone(),
            };
            append(&mut writer, vec![scope.clone()], payload);
        }
        self.commit(writer).await
    }
}

/// Turns what is new in the request into events and audit entries.
pub(super) async fn announce(writer: &mut Writer, request: &Request) -> Result<()> {
    for payload in request.events() {
        append(writer, request.scopes(), payload);
    }
    audit::record(writer, request).await
}

/// It goes into the log when the writer commits.
pub(super) fn append(writer: &mut Writer, scopes: Vec<Scope>, payload: EventPayload) {
    let id = writer.events.last().map_or(writer.clock, |it| it.id).next();
    writer.events.push(Event { id, at: model::now(), scopes, payload });
}
