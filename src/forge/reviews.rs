//! Reviews and our commit status, in words that fit every hosted forge.

use async_trait::async_trait;
use reqwest::Method;
use serde_json::{Value, json};

use super::rest::{Rest, Route};
use super::{Activity, Result};
use crate::model::{BranchRule, CommitStatus, PullNumber, Review, items};

#[async_trait]
pub trait Reviews: Send + Sync {
    /// What the forge refuses to tell is unknown, and no error.
    async fn rule(&self, base: &str) -> Result<BranchRule>;

    async fn approvals(&self, number: PullNumber) -> Result<Vec<Review>>;

    /// Turns auto-merge off, whoever turned it on, and dismisses every approval. Says whether our
    /// account had the right to.
    async fn dismiss(&self, number: PullNumber, why: &str) -> Result<bool>;

    /// Writes only where the forge shows something else.
    async fn post_status(&self, post: &StatusPost<'_>) -> Result<()>;

    /// Whoever opened them.
    async fn open_pulls(&self) -> Result<Vec<Activity>>;

    async fn commit_message(&self, commit: &str) -> Result<String>;

    /// The commits that a merge queue has made, and which need our status too.
    async fn merge_groups(&self) -> Result<Vec<MergeGroup>> {
        Ok(Vec::new())
    }
}

pub struct StatusPost<'a> {
    pub number: PullNumber,
    pub head: &'a str,
    pub status: CommitStatus,
    pub description: &'a str,
    /// Where a click on it leads.
    pub url: &'a str,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MergeGroup {
    pub number: PullNumber,
    pub commit: String,
}

/// As GitHub and Gitea have it. They differ in the field that shows a status's state.
pub(super) async fn post_commit_status(
    rest: &Rest,
    commit: &str,
    post: &StatusPost<'_>,
    (page_size, state_field): (&str, &str),
) -> Result<()> {
    let state = match post.status {
        CommitStatus::Pending => "pending",
        CommitStatus::Success => "success",
        CommitStatus::Failure => "failure",
    };
    let list = rest.repos().at("commits").at(commit).at("status").with(&[(page_size, "100")]);
    let shown: Value = rest.read_cached(list).await?.json()?;
    let is_posted = |it: &Value| it["context"] == CommitStatus::NAME && it[state_field] == state;
    if items(&shown["statuses"]).any(is_posted) {
        return Ok(());
    }
    let body = json!({
        "context": CommitStatus::NAME,
        "state": state,
        "description": post.description,
        "target_url": post.url,
    });
    rest.write(Method::POST, rest.repos().at("statuses").at(commit), Some(body)).await.map(drop)
}
