//! Reviews and our commit status on Gitea.

use async_trait::async_trait;
use itertools::Itertools;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::client::{Branch, Gitea, GiteaPull};
use crate::forge::error::unless_refused;
use crate::forge::rest::Route;
use crate::forge::{Activity, Error, Result, Reviews, StatusPost, reviews};
use crate::model::{BranchRule, CommitStatus, PullNumber, Review, text};

#[derive(Deserialize)]
struct GiteaReview {
    id: u64,
    state: String,
    /// It counts towards the branch's rule.
    official: bool,
    dismissed: bool,
    commit_id: String,
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    /// Below one for an account that was deleted, and for Gitea's own.
    id: i64,
    login: String,
}

impl Gitea {
    async fn active_approvals(&self, number: PullNumber) -> Result<Vec<GiteaReview>> {
        let mut all = Vec::<GiteaReview>::new();
        // This list never names its next page.
        for page in 1.. {
            let query = [("limit", "50"), ("page", &page.to_string())];
            let listed: Vec<_> =
                self.rest.get(self.pulls.at(number).at("reviews").with(&query)).await?;
            if listed.is_empty() {
                break;
            }
            all.extend(listed);
        }
        all.retain(|it| it.state == "APPROVED" && !it.dismissed);
        Ok(all)
    }
}

#[async_trait]
impl Reviews for Gitea {
    async fn rule(&self, base: &str) -> Result<BranchRule> {
        let read = self.rest.get::<Branch>(self.rest.repos().at("branches").at(base)).await;
        Ok(unless_refused(read)?.map_or_else(BranchRule::default, |branch| {
            // A pattern such as `*` is met by any other check, while ours is still missing.
            let is_ours = |pattern: &String| {
                pattern.starts_with("claimdesk/")
                    && WildMatch::new(pattern).matches(CommitStatus::NAME)
            };
            let is_listed = branch.status_check_contexts.iter().flatten().any(is_ours);
            BranchRule {
                reviews: Some(branch.required_approvals),
                requires_status: branch.enable_status_check && is_listed,
            }
        }))
    }

    async fn approvals(&self, number: PullNumber) -> Result<Vec<Review>> {
        let review = |it: GiteaReview| {
            let reviewer = it.user.filter(|_| it.official)?.id.try_into().ok()?;
            Some(Review { reviewer, commit: Some(it.commit_id) })
        };
        Ok(self.active_approvals(number).await?.into_iter().filter_map(review).collect())
    }

    async fn dismiss(&self, number: PullNumber, why: &str) -> Result<bool> {
        let pull = self.pulls.at(number);
        let mut is_done = match self.rest.write(Method::DELETE, pull.at("merge"), None).await {
            Err(Error::Refused { status: 404, .. }) => true,
            cancelled => unless_refused(cancelled)?.is_some(),
        };
        let mut to_ask_again = Vec::new();
        for review in self.active_approvals(number).await? {
            let url = pull.at("reviews").at(review.id).at("dismissals");
            let dismissed = self.rest.write(Method::POST, url, Some(json!({"message": why}))).await;
            if unless_refused(dismissed)?.is_none() {
                is_done = false;
                to_ask_again.extend(review.user.filter(|_| review.official).map(|it| it.login));
            }
        }
        // Only an admin may dismiss. A request for a new review also stops the old one from
        // counting, but any writer can take that back.
        for reviewer in to_ask_again.into_iter().unique() {
            let body = Some(json!({"reviewers": [reviewer]}));
            unless_refused(
                self.rest.write(Method::POST, pull.at("requested_reviewers"), body).await,
            )?;
        }
        Ok(is_done)
    }

    async fn post_status(&self, post: &StatusPost<'_>) -> Result<()> {
        reviews::post_commit_status(&self.rest, post.head, post, ("limit", "status")).await
    }

    async fn open_pulls(&self) -> Result<Vec<Activity>> {
        let list = self.pulls.clone().with(&[("state", "open"), ("limit", "50")]);
        Ok(self.rest.get_all::<GiteaPull>(list).await?.into_iter().map(Activity::from).collect())
    }

    async fn commit_message(&self, commit: &str) -> Result<String> {
        let brief = [("stat", "false"), ("files", "false"), ("verification", "false")];
        let url = self.rest.repos().at("git").at("commits").at(commit).with(&brief);
        Ok(text(&self.rest.get::<Value>(url).await?["commit"]["message"]).to_owned())
    }
}
