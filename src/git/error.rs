//! How work on a clone can fail.

use crate::model::without_folders;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Git failed: {}", without_folders(.0.message()))]
    Git(#[source] git2::Error),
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
    #[error("the clone cannot be written: {}", without_folders(&.0.to_string()))]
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_names_no_folder_of_the_server() {
        let locked =
            git2::Error::from_str("failed to lock file '/data/repo.git/main.lock' for writing");
        let shown = super::Error::from(locked).to_string();
        assert_eq!(shown, "Git failed: failed to lock file 'main.lock' for writing");
    }
}
