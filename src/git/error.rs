//! How work on a clone can fail.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Git failed: {}", .0.message())]
    Git(git2::Error),
    #[error("the Git server refused our credentials")]
    Credentials,
    #[error("the repository has no branch {0}; push a first commit to it")]
    NoSuchBranch(String),
    #[error("the Git server refused the push: {0}")]
    PushRefused(String),
    #[error("somebody else has pushed to the branch {0}")]
    ForeignCommit(String),
    /// What another caller's fetch has just met.
    #[error("{0}")]
    Shared(String),
    #[error("the clone cannot be written: {0}")]
    Disk(#[from] std::io::Error),
    #[error("a Git task ended early: {0}")]
    Task(#[from] tokio::task::JoinError),
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        match error.code() {
            git2::ErrorCode::Auth => Self::Credentials,
            _ => Self::Git(error),
        }
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
