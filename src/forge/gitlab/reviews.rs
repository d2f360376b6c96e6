//! Approvals and their rules on GitLab.

use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatch;

use super::client::{Gitlab, MergeRequest};
use crate::forge::error::unless_refused;
use crate::forge::rest::Route;
use crate::forge::{Activity, Error, Result, Reviews, StatusPost};
use crate::model::{BranchRule, CommitStatus, PullNumber, Review, items, text};

/// A push to a merge request.
#[derive(Deserialize)]
struct Version {
    head_commit_sha: String,
    created_at: Timestamp,
}

fn is_named(protection: &Value, base: &str) -> bool {
    WildMatch::new(text(&protection["name"])).matches(base)
}

/// For an approval rule or a status check, which without branches holds for all.
fn applies(rule: &Value, base: &str) -> bool {
    let mut branches = items(&rule["protected_branches"]).peekable();
    branches.peek().is_none() || branches.any(|it| is_named(it, base))
}

impl Gitlab {
    /// None for what we may not read. An edition that lacks the route has no such rules.
    async fn rules(&self, route: &str) -> Result<Option<Vec<Value>>> {
        match self.rest.get_all(self.project.at(route).with(&[("per_page", "100")])).await {
            Err(Error::Refused { status: 404, .. }) => Ok(Some(Vec::new())),
            read => unless_refused(read),
        }
    }

    async fn required_reviews(&self, base: &str) -> Result<Option<u32>> {
        let (Some(rules), Some(protections)) =
            (self.rules("approval_rules").await?, self.rules("protected_branches").await?)
        else {
            return Ok(None);
        };
        let counts = rules.iter().filter(|it| applies(it, base));
        let counts = counts.filter_map(|it| it["approvals_required"].as_u64()?.try_into().ok());
        let wants_owner =
            |it: &Value| is_named(it, base) && it["code_owner_approval_required"] == true;
        let owner = protections.iter().any(wants_owner).then_some(1);
        // Each rule has approvers of its own, so the weakest is the one to protect.
        Ok(Some(counts.chain(owner).filter(|&it| it > 0).min().unwrap_or_default()))
    }

    async fn approvers(&self, number: PullNumber) -> Result<Vec<u64>> {
        let state: Value = self.rest.get(self.merge_requests.at(number).at("approvals")).await?;
        Ok(items(&state["approved_by"]).filter_map(|it| it["user"]["id"].as_u64()).collect())
    }
}

#[async_trait]
impl Reviews for Gitlab {
    /// "Pipelines must succeed" does not require our status, since a new pipeline passes without it.
    async fn rule(&self, base: &str) -> Result<BranchRule> {
        let project: Value = self.rest.get(self.project.clone()).await?;
        let checks = match project["only_allow_merge_if_all_status_checks_passed"] == true {
            true => self.rules("external_status_checks").await?.unwrap_or_default(),
            false => Vec::new(),
        };
        let is_ours = |check: &Value| check["name"] == CommitStatus::NAME && applies(check, base);
        let reviews = self.required_reviews(base).await?;
        Ok(BranchRule { reviews, requires_status: checks.iter().any(is_ours) })
    }

    /// An approval names no commit. The time of its note tells which one it was given to.
    async fn approvals(&self, number: PullNumber) -> Result<Vec<Review>> {
        let approvers = self.approvers(number).await?;
        if approvers.is_empty() {
            return Ok(Vec::new());
        }
        let notes = self.system_notes(number).await?;
        let versions: Vec<Version> =
            self.rest.get(self.merge_requests.at(number).at("versions")).await?;
        let commit_of = |reviewer| {
            let mut theirs = notes.iter().filter(|it| it.author["id"] == reviewer);
            let at = theirs.find(|it| it.body == "approved this merge request")?.created_at;
            let earlier = versions.iter().filter(|it| it.created_at < at);
            Some(earlier.max_by_key(|it| it.created_at)?.head_commit_sha.clone())
        };
        Ok(approvers.into_iter().map(|it| Review { reviewer: it, commit: commit_of(it) }).collect())
    }

    /// Only the bot of a project or group access token may reset approvals.
    async fn dismiss(&self, number: PullNumber, _why: &str) -> Result<bool> {
        let has_left = self.cancel_auto_merge(number).await?;
        if self.approvers(number).await?.is_empty() {
            return Ok(has_left);
        }
        let url = self.merge_requests.at(number).at("reset_approvals");
        Ok(unless_refused(self.rest.write(Method::PUT, url, None).await)?.is_some() && has_left)
    }

    async fn post_status(&self, post: &StatusPost<'_>) -> Result<()> {
        let project: Value = self.rest.get(self.project.clone()).await?;
        if project["only_allow_merge_if_all_status_checks_passed"] == true {
            self.answer_status_check(post).await?;
        }
        self.add_to_pipeline(post, project["only_allow_merge_if_pipeline_succeeds"] == true).await
    }

    async fn open_pulls(&self) -> Result<Vec<Activity>> {
        let list = self.merge_requests.clone().with(&[("state", "opened"), ("per_page", "100")]);
        Ok(self.rest.get_all::<MergeRequest>(list).await?.into_iter().map(Activity::from).collect())
    }

    async fn commit_message(&self, commit: &str) -> Result<String> {
        let url = self.project.at("repository").at("commits").at(commit);
        Ok(text(&self.rest.get::<Value>(url).await?["message"]).to_owned())
    }
}
