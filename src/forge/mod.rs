//! Pull requests, in words that fit every host.

mod address;
mod builtin;
mod comments;
mod common;
mod gitea;
mod github;
mod gitlab;
mod hosted;
mod rest;
mod reviews;
mod rights;
mod webhook;

use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};

pub use address::Address;
pub use builtin::Builtin;
pub use hosted::Hosted;
pub use rest::{App, Credentials, Network};
pub use reviews::{MergeGroup, Reviews, StatusPost};
pub use webhook::{Signal, Unsigned};

use crate::model::Check;

#[async_trait]
pub trait Forge: Send + Sync {
    /// The value of `forge` in the configuration.
    fn kind(&self) -> &'static str;

    /// The pull request from `branch`, in whatever state. Branch names are never reused.
    async fn find(&self, base: &str, branch: &str) -> Result<Option<Pull>>;

    /// Gives the existing pull request if the branch has one.
    async fn open(&self, new: &NewPull) -> Result<Pull>;

    async fn get(&self, number: u64) -> Result<Pull>;

    async fn describe(&self, number: u64, title: &str, body: &str) -> Result<()>;

    /// Sets our one comment and gives its id, which is `known` the next time.
    async fn comment(&self, number: u64, known: Option<u64>, body: &str) -> Result<u64>;

    /// Merges, if the head is still `head` and the forge's own rules allow it. It can be repeated.
    async fn merge(&self, number: u64, head: &str) -> Result<Merge>;

    /// Takes it out of the merge queue, whoever put it there.
    async fn withdraw(&self, _number: u64) -> Result<()> {
        Ok(())
    }

    /// Closes it, unless it has been merged, and gives its state after that.
    async fn close(&self, number: u64) -> Result<Pull>;

    /// The pull requests, in any state, that last changed at or after `since` by the forge's clock.
    /// A check that ends, or a base branch that moves, does not count as a change.
    async fn changed_since(&self, since: Timestamp) -> Result<Vec<Activity>>;

    /// Whether our account may do all this for these base branches. It leaves nothing behind.
    async fn examine(&self, _bases: &[String]) -> Vec<Check> {
        Vec::new()
    }

    /// None for a forge that has no reviews.
    fn reviews(&self) -> Option<&dyn Reviews> {
        None
    }

    /// What a webhook says is worth a look. Another repository's gives an empty signal.
    fn read_webhook(&self, headers: &HeaderMap, body: &[u8]) -> Result<Signal, Unsigned>;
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
pub struct Activity {
    pub pull: Pull,
    pub at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Builtin,
    Gitea,
    Github,
    Gitlab,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MergeMethod {
    #[default]
    Merge,
    Squash,
    Rebase,
    FastForward,
}

impl Kind {
    pub fn merge_methods(self) -> &'static [MergeMethod] {
        use MergeMethod::*;
        match self {
            // It tells that a pull request is merged by finding its head in the base branch.
            Self::Builtin => &[Merge],
            Self::Gitea => &[Merge, Squash, Rebase, FastForward],
            Self::Github => &[Merge, Squash, Rebase],
            Self::Gitlab => &[Merge, Squash],
        }
    }
}

/// Users see these words, so they hold no address and no token.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the forge did not answer: {0}")]
    Unreachable(&'static str),
    #[error("the forge's answer cannot be read; check forge and api_url")]
    Unreadable,
    #[error("the forge answered {status}: {message}")]
    Refused { status: u16, message: String },
    #[error("the forge refused a query: {0}")]
    Query(String),
    #[error("the GitHub App cannot sign in: {0}")]
    App(&'static str),
    #[error("the forge's rate limit is reached")]
    Limited { retry_after: Duration },
    #[error("the built-in forge failed: {0:#}")]
    Builtin(anyhow::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
