//! The connections, and the one way to write.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Transaction};
use tokio::sync::{Mutex, OwnedMutexGuard, broadcast, watch};

use super::error::Result;
use super::full_disk;
use super::rows::to_json;
use crate::model::{Event, EventId, EventPayload};

/// A connection that has answered since then is used without asking whether it is still there.
const JUST_NOW: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Store {
    pub(super) pool: AnyPool,
    /// This process's writers queue here, so that they do not use up the pool while they wait.
    turn: Arc<Mutex<()>>,
    new_events: broadcast::Sender<Arc<Event>>,
    new_jobs: watch::Sender<()>,
    is_shared: bool,
}

/// A transaction that has the database to itself.
pub(super) struct Writer {
    pub(super) transaction: Transaction<'static, Any>,
    /// The id of the last event before its own.
    pub(super) clock: EventId,
    pub(super) events: Vec<Event>,
    pub(super) has_made_due: bool,
    _turn: OwnedMutexGuard<()>,
}

impl Writer {
    pub fn db(&mut self) -> &mut AnyConnection {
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

    pub(super) async fn write(&self) -> Result<Writer> {
        let _turn = self.turn.clone().lock_owned().await;
        let mut transaction = self.pool.begin().await?;
        let lock = sqlx::query_scalar("UPDATE event_clock SET last_id = last_id RETURNING last_id");
        let clock = lock.fetch_all(&mut *transaction).await?.pop();
        let clock = EventId(clock.ok_or(sqlx::Error::RowNotFound)?);
        Ok(Writer { transaction, clock, events: Vec::new(), has_made_due: false, _turn })
    }

    pub(super) async fn commit(&self, mut writer: Writer) -> Result<()> {
        insert_events(&mut writer).await?;
        writer.transaction.commit().await?;
        if !writer.events.is_empty() {
            full_disk::note_growth();
        }
        for event in writer.events {
            let _ = self.new_events.send(Arc::new(event));
        }
        if writer.has_made_due {
            self.new_jobs.send_replace(());
        }
        Ok(())
    }

    async fn break_leases(&self) -> Result<()> {
        sqlx::query("UPDATE jobs SET lease = NULL, leased_until = 0").execute(&self.pool).await?;
        Ok(())
    }
}

async fn insert_events(Writer { transaction, events, .. }: &mut Writer) -> Result<()> {
    for Event { id, at, scopes, payload } in events.iter() {
        let (request, parent) = match payload {
            EventPayload::Request { request, parent, .. } => (Some(*request), *parent),
            EventPayload::Resource { .. } | EventPayload::Expiry { .. } => (None, None),
        };
        sqlx::query(
            "INSERT INTO events (id, at, request_id, parent_id, scopes, news)
             VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(id.0)
        .bind(at.as_millisecond())
        .bind(request.map(String::from))
        .bind(parent.map(String::from))
        .bind(to_json(scopes)?)
        .bind(to_json(payload)?)
        .execute(&mut **transaction)
        .await?;
    }
    if let Some(last) = events.last() {
        let advance = sqlx::query("UPDATE event_clock SET last_id = $1");
        advance.bind(last.id.0).execute(&mut **transaction).await?;
    }
    Ok(())
}
