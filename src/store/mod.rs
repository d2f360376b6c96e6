//! The database: who asked for what, and what is still to do.
//!
//! One set of queries serves SQLite and PostgreSQL. Every write that spans rows goes through
//! [`Store::write`], which lets one writer in at a time. That keeps event ids in commit order, and
//! makes "check, then insert" safe on both databases.

mod audit;
mod checkup;
mod clause;
mod cursors;
mod events;
mod expiries;
mod fixes;
mod holds;
mod jobs;
mod merge_queue;
mod pending;
mod pulls;
mod query;
mod requests;
mod rows;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Transaction};
use tokio::sync::{Mutex, OwnedMutexGuard, broadcast, watch};

pub use audit::AuditFilter;
pub use checkup::examine;
pub use events::{Batch, HealthRecord};
pub use expiries::Expiry;
pub use holds::{Hold, IdempotencyKey, RangeHold};
pub use jobs::{Job, JobKind, Next};
pub use pending::{Pending, Precondition};
pub use pulls::{Comment, OpenPull};
pub use query::RequestFilter;

use crate::model::{Event, Problem};

/// A connection that has answered since then is used without asking whether it is still there.
const JUST_NOW: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Somebody else wrote first. Read again and start over.
    #[error("another writer came first")]
    Overtaken,
    #[error("the database failed")]
    Database(#[from] sqlx::Error),
    #[error("the database could not be migrated")]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error("a stored value cannot be read: {0}")]
    Unreadable(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        tracing::error!("{:#}", anyhow::Error::new(error));
        Self::unavailable("the database did not answer")
    }
}

#[derive(Clone)]
pub struct Store {
    pool: AnyPool,
    /// This process's writers queue here, so that they do not use up the pool while they wait.
    turn: Arc<Mutex<()>>,
    new_events: broadcast::Sender<Arc<Event>>,
    new_jobs: watch::Sender<()>,
    is_shared: bool,
}

/// A transaction that has the database to itself.
struct Writer {
    transaction: Transaction<'static, Any>,
    /// The id of the last event before its own.
    clock: i64,
    events: Vec<Event>,
    has_made_due: bool,
    _turn: OwnedMutexGuard<()>,
}

impl Writer {
    fn db(&mut self) -> &mut AnyConnection {
        &mut self.transaction
    }
}

impl Store {
    /// Connects and migrates.
    pub async fn open(url: &str) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let options = AnyPoolOptions::new().acquire_timeout(Duration::from_secs(10));
        let options = options.test_before_acquire(false).before_acquire(|connection, about| {
            Box::pin(async move {
                if about.idle_for > JUST_NOW {
                    connection.ping().await?;
                }
                Ok(true)
            })
        });
        let is_sqlite = url.starts_with("sqlite:");
        let options = options.after_connect(move |connection, _| {
            Box::pin(async move {
                // A process that hangs inside a write must not hold up the other replicas.
                let settings = match is_sqlite {
                    true => "PRAGMA busy_timeout = 20000; PRAGMA journal_mode = WAL",
                    false => "SET idle_in_transaction_session_timeout = '20s'",
                };
                sqlx::Executor::execute(connection, settings).await.map(drop)
            })
        });
        let pool = options.connect(url).await?;
        sqlx::migrate!().run(&pool).await?;
        let store = Self {
            pool,
            turn: Arc::default(),
            new_events: broadcast::Sender::new(1024),
            new_jobs: watch::Sender::new(()),
            is_shared: !is_sqlite,
        };
        if is_sqlite {
            // One process uses a SQLite file, so any lease in it is that of a dead predecessor.
            store.break_leases().await?;
        }
        Ok(store)
    }

    /// The URL of a SQLite file, which is created when missing. `path` must be absolute.
    pub fn sqlite_url(path: &Path) -> Option<String> {
        Some(format!("sqlite://{}?mode=rwc", url::Url::from_file_path(path).ok()?.path()))
    }

    /// Whether other replicas may be using the database.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// Those that this process writes from now on. Other replicas' are found by polling.
    pub fn new_events(&self) -> broadcast::Receiver<Arc<Event>> {
        self.new_events.subscribe()
    }

    /// Changes when this process has made a job due.
    pub fn new_jobs(&self) -> watch::Receiver<()> {
        self.new_jobs.subscribe()
    }

    async fn write(&self) -> Result<Writer> {
        let _turn = self.turn.clone().lock_owned().await;
        let mut transaction = self.pool.begin().await?;
        let lock = sqlx::query_scalar("UPDATE event_clock SET last_id = last_id RETURNING last_id");
        let clock = lock.fetch_all(&mut *transaction).await?.pop();
        let clock = clock.ok_or(sqlx::Error::RowNotFound)?;
        Ok(Writer { transaction, clock, events: Vec::new(), has_made_due: false, _turn })
    }

    async fn commit(&self, mut writer: Writer) -> Result<()> {
        events::insert(&mut writer).await?;
        writer.transaction.commit().await?;
        for event in writer.events {
            let _ = self.new_events.send(Arc::new(event));
        }
        if writer.has_made_due {
            self.new_jobs.send_replace(());
        }
        Ok(())
    }
}
