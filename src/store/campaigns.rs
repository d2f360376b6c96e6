//! Campaigns. A wave's request is stored in one transaction with the campaign that has made it.

use super::clause::{Values, storable};
use super::rows::{from_json, known, to_json};
use super::{
    Error, IdempotencyKey, Job, Precondition, Result, Store, Writer, audit, jobs, pending, requests,
};
use crate::model::{self, Campaign, CampaignId, Digest, Request, RequestId, Scope};

impl Store {
    /// It loses the race if the key has been used since the caller looked.
    pub async fn insert_campaign(
        &self,
        campaign: &mut Campaign,
        key: Option<&IdempotencyKey>,
    ) -> Result<()> {
        let mut writer = self.write().await?;
        let inserted = sqlx::query(
            "INSERT INTO campaigns (id, version, is_active, caller, idempotency_key, fingerprint, scopes, body)
             VALUES ($1, 0, 1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
        )
        .bind(campaign.id.as_str())
        .bind(storable(&campaign.caller().key()))
        .bind(key.map(|it| it.name.clone()))
        .bind(key.map(|it| it.fingerprint.to_string()))
        .bind(to_json(&campaign.scopes())?)
        .bind(to_json(campaign)?)
        .execute(writer.db())
        .await?;
        if inserted.rows_affected() == 0 {
            return Err(Error::KeyTaken);
        }
        record_audit(&mut writer, campaign).await?;
        self.commit(writer).await
    }

    /// It loses the race if the campaign was saved since it was read.
    pub async fn save_campaign(&self, campaign: &mut Campaign, job: Option<&Job>) -> Result<()> {
        let mut writer = self.write().await?;
        update(&mut writer, campaign, job).await?;
        self.commit(writer).await
    }

    /// As [`Self::save_campaign`] and [`Self::insert`], both or neither.
    pub async fn save_wave(
        &self,
        campaign: &mut Campaign,
        job: &Job,
        request: &Request,
        precondition: &dyn Precondition,
    ) -> Result<()> {
        let mut writer = self.write().await?;
        update(&mut writer, campaign, Some(job)).await?;
        pending::require(&mut writer, precondition).await?;
        requests::insert_new(&mut writer, request).await?;
        self.commit(writer).await
    }

    pub async fn campaign(&self, id: &CampaignId) -> Result<Option<Campaign>> {
        let mut values = Values::default();
        Ok(self.load_campaigns(&format!("id = {}", values.bind(id)), &values).await?.pop())
    }

    pub async fn active_campaigns(&self) -> Result<Vec<Campaign>> {
        self.load_campaigns("is_active = 1 ORDER BY id", &Values::default()).await
    }

    /// The campaign that has made this request.
    pub async fn campaign_of(&self, request: RequestId) -> Result<Option<Campaign>> {
        let mut values = Values::default();
        let clause = format!("body LIKE {}", values.bind(format!("%\"request\":\"{request}\"%")));
        let is_its =
            |it: &Campaign| it.members.iter().any(|member| member.request == Some(request));
        Ok(self.load_campaigns(&clause, &values).await?.into_iter().find(is_its))
    }

    /// The campaign that a key was first used for, and the fingerprint that it had then.
    pub async fn first_campaign_of(
        &self,
        key: &IdempotencyKey,
    ) -> Result<Option<(CampaignId, Digest)>> {
        let query = sqlx::query_as(
            "SELECT id, fingerprint FROM campaigns WHERE caller = $1 AND idempotency_key = $2",
        );
        let found: Option<(String, String)> =
            query.bind(storable(&key.caller)).bind(&key.name).fetch_optional(&self.pool).await?;
        Ok(found.map(|(id, fingerprint)| (id.into(), fingerprint.into())))
    }

    /// Up to `limit` older than `before`, newest first, and how many there are in all. Only those
    /// count that have a scope which `readable` accepts.
    pub async fn campaigns(
        &self,
        readable: impl Fn(&Scope) -> bool,
        before: Option<&str>,
        limit: usize,
    ) -> Result<(Vec<Campaign>, usize)> {
        let (mut values, any_readable) =
            (Values::default(), |all: &[Scope]| all.iter().any(&readable));
        let Some(scopes) = values.scopes_in(&self.pool, "campaigns", any_readable).await? else {
            return Ok((Vec::new(), 0));
        };
        let mut clause = format!("scopes IN ({scopes})");
        let total = values.count(&self.pool, &format!("campaigns WHERE {clause}")).await?;
        clause.extend(before.map(|id| format!(" AND id < {}", values.bind(id))));
        Ok((
            self.load_campaigns(&format!("{clause} ORDER BY id DESC LIMIT {limit}"), &values)
                .await?,
            total,
        ))
    }

    async fn load_campaigns(&self, clause: &str, values: &Values) -> Result<Vec<Campaign>> {
        let sql =
            sqlx::AssertSqlSafe(format!("SELECT version, body FROM campaigns WHERE {clause}"));
        let query = values.0.iter().fold(sqlx::query_as(sql), |it, value| it.bind(value));
        let campaign =
            |(version, body): (i64, String)| Some(Campaign { version, ..known(from_json(&body))? });
        Ok(query.fetch_all(&self.pool).await?.into_iter().filter_map(campaign).collect())
    }
}

/// After a failure the campaign has to be read again.
async fn update(writer: &mut Writer, campaign: &mut Campaign, job: Option<&Job>) -> Result<()> {
    if let Some(job) = job {
        jobs::fence(writer, job).await?;
    }
    campaign.updated_at = model::now();
    let updated = sqlx::query(
        "UPDATE campaigns SET version = version + 1, is_active = $1, body = $2 WHERE id = $3 AND version = $4",
    )
    .bind(i64::from(campaign.is_active()))
    .bind(to_json(campaign)?)
    .bind(campaign.id.as_str())
    .bind(campaign.version)
    .execute(writer.db())
    .await?;
    if updated.rows_affected() == 0 {
        return Err(Error::VersionConflict);
    }
    campaign.version += 1;
    record_audit(writer, campaign).await
}

async fn record_audit(writer: &mut Writer, campaign: &mut Campaign) -> Result<()> {
    for entry in std::mem::take(&mut campaign.unsaved_audit) {
        audit::append(writer, &entry, None, &campaign.scopes()).await?;
    }
    Ok(())
}
