//! Our status on GitLab: a job in the pipeline, and the answer to an external status check.

use reqwest::Method;
use serde_json::{Value, json};

use super::client::Gitlab;
use crate::forge::rest::Route;
use crate::forge::{Result, StatusPost};
use crate::model::{CommitStatus, items, text};

impl Gitlab {
    /// A check that stays pending fails by itself after two minutes, so the two are one here.
    pub(super) async fn answer_status_check(&self, post: &StatusPost<'_>) -> Result<()> {
        let url = self.merge_requests.at(post.number);
        let checks: Value = self.rest.get(url.at("status_checks")).await?;
        let passes = post.status == CommitStatus::Success;
        let is_outdated =
            |it: &&Value| it["name"] == CommitStatus::NAME && (it["status"] == "passed") != passes;
        let Some(check) = items(&checks).find(is_outdated) else { return Ok(()) };
        let status = if passes { "passed" } else { "failed" };
        let body =
            json!({"sha": post.head, "external_status_check_id": check["id"], "status": status});
        self.rest.write(Method::POST, url.at("status_check_responses"), Some(body)).await.map(drop)
    }

    /// Where the head has no pipeline, GitLab makes one of our status alone. If pipelines must
    /// succeed, that would stand in for checks that have not run, so then nothing is posted.
    pub(super) async fn add_to_pipeline(
        &self,
        post: &StatusPost<'_>,
        must_succeed: bool,
    ) -> Result<()> {
        let merge_request: Value = self.rest.get(self.merge_requests.at(post.number)).await?;
        let pipeline = &merge_request["head_pipeline"];
        let (commit, pipeline) = match text(&pipeline["ref"]) {
            // A train has a pipeline of its own, and takes only what has passed.
            train if train.starts_with("refs/") && train.ends_with("/train") => return Ok(()),
            // A pipeline for merged results runs on a trial merge.
            trial if trial.starts_with("refs/") && trial.ends_with("/merge") => {
                (text(&pipeline["sha"]), pipeline["id"].as_u64())
            }
            _ if pipeline["sha"] == post.head => (post.head, pipeline["id"].as_u64()),
            _ if must_succeed => return Ok(()),
            _ => (post.head, None),
        };
        let state = match post.status {
            CommitStatus::Pending => "pending",
            CommitStatus::Success => "success",
            CommitStatus::Failure => "failed",
        };
        let list = self.project.at("repository").at("commits").at(commit).at("statuses");
        let shown: Value = self.rest.get(list.with(&[("name", CommitStatus::NAME)])).await?;
        // An older GitLab does not say which pipeline a status is in.
        let is_there = |it: &&Value| {
            let pipelines = pipeline.zip(it["pipeline_id"].as_u64());
            it["name"] == CommitStatus::NAME && pipelines.is_none_or(|(one, other)| one == other)
        };
        if items(&shown).filter(is_there).any(|it| it["status"] == state) {
            return Ok(());
        }
        let mut body = json!({
            "name": CommitStatus::NAME,
            "state": state,
            "description": post.description,
            "target_url": post.url,
        });
        if let Some(id) = pipeline {
            body["pipeline_id"] = id.into();
        }
        let url = self.project.at("statuses").at(commit);
        self.rest.write(Method::POST, url, Some(body)).await.map(drop)
    }
}
