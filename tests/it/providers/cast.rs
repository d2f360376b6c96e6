//! What happens to a case's objects: for real, or as it was recorded.

use std::time::Duration;

use jiff::{RoundMode, Timestamp, TimestampRound, Unit};

/// What the GitOps tool and the platform team do. A recording holds only what came of it.
#[derive(Clone)]
pub enum Act {
    /// The case's manifests on `main` are applied.
    Apply,
    /// What `main` no longer has is deleted.
    Prune,
    Sql(String),
    /// The ProviderConfig that is named after the case is written.
    Configure(Access),
    /// Somebody connects to the database that is named after the case, or leaves.
    Session(bool),
    Namespace(String),
    /// Parts that fail are touched until they no longer do. provider-sql would pause for up to 17 minutes.
    Retry,
}

/// How a ProviderConfig gets into PostgreSQL.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Working,
    WrongPassword,
    ClosedPort,
    NoSecret,
    /// As an account that is named after the case, and has these attributes.
    Account(&'static str),
}

#[async_trait::async_trait(?Send)]
pub trait Cast {
    async fn play(&self, scene: &str, acts: &[Act]);

    /// What PostgreSQL and the API server hold of the case, by their own word.
    async fn cloud(&self) -> Vec<String>;

    async fn finish(&self) {}
}

/// Kubernetes keeps times in whole seconds. So a scene begins on one, and its times keep their
/// order when they are moved to another day.
pub async fn next_whole_second() -> Timestamp {
    let up = TimestampRound::new().smallest(Unit::Second).mode(RoundMode::Ceil);
    let start = Timestamp::now().round(up).unwrap();
    sleep_until(start).await;
    start
}

pub async fn sleep_until(time: Timestamp) {
    let left = Duration::try_from(time.duration_since(Timestamp::now()));
    tokio::time::sleep(left.unwrap_or_default()).await;
}
