//! A repository on some forge, as its owner sees it.

use async_trait::async_trait;

use crate::support::repo::Repo;

/// The name of the one required check.
pub const CHECK: &str = "ci/lint";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Gitea,
    Github,
    Gitlab,
}

/// A rule of the base branch.
#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    Approval,
    Check,
    UpToDate,
    OwnerMerges,
    Queue,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    Running,
    Failed,
    Passed,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum State {
    Open,
    Closed,
    Merged,
}

#[derive(Debug)]
pub struct Pull {
    pub state: State,
    pub head: String,
    pub body: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Comment {
    pub id: u64,
    pub author: String,
    pub body: String,
}

impl Kind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn merge_methods(self) -> &'static [&'static str] {
        match self {
            Self::Gitea => &["merge", "squash", "rebase", "fast_forward"],
            Self::Github => &["merge", "squash", "rebase"],
            Self::Gitlab => &["merge", "squash"],
        }
    }
}

#[async_trait(?Send)]
pub trait Site {
    fn url(&self) -> &str;
    fn repository(&self) -> &str;
    fn service_token(&self) -> &str;
    fn repo(&self) -> Repo;

    /// In any state, oldest first.
    async fn pulls(&self) -> Vec<Pull>;
    async fn comments(&self, number: u64) -> Vec<Comment>;

    /// Replaces the rules of `main`.
    async fn require(&self, rules: &[Rule]);
    async fn approve(&self, number: u64);
    async fn set_draft(&self, number: u64, is_draft: bool);
    async fn report_check(&self, commit: &str, check: Check);
    async fn merge(&self, number: u64, method: &str);
    async fn close(&self, number: u64);
    async fn comment(&self, number: u64, body: &str);
    async fn delete_comment(&self, id: u64);
    async fn send_webhooks(&self, url: &str, secret: &str);

    /// Fails the test for any call that a stand-in had reason to frown on.
    fn audit(&self) {}
}
