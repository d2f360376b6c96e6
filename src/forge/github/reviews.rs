//! Reviews and our commit status on GitHub.

use async_trait::async_trait;
use serde_json::Value;

use super::client::{Github, GithubPull};
use super::graphql;
use super::rules::rule_of;
use crate::forge::error::unless_refused;
use crate::forge::rest::Route;
use crate::forge::webhook::queued_pull;
use crate::forge::{Activity, MergeGroup, Result, Reviews, StatusPost, reviews};
use crate::model::{BranchRule, PullNumber, Review, items, text};

fn approvals(pull: &Value) -> impl Iterator<Item = &Value> {
    items(&pull["latestOpinionatedReviews"]["nodes"]).filter(|it| it["state"] == "APPROVED")
}

#[async_trait]
impl Reviews for Github {
    async fn rule(&self, base: &str) -> Result<BranchRule> {
        let read = self.rest.read_cached(self.rest.repos().at("branches").at(base)).await;
        let Some(branch) = unless_refused(read)? else { return Ok(BranchRule::default()) };
        let branch: Value = branch.json()?;
        if branch["protected"] == false {
            return Ok(BranchRule::NONE);
        }
        let rules = unless_refused(graphql::rules(&self.rest, base).await)?.unwrap_or_default();
        Ok(rule_of(&rules, branch["protection"]["enabled"] != false))
    }

    async fn approvals(&self, number: PullNumber) -> Result<Vec<Review>> {
        // An app has no `databaseId` here. The requester could have made it approve.
        let review = |it: &Value| {
            let commit = it["commit"]["oid"].as_str().map(str::to_owned);
            Some(Review { reviewer: it["author"]["databaseId"].as_u64()?, commit })
        };
        Ok(approvals(&graphql::reviews(&self.rest, number).await?).filter_map(review).collect())
    }

    async fn dismiss(&self, number: PullNumber, why: &str) -> Result<bool> {
        let pull = graphql::reviews(&self.rest, number).await?;
        let mut is_done = pull["autoMergeRequest"].is_null()
            || graphql::disable_auto_merge(&self.rest, text(&pull["id"])).await?.is_ok();
        for review in approvals(&pull).collect::<Vec<_>>() {
            is_done &= graphql::dismiss(&self.rest, text(&review["id"]), why).await?.is_ok();
        }
        Ok(is_done)
    }

    async fn post_status(&self, post: &StatusPost<'_>) -> Result<()> {
        let groups = self.merge_groups().await?.into_iter().filter(|it| it.number == post.number);
        for commit in std::iter::once(post.head.to_owned()).chain(groups.map(|it| it.commit)) {
            reviews::post_commit_status(&self.rest, &commit, post, ("per_page", "state")).await?;
        }
        Ok(())
    }

    async fn open_pulls(&self) -> Result<Vec<Activity>> {
        let list = self.pulls.clone().with(&[("state", "open"), ("per_page", "100")]);
        Ok(self.rest.get_all::<GithubPull>(list).await?.into_iter().map(Activity::from).collect())
    }

    async fn commit_message(&self, commit: &str) -> Result<String> {
        let url = self.rest.repos().at("git").at("commits").at(commit);
        Ok(text(&self.rest.get::<Value>(url).await?["message"]).to_owned())
    }

    async fn merge_groups(&self) -> Result<Vec<MergeGroup>> {
        let url =
            self.rest.repos().at("git").at("matching-refs").at("heads").at("gh-readonly-queue");
        let branches: Value = self.rest.read_cached(url).await?.json()?;
        let group = |it: &Value| {
            let commit = it["object"]["sha"].as_str()?.to_owned();
            Some(MergeGroup { number: queued_pull(&it["ref"])?, commit })
        };
        Ok(items(&branches).filter_map(group).collect())
    }
}
