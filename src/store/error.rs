//! Why a read or a write has failed.

use crate::model::Problem;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the job's lease has gone to another worker")]
    LeaseLost,
    #[error("the request was saved since it was read")]
    VersionConflict,
    #[error("another request holds the name or the path")]
    NameTaken,
    #[error("another request holds an overlapping address range")]
    RangeTaken,
    #[error("the idempotency key has been used")]
    KeyTaken,
    #[error("the precondition no longer holds")]
    PreconditionFailed,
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

impl Error {
    /// Whether another writer came first, so that it is worth reading again and starting over.
    pub fn is_lost_race(&self) -> bool {
        use Error::*;
        matches!(self, VersionConflict | NameTaken | RangeTaken | KeyTaken | PreconditionFailed)
    }
}
