//! What each chat channel has been told. A job's subject is the channel's name.

use jiff::Timestamp;

use super::clause::storable;
use super::{Job, Result, Store, jobs};

impl Store {
    /// Until when the channel is to hear no more of this subject.
    pub async fn quiet_until(&self, job: &Job, subject: &str) -> Result<Option<Timestamp>> {
        let query = sqlx::query_scalar(
            "SELECT quiet_until FROM sent_notices WHERE channel = $1 AND subject = $2",
        );
        let found =
            query.bind(&job.subject).bind(storable(subject)).fetch_optional(&self.pool).await?;
        found.map(super::rows::time).transpose()
    }

    pub async fn keep_quiet(&self, job: &Job, subject: &str, until: Timestamp) -> Result<()> {
        let mut writer = self.write().await?;
        jobs::fence(&mut writer, job).await?;
        sqlx::query(
            "INSERT INTO sent_notices (channel, subject, quiet_until) VALUES ($1, $2, $3)
             ON CONFLICT (channel, subject) DO UPDATE SET quiet_until = $3",
        )
        .bind(&job.subject)
        .bind(storable(subject))
        .bind(until.as_millisecond())
        .execute(writer.db())
        .await?;
        self.commit(writer).await
    }
}
