//! What playbooks have to remember.

use std::collections::BTreeMap;

use super::clause::phase_is;
use super::rows::{self, from_json, now, parse, time, to_json};
use super::{Job, Precondition, Result, Store, Writer, jobs, pending, requests};
use crate::model::{Packed, Phase, ReadyManifests, Request, ResourceId};
use crate::playbook::Attempt;
use sqlx::AssertSqlSafe;

impl Store {
    /// Oldest first.
    pub async fn attempts(&self, resource: &ResourceId, playbook: &str) -> Result<Vec<Attempt>> {
        let query = sqlx::query_as::<_, (i64, Option<String>, Option<String>)>(
            "SELECT at, request_id, refusal FROM fix_attempts WHERE resource = $1 AND playbook = $2 ORDER BY at",
        );
        let mut attempts = Vec::new();
        for (at, id, refusal) in
            query.bind(resource.key()).bind(playbook).fetch_all(&self.pool).await?
        {
            let request = match id {
                Some(id) => self.request(parse(&id)?).await?,
                None => None,
            };
            let refusal = refusal.as_deref().map(from_json).transpose()?.unwrap_or_default();
            attempts.push(Attempt { at: time(at)?, outcome: request.ok_or(refusal) });
        }
        Ok(attempts)
    }

    /// The fixes that are neither merged nor ended, each with the resource that it is for.
    pub async fn open_fixes(&self) -> Result<Vec<(ResourceId, Request)>> {
        let query = sqlx::query_as::<_, (String, String)>(AssertSqlSafe(format!(
            "SELECT a.resource, r.id FROM fix_attempts a JOIN requests r ON r.id = a.request_id
             WHERE {}",
            phase_is(Phase::is_open)
        )));
        let mut fixes = Vec::new();
        for (resource, id) in query.fetch_all(&self.pool).await? {
            let resource = rows::resource(&resource)?;
            fixes.extend(self.request(parse(&id)?).await?.map(|fix| (resource, fix)));
        }
        Ok(fixes)
    }

    /// Counts an attempt and stores its request in one step, so that no crash can lose count.
    pub async fn attempt(
        &self,
        job: &Job,
        resource: &ResourceId,
        playbook: &str,
        outcome: Result<&Request, &str>,
        precondition: &dyn Precondition,
    ) -> Result<()> {
        let mut writer = self.write().await?;
        jobs::fence(&mut writer, job).await?;
        if let Ok(request) = outcome {
            pending::require(&mut writer, precondition).await?;
            requests::insert_new(&mut writer, request).await?;
        }
        sqlx::query("INSERT INTO fix_attempts (resource, playbook, at, request_id, refusal) VALUES ($1, $2, $3, $4, $5)")
            .bind(resource.key())
            .bind(playbook)
            .bind(now())
            .bind(outcome.ok().map(|request| request.id.to_string()))
            .bind(outcome.err().map(|why| to_json(&why)).transpose()?)
            .execute(writer.db())
            .await?;
        self.commit(writer).await
    }

    pub async fn ready_manifests_of(
        &self,
        resource: &ResourceId,
    ) -> Result<Option<ReadyManifests>> {
        let query =
            sqlx::query_scalar::<_, String>("SELECT body FROM ready_manifests WHERE resource = $1");
        query
            .bind(resource.key())
            .fetch_optional(&self.pool)
            .await?
            .as_deref()
            .map(from_json)
            .transpose()
    }

    /// The [`ReadyManifests`] of all resources.
    pub async fn ready_manifests(&self) -> Result<BTreeMap<ResourceId, Packed>> {
        let query = sqlx::query_as("SELECT resource, body FROM ready_manifests");
        let entry = |(resource, body): (String, String)| {
            Ok((rows::resource(&resource)?, Packed::of(&from_json::<ReadyManifests>(&body)?)))
        };
        query.fetch_all(&self.pool).await?.into_iter().map(entry).collect()
    }

    /// None is for a resource that is gone: a namesake starts afresh, with its attempts too.
    pub async fn remember_ready(
        &self,
        job: &Job,
        changes: &[(ResourceId, Option<ReadyManifests>)],
    ) -> Result<()> {
        let mut writer = self.write().await?;
        jobs::fence(&mut writer, job).await?;
        for (resource, manifests) in changes {
            let Some(manifests) = manifests else {
                forget(&mut writer, resource).await?;
                continue;
            };
            sqlx::query("INSERT INTO ready_manifests (resource, body) VALUES ($1, $2) ON CONFLICT (resource) DO UPDATE SET body = $2")
                .bind(resource.key())
                .bind(to_json(manifests)?)
                .execute(writer.db())
                .await?;
        }
        self.commit(writer).await
    }
}

async fn forget(writer: &mut Writer, resource: &ResourceId) -> Result<()> {
    for delete in [
        "DELETE FROM ready_manifests WHERE resource = $1",
        "DELETE FROM fix_attempts WHERE resource = $1",
    ] {
        sqlx::query(delete).bind(resource.key()).execute(writer.db()).await?;
    }
    Ok(())
}
