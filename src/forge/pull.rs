//! What a forge is told of a pull request, and what it tells.

use jiff::Timestamp;
use serde::Deserialize;

use crate::model::Pull;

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
pub struct Activity {
    pub pull: Pull,
    pub at: Timestamp,
}

/// A pull request's head or base, as GitHub and Gitea give it.
#[derive(Clone, Deserialize)]
pub struct BranchRef {
    pub sha: String,
    pub r#ref: String,
}
