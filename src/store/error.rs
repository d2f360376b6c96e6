//! Why a read or a write has failed.

use super::full_disk;
use crate::model::Problem;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the job's lease has gone to another worker")]
    LeaseLost,
    #[error("the request was saved since it was read")]
    VersionConflict,
    #[error("another request holds the name, the path or a unique value")]
    NameTaken,
    #[error("another request holds an overlapping address range")]
    RangeTaken,
    #[error("the idempotency key has been used")]
    KeyTaken,
    #[error("the precondition no longer holds")]
    PreconditionFailed,
    #[error("the database failed")]
    Database(#[source] sqlx::Error),
    #[error("the database's disk is full")]
    DiskFull(#[source] sqlx::Error),
    #[error("the database could not be migrated")]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error("a stored value cannot be read: {0}")]
    Unreadable(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        if full_disk::note_error(&error) { Self::DiskFull(error) } else { Self::Database(error) }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let why = match error {
            Error::DiskFull(_) => error.to_string(),
            _ => "the database did not answer".to_owned(),
        };
        tracing::error!("{:#}", anyhow::Error::new(error));
        Self::unavailable(why)
    }
}

impl Error {
    /// Whether another writer came first, so that it is worth reading again and starting over.
    pub fn is_lost_race(&self) -> bool {
        use Error::*;
        matches!(self, VersionConflict | NameTaken | RangeTaken | KeyTaken | PreconditionFailed)
    }
}
