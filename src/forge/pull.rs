//! A pull request and its state.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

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

/// A pull request's head or base, as GitHub and Gitea give it.
#[derive(Clone, Deserialize)]
pub struct BranchRef {
    pub sha: String,
    pub r#ref: String,
}
