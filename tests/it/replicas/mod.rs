//! Several replicas on one PostgreSQL, several control planes, and callers who take too much.

mod fairness;
mod faults;
mod handover;
mod log;
mod once;
mod planes;
mod serving;

use std::fs;
use std::sync::Arc;

use axum::Router;
use axum::routing::post;
use parking_lot::Mutex;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::NamedTempFile;

use crate::servers::world::World;
use crate::support::app::{SIMULATED, usual_access};
use crate::support::database::new_postgres;
use crate::support::{eventually, serve_on_loopback};

/// The service's database, from behind its back.
struct Database(PgConnection);

impl Database {
    async fn of(world: &World) -> Self {
        Self::at(&fs::read_to_string(world.secret("database-url")).unwrap()).await
    }

    async fn at(url: &str) -> Self {
        Self(PgConnection::connect(url.trim()).await.unwrap())
    }

    async fn run(&mut self, sql: &str) {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.0).await.unwrap();
    }

    async fn count(&mut self, from: &str) -> i64 {
        let sql = AssertSqlSafe(format!("SELECT COUNT(*) FROM {from}"));
        sqlx::query_scalar(sql).fetch_one(&mut self.0).await.unwrap()
    }

    async fn until(&mut self, from: &str, test: impl Fn(i64) -> bool) {
        eventually(from, async || {
            let count = self.count(from).await;
            test(count).then_some(()).ok_or_else(|| count.to_string())
        })
        .await;
    }

    /// Adds `count` events that have no scope and say `news`, as a replica would.
    async fn append_events(&mut self, count: usize, news: &Value) {
        self.run(&format!(
            "BEGIN; UPDATE event_clock SET last_id = last_id + {count};
             INSERT INTO events (id, at, scopes, news)
             SELECT last_id - {count} + n, extract(epoch FROM now()) * 1000, '[]', '{news}'
             FROM event_clock, generate_series(1, {count}) n; COMMIT"
        ))
        .await;
    }
}

/// A new database, and a configuration with it and the sandbox. The file holds its URL.
async fn sandbox_on_postgres() -> Option<(Database, String, NamedTempFile)> {
    let url = new_postgres(&format!("replicas-{}", uuid::Uuid::new_v4().simple())).await?;
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, &url).unwrap();
    let config = format!(
        "database.url = {{ file = {:?} }}\nworker.lease_seconds = 8\n{SIMULATED}{}",
        file.path(),
        usual_access(&["*"])
    );
    Some((Database::at(&url).await, config, file))
}

/// The receiver of an outgoing webhook.
struct Receiver {
    /// The table of the configuration that names it.
    config: String,
    taken: Arc<Mutex<Vec<Value>>>,
    _secret: NamedTempFile,
}

impl Receiver {
    async fn start() -> Self {
        let taken = Arc::<Mutex<Vec<Value>>>::default();
        let shared = taken.clone();
        let take = async move |body: String| shared.lock().push(body.parse().unwrap());
        let url = serve_on_loopback(|_| Router::new().route("/", post(take))).await;
        let secret = NamedTempFile::new().unwrap();
        fs::write(&secret, "a secret of some length").unwrap();
        let config =
            format!("[webhooks.chat]\nurl = '{url}'\nsecret = {{ file = {:?} }}\n", secret.path());
        Self { config, taken, _secret: secret }
    }

    /// All messages, once one passes the test.
    async fn until(&self, test: impl Fn(&Value) -> bool) -> Vec<Value> {
        eventually("a message", async || {
            let taken = self.taken.lock().clone();
            if taken.iter().any(&test) { Ok(taken) } else { Err(format!("{taken:?}")) }
        })
        .await
    }
}
