//! What has been done about each expiry, so that it is done once.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::rows::{self, parse, time};
use super::{Job, Result, Store, audit, events, jobs, requests};
use crate::model::{AuditEntry, EventPayload, Request, RequestId, ResourceId, Scope};

/// An expiry that has been warned of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Expiry {
    pub at: Timestamp,
    /// When the deletion was last asked for.
    pub tried_at: Option<Timestamp>,
    /// None also when that was refused.
    pub request: Option<RequestId>,
}

/// The request to delete, or the entry that says why there is none.
pub type Deletion<'a> = Result<&'a Request, &'a AuditEntry>;

impl Store {
    pub async fn expiries(&self) -> Result<BTreeMap<ResourceId, Expiry>> {
        let query =
            sqlx::query_as("SELECT resource, expires_at, tried_at, request_id FROM expiries");
        let entry =
            |(resource, at, tried_at, request): (String, i64, Option<i64>, Option<String>)| {
                let (tried_at, request) = (tried_at.map(time), request.as_deref().map(parse));
                let expiry = Expiry {
                    at: time(at)?,
                    tried_at: tried_at.transpose()?,
                    request: request.transpose()?,
                };
                Ok((rows::resource(&resource)?, expiry))
            };
        query.fetch_all(&self.pool).await?.into_iter().map(entry).collect()
    }

    /// Stores the state, its event and any deletion in one step.
    pub async fn record_expiry(
        &self,
        job: &Job,
        (resource, scope): (&ResourceId, Scope),
        expiry: Expiry,
        message: String,
        deletion: Option<Deletion<'_>>,
    ) -> Result<()> {
        let mut writer = self.write().await?;
        jobs::fence(&mut writer, job).await?;
        let scopes = [scope];
        match deletion {
            Some(Ok(request)) => requests::insert_new(&mut writer, request).await?,
            Some(Err(refusal)) => audit::append(&mut writer, refusal, None, &[]).await?,
            None => {}
        }
        sqlx::query(
            "INSERT INTO expiries (resource, expires_at, tried_at, request_id) VALUES ($1, $2, $3, $4)
             ON CONFLICT (resource) DO UPDATE SET expires_at = $2, tried_at = $3, request_id = $4",
        )
        .bind(resource.key())
        .bind(expiry.at.as_millisecond())
        .bind(expiry.tried_at.map(Timestamp::as_millisecond))
        .bind(expiry.request.map(String::from))
        .execute(writer.db())
        .await?;
        let Expiry { at: expires_at, request, .. } = expiry;
        let payload =
            EventPayload::Expiry { resource: resource.clone(), expires_at, request, message };
        events::append(&mut writer, scopes.into(), payload);
        self.commit(writer).await
    }

    pub async fn forget_expiry(&self, job: &Job, resource: &ResourceId) -> Result<()> {
        let mut writer = self.write().await?;
        jobs::fence(&mut writer, job).await?;
        let delete = sqlx::query("DELETE FROM expiries WHERE resource = $1");
        delete.bind(resource.key()).execute(writer.db()).await?;
        self.commit(writer).await
    }
}
