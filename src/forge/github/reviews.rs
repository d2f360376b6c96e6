//! Reviews and our commit status on GitHub.

use async_trait::async_trait;
use serde_json::Value;

use super::client::{Github, GithubPull};
use super::graphql;
use crate::forge::error::unless_refused;
use crate::forge::rest::Route;
use crate::forge::webhook::queued_pull;
use crate::forge::{Activity, MergeGroup, Result, Reviews, StatusPost, reviews};
use crate::model::{BranchRule, CommitStatus, Review, items, text};

fn approvals(pull: &Value) -> impl Iterator<Item = &Value> {
    items(&pull["latestOpinionatedReviews"]["nodes"]).filter(|it| it["state"] == "APPROVED")
}

/// From the answer to `rule.graphql`. `is_protected` is about the rule that is older than rulesets.
fn rule_of(branch: &Value, is_protected: bool) -> BranchRule {
    let protections = [&branch["branchProtectionRule"], &branch["refUpdateRule"]];
    let rulesets = items(&branch["rules"]["nodes"]).map(|it| &it["parameters"]);
    let rules: Vec<_> = protections.into_iter().chain(rulesets).collect();

    let count = |rule: &&Value| rule["requiredApprovingReviewCount"].as_u64().unwrap_or_default();
    let wants_owner = |rule: &&Value| {
        rule["requiresCodeOwnerReviews"] == true || rule["requireCodeOwnerReview"] == true
    };
    // Whatever the count, one person can be the code owner who has to approve.
    let reviews =
        if rules.iter().any(wants_owner) { Some(1) } else { rules.iter().map(count).max() };
    let is_hidden =
        branch["rules"].is_null() || (is_protected && protections.iter().all(|it| it.is_null()));
    let mut contexts = rules.iter().flat_map(|rule| {
        let listed = items(&rule["requiredStatusChecks"]).map(|it| &it["context"]);
        items(&rule["requiredStatusCheckContexts"]).chain(listed)
    });
    BranchRule {
        reviews: reviews.filter(|_| !is_hidden).and_then(|it| it.try_into().ok()),
        requires_status: contexts.any(|it| it == CommitStatus::NAME),
    }
}

#[async_trait]
impl Reviews for Github {
    async fn rule(&self, base: &str) -> Result<BranchRule> {
        let read = self.rest.read_again(self.rest.repos().at("branches").at(base)).await;
        let Some(branch) = unless_refused(read)? else { return Ok(BranchRule::default()) };
        let branch: Value = branch.json()?;
        if branch["protected"] == false {
            return Ok(BranchRule::NONE);
        }
        let rules = unless_refused(graphql::rules(&self.rest, base).await)?.unwrap_or_default();
        Ok(rule_of(&rules, branch["protection"]["enabled"] != false))
    }

    async fn approvals(&self, number: u64) -> Result<Vec<Review>> {
        // An app has no `databaseId` here. The requester could have made it approve.
        let review = |it: &Value| {
            let commit = it["commit"]["oid"].as_str().map(str::to_owned);
            Some(Review { reviewer: it["author"]["databaseId"].as_u64()?, commit })
        };
        Ok(approvals(&graphql::reviews(&self.rest, number).await?).filter_map(review).collect())
    }

    async fn dismiss(&self, number: u64, why: &str) -> Result<bool> {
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
        let branches: Value = self.rest.read_again(url).await?.json()?;
        let group = |it: &Value| {
            let commit = it["object"]["sha"].as_str()?.to_owned();
            Some(MergeGroup { number: queued_pull(&it["ref"])?, commit })
        };
        Ok(items(&branches).filter_map(group).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn protections_and_rulesets_are_read_together_and_what_is_hidden_is_unknown() {
        let ruleset =
            |parameters| json!({"nodes": [{"parameters": parameters}, {"parameters": null}]});
        let none = || json!({"nodes": []});
        let ours = CommitStatus::NAME;
        for (branch, is_protected, reviews, requires_status) in [
            (json!({"rules": none()}), false, Some(0), false),
            (json!({"rules": none()}), true, None, false),
            (json!({"refUpdateRule": {"requiredApprovingReviewCount": 2}}), true, None, false),
            (Value::Null, false, None, false),
            (
                json!({"rules": ruleset(json!({"requiredApprovingReviewCount": 1}))}),
                false,
                Some(1),
                false,
            ),
            (
                json!({"rules": ruleset(json!({"requiredApprovingReviewCount": 2, "requireCodeOwnerReview": true}))}),
                false,
                Some(1),
                false,
            ),
            (
                json!({"rules": ruleset(json!({"requiredStatusChecks": [{"context": ours}]})), "refUpdateRule": {"requiredApprovingReviewCount": 2}}),
                true,
                Some(2),
                true,
            ),
            // An administrator is shown only what binds them, and the whole rule beside it.
            (
                json!({"rules": none(), "refUpdateRule": {}, "branchProtectionRule": {"requiredApprovingReviewCount": 1, "requiredStatusCheckContexts": ["lint"]}}),
                true,
                Some(1),
                false,
            ),
        ] {
            assert_eq!(
                rule_of(&branch, is_protected),
                BranchRule { reviews, requires_status },
                "{branch}"
            );
        }
    }
}
