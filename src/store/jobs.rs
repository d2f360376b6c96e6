//! Leased jobs. A job only names its subject; what to do is worked out when it runs.

use std::time::Duration;

use itertools::Itertools;
use sqlx::AssertSqlSafe;
use uuid::Uuid;

use super::clause::{NO_PARENT, Values, phase_is};
use super::rows::{now, parse};
use super::{Error, Result, Store, Writer};
use crate::model::{Phase, RequestId, ResourceId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum JobKind {
    /// Takes a request to its next phase.
    Advance,
    /// Brings our comment on a merged pull request up to date.
    Comment,
    /// Posts our status on a pull request that is not ours.
    Foreign,
    /// Announces changes of health. Its holder keeps it for as long as it lives.
    Announce,
    /// Polls a repository's forge. It is kept likewise, as are those below.
    Poll,
    /// Runs the playbooks.
    Heal,
    /// Warns of expiries, and asks for their deletions.
    Expire,
    /// Takes the campaigns through their waves.
    Campaign,
    /// Sends the events to one outgoing webhook, or the notices to one chat channel.
    Notify,
    /// Keeps a second replica from starting, where the configuration is for one.
    Alone,
}

#[derive(Debug, Clone)]
pub struct Job {
    kind: JobKind,
    pub subject: String,
    /// That of the request, if the subject is one.
    pub repository: Option<String>,
    /// How many runs in a row have failed. It only sets the pause before the next.
    pub failures: u32,
    lease: String,
    wakes: i64,
}

/// When a job runs again. A wake brings that forward, also one that came during the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Never,
    After(Duration),
    RetryAfter(Duration),
}

const HELD: &str = "kind = $1 AND subject = $2 AND lease = $3";

impl Store {
    /// Leases the job that has been due for longest, `outside` the repositories named.
    pub async fn claim(
        &self,
        kind: JobKind,
        outside: &[&str],
        length: Duration,
    ) -> Result<Option<Job>> {
        self.lease(kind, None, outside, length).await
    }

    /// Leases a job that never ends, and that one replica at a time is to do.
    pub async fn claim_singleton(
        &self,
        kind: JobKind,
        subject: &str,
        length: Duration,
    ) -> Result<Option<Job>> {
        let create = sqlx::query(
            "INSERT INTO jobs (kind, subject, run_at) VALUES ($1, $2, 0) ON CONFLICT DO NOTHING",
        );
        create.bind(kind.to_string()).bind(subject).execute(&self.pool).await?;
        self.lease(kind, Some(subject), &[], length).await
    }

    async fn lease(
        &self,
        kind: JobKind,
        subject: Option<&str>,
        outside: &[&str],
        length: Duration,
    ) -> Result<Option<Job>> {
        let lease = Uuid::new_v4().to_string();
        let repository = "(SELECT repository FROM requests WHERE id = subject)";
        let exception = |n| format!(" AND COALESCE({repository}, '') <> ${}", n + 6);
        let exceptions: String = (0..outside.len()).map(exception).collect();
        // The outer test of the lease settles a race between two who picked the same row.
        let claim = sqlx::query_as(AssertSqlSafe(format!(
            "UPDATE jobs SET lease = $1, leased_until = $2
             WHERE kind = $3 AND leased_until <= $4 AND subject = (
                 SELECT subject FROM jobs WHERE kind = $3 AND run_at <= $4 AND leased_until <= $4
                 AND subject = COALESCE($5, subject){exceptions} ORDER BY run_at LIMIT 1)
             RETURNING subject, {repository}, failures, wakes"
        )))
        .bind(&lease)
        .bind(in_a(length))
        .bind(kind.to_string())
        .bind(now())
        .bind(subject);
        let claim = outside.iter().fold(claim, |claim, name| claim.bind(*name));
        let claimed: Option<(String, Option<String>, i64, i64)> =
            claim.fetch_all(&self.pool).await?.pop();
        Ok(claimed.map(|(subject, repository, failures, wakes)| {
            let failures = u32::try_from(failures).unwrap_or(u32::MAX);
            Job { kind, subject, repository, failures, lease, wakes }
        }))
    }

    /// Extends a lease, or gives [`Error::LeaseLost`] if the job has gone to somebody else.
    pub async fn renew(&self, job: &Job, length: Duration) -> Result<()> {
        let renew = job.query(format!("UPDATE jobs SET leased_until = $4 WHERE {HELD}"));
        still_held(renew.bind(in_a(length)).execute(&self.pool).await?.rows_affected())
    }

