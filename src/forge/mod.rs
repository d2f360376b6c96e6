//! Pull requests, in words that fit every host.

mod builtin;
mod gitea;

use async_trait::async_trait;
use serde::Deserialize;

pub use builtin::Builtin;
pub use gitea::Gitea;

#[async_trait]
pub trait Forge: Send + Sync {
    /// The pull request from `branch`, in whatever state. Branch names are never reused.
    async fn find(&self, base: &str, branch: &str) -> Result<Option<Pull>>;

    async fn open(&self, new: &NewPull) -> Result<Pull>;

    async fn get(&self, number: u64) -> Result<Pull>;

    /// Merges, if the head is still `head` and the forge's own rules allow it.
    async fn merge(&self, number: u64, head: &str) -> Result<Merge>;

    /// Closes it, unless it has been merged, and gives its state after that.
    async fn close(&self, number: u64) -> Result<Pull>;
}

#[derive(Clone)]
pub struct NewPull {
    pub base: String,
    pub branch: String,
    pub title: String,
    pub body: String,
    /// Where the request can be read, for a forge with no pages of its own.
    pub request_url: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pull {
    pub number: u64,
    pub url: String,
    pub state: PullState,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PullState {
    Open { head: String, base: String },
    Merged { commit: Option<String> },
    Closed,
}

/// A pull request that cannot merge yet is an answer, not an error.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Merge {
    Done,
    /// It is in the forge's merge queue, which merges it or throws it out.
    Queued,
    /// The forge merges only a head that is on top of the base branch.
    Behind,
    /// Worth asking again in a moment.
    Busy(String),
    /// Required checks are still running.
    Checking(String),
    /// Something has to change first, such as a missing approval.
    Refused(String),
}

#[derive(Debug, Clone, Copy, Default, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MergeMethod {
    #[default]
    Merge,
    Squash,
    Rebase,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the forge did not answer")]
    Unreachable(#[from] reqwest::Error),
    #[error("the forge answered {status}: {message}")]
    Refused { status: u16, message: String },
    #[error("the built-in forge failed: {0:#}")]
    Builtin(anyhow::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