    pub async fn finish(&self, job: &Job, next: Next) -> Result<()> {
        let (pause, failures) = match next {
            Next::Never => {
                let delete = job.query(format!("DELETE FROM jobs WHERE {HELD} AND wakes = $4"));
                if delete.bind(job.wakes).execute(&self.pool).await?.rows_affected() > 0 {
                    return Ok(());
                }
                (Duration::ZERO, 0)
            }
            Next::After(pause) => (pause, 0),
            Next::RetryAfter(pause) => (pause, i64::from(job.failures) + 1),
        };
        job.query(format!(
            "UPDATE jobs SET lease = NULL, leased_until = 0, failures = $4,
                 run_at = CASE WHEN wakes = $5 THEN $6 ELSE run_at END
             WHERE {HELD}"
        ))
        .bind(failures)
        .bind(job.wakes)
        .bind(in_a(pause))
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// Wakes the requests that a change of these resources may move on. Ended ones are among
    /// them, because their pull request may have been merged after all.
    pub async fn wake_for(&self, resources: &[ResourceId]) -> Result<()> {
        let affected = phase_is(|phase| phase.may_be_merged() || phase.is_rolling_out());
        let waiting = phase_is(|phase| phase == Phase::Waiting);
        // Most changes concern no request, and then take no turn as the writer.
        for batch in resources.chunks(500) {
            let mut values = Values::default();
            let keys = batch.iter().map(|it| values.bind(it.key())).join(", ");
            let sql = format!(
                "SELECT r.id FROM changes c JOIN requests r ON r.id = c.request_id
                 WHERE c.resource IN ({keys}) AND {affected}
                 AND {NO_PARENT}
                 UNION SELECT r.id FROM changes c JOIN dependencies d ON d.after_id = c.request_id
                 JOIN requests r ON r.id = d.request_id
                 WHERE c.resource IN ({keys}) AND {waiting}
                 AND {NO_PARENT}"
            );
            let ids = values.texts(&self.pool, sql).await?;
            self.wake_requests(&ids.iter().map(|it| parse(it)).collect::<Result<Vec<_>>>()?)
                .await?;
        }
        Ok(())
    }

    pub async fn wake_requests(&self, ids: &[RequestId]) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let mut writer = self.write().await?;
        for id in ids {
            make_due(&mut writer, JobKind::Advance, &id.to_string()).await?;
        }
        self.commit(writer).await
    }

    pub async fn wake_those_in(&self, phase: Phase) -> Result<()> {
        let mut writer = self.write().await?;
        wake(&mut writer, "phase = $2", &phase.to_string()).await?;
        self.commit(writer).await
    }

    /// Wakes every request that still has a job.
    pub async fn wake_all(&self) -> Result<()> {
        let mut writer = self.write().await?;
        let wake = sqlx::query("UPDATE jobs SET run_at = $1, wakes = wakes + 1 WHERE kind = $2");
        wake.bind(now()).bind(JobKind::Advance.to_string()).execute(writer.db()).await?;
        writer.has_made_due = true;
        self.commit(writer).await
    }
}

impl Job {
    /// A statement that uses [`HELD`], with that clause's three values bound.
    fn query(
        &self,
        sql: String,
    ) -> sqlx::query::Query<'static, sqlx::Any, sqlx::any::AnyArguments> {
        let query = sqlx::query(AssertSqlSafe(sql));
        query.bind(self.kind.to_string()).bind(&self.subject).bind(&self.lease)
    }
}

/// Makes the jobs due of the requests that `clause` picks, with `value` as its `$2`.
pub(super) async fn wake(writer: &mut Writer, clause: &str, value: &str) -> Result<()> {
    let kind = JobKind::Advance;
    let sql = format!(
        "INSERT INTO jobs (kind, subject, run_at) SELECT '{kind}', id, $1 FROM requests r
         WHERE {clause} AND {NO_PARENT}
         ON CONFLICT (kind, subject) DO UPDATE SET run_at = $1, wakes = jobs.wakes + 1"
    );
    let wake = sqlx::query(AssertSqlSafe(sql)).bind(now()).bind(value);
    writer.has_made_due |= wake.execute(writer.db()).await?.rows_affected() > 0;
    Ok(())
}

pub(super) async fn make_due(writer: &mut Writer, kind: JobKind, subject: &str) -> Result<()> {
    sqlx::query(
        "INSERT INTO jobs (kind, subject, run_at) VALUES ($1, $2, $3)
         ON CONFLICT (kind, subject) DO UPDATE SET run_at = $3, wakes = jobs.wakes + 1",
    )
    .bind(kind.to_string())
    .bind(subject)
    .bind(now())
    .execute(writer.db())
    .await?;
    writer.has_made_due = true;
    Ok(())
}

/// Fails unless the job is still ours, and keeps it so until the transaction ends.
pub(super) async fn fence(writer: &mut Writer, job: &Job) -> Result<()> {
    let lock = job.query(format!("UPDATE jobs SET lease = lease WHERE {HELD}"));
    still_held(lock.execute(writer.db()).await?.rows_affected())
}

fn still_held(rows: u64) -> Result<()> {
    if rows == 0 { Err(Error::LeaseLost) } else { Ok(()) }
}

fn in_a(pause: Duration) -> i64 {
    now().saturating_add(i64::try_from(pause.as_millis()).unwrap_or(i64::MAX))
}
