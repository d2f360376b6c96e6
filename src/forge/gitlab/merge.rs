//! Merging on GitLab, directly or by a merge train.

use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::client::{Gitlab, MergeRequest};
use crate::forge::merge::{self, Checks};
use crate::forge::rest::Route;
use crate::forge::{Error, Result};
use crate::model::{Merge, Pull, PullNumber};

/// A merge request that is read by itself.
#[derive(Deserialize)]
struct MergeRequestDetail {
    #[serde(flatten)]
    summary: MergeRequest,
    title: String,
    detailed_merge_status: String,
    head_pipeline: Option<Pipeline>,
    /// Also true while it is on a train.
    #[serde(default)]
    merge_when_pipeline_succeeds: bool,
}

#[derive(Deserialize)]
struct Pipeline {
    sha: String,
    status: String,
}

#[derive(Deserialize)]
pub(super) struct Note {
    system: bool,
    pub body: String,
    pub author: Value,
    pub created_at: Timestamp,
}

impl Gitlab {
    pub(super) async fn merge_or_enqueue(&self, number: PullNumber, head: &str) -> Result<Merge> {
        let url = self.merge_requests.at(number);
        let detail: MergeRequestDetail = self.rest.get(url.clone()).await?;
        if let Some(answer) = merge::moved_on(&Pull::from(detail.summary.clone()).state, head) {
            return Ok(answer);
        }
        let project: Value = self.rest.get(self.project.clone()).await?;
        // The first setting stays on, with no effect, when the second is turned off.
        let has_trains =
            project["merge_trains_enabled"] == true && project["merge_pipelines_enabled"] == true;
        if has_trains && self.is_on_train(number).await? {
            return Ok(Merge::Queued);
        }
        if has_trains
            && detail.detailed_merge_status != "conflict"
            && let Some(answer) = self.removed_from_train(number).await?
        {
            return Ok(answer);
        }
        if let Some(answer) = self.obstacle(&detail).await? {
            return Ok(answer);
        }

        let mut body = json!({"sha": head, "squash": self.squash});
        let (asked, success) = if has_trains {
            (self.rest.write(Method::POST, self.car(number), Some(body)).await, Merge::Queued)
        } else {
            // Without messages of ours, a project's template could copy users' text into a commit.
            body["merge_commit_message"] = format!("Merge !{number}: {}", detail.title).into();
            body["squash_commit_message"] = format!("{} (!{number})", detail.title).into();
            body["should_remove_source_branch"] = true.into();
            (self.rest.write(Method::PUT, url.at("merge"), Some(body)).await, Merge::Done)
        };
        match asked {
            // The token has just been good for reading, so 401 is about rights too.
            Err(Error::Refused { status: 401 | 403, .. }) => {
                Ok(Merge::Refused(merge::NO_RIGHT.to_owned()))
            }
            // Something has changed since we looked, and the next look says what.
            Err(Error::Refused { status: 400 | 405 | 406 | 409 | 422, message }) => {
                Ok(Merge::Busy(message))
            }
            asked => asked.map(|_| success),
        }
    }

    /// Also leaves a train, which closing does too, but later. Says whether GitLab let us.
    pub(super) async fn cancel_auto_merge(&self, number: PullNumber) -> Result<bool> {
        let url = self.merge_requests.at(number);
        let detail: MergeRequestDetail = self.rest.get(url.clone()).await?;
        if !detail.merge_when_pipeline_succeeds || detail.summary.state != "opened" {
            return Ok(true);
        }
        let cancel = url.at("cancel_merge_when_pipeline_succeeds");
        match self.rest.write(Method::POST, cancel, None).await {
            Err(Error::Refused { status: 400..500, .. }) => Ok(false),
            left => left.map(|_| true),
        }
    }

    async fn obstacle(&self, detail: &MergeRequestDetail) -> Result<Option<Merge>> {
        let refused = |why: &str| Merge::Refused(why.to_owned());
        Ok(Some(match detail.detailed_merge_status.as_str() {
            "mergeable" => return Ok(None),
            "need_rebase" => Merge::Behind,
            "conflict" => Merge::Busy(merge::CONFLICT.to_owned()),
            "preparing" | "unchecked" | "checking" | "approvals_syncing" | "commits_status"
            | "not_open" => Merge::Busy(merge::UNDECIDED.to_owned()),
            "ci_still_running" | "ci_must_pass" => {
                self.pipeline(detail.head_pipeline.as_ref()).await?
            }
            "status_checks_must_pass"
            | "external_status_checks"
            | "security_policy_pipeline_check" => Checks::default().waiting(),
            "not_approved" => refused(merge::LACKS_APPROVALS),
            "requested_changes" => refused(merge::CHANGES_REQUESTED),
            "draft_status" => refused(merge::DRAFT),
            "discussions_not_resolved" => refused("it has threads that are not resolved"),
            other => Merge::Refused(format!("GitLab gives its status as {other}")),
        }))
    }

    async fn pipeline(&self, pipeline: Option<&Pipeline>) -> Result<Merge> {
        #[derive(Deserialize)]
        struct Job {
            name: String,
            status: String,
            #[serde(default)]
            allow_failure: bool,
        }

        let mut checks = Checks::default();
        let Some(pipeline) = pipeline else { return Ok(checks.waiting()) };
        let url = self.project.at("repository").at("commits").at(&pipeline.sha).at("statuses");
        let jobs: Vec<Job> = self.rest.get(url.with(&[("per_page", "100")])).await?;
        for job in jobs.into_iter().filter(|it| !it.allow_failure) {
            match job.status.as_str() {
                "success" | "skipped" => {}
                "failed" | "canceled" => checks.failed.push(job.name),
                _ => checks.unfinished.push(job.name),
            }
        }
        Ok(match pipeline.status.as_str() {
            "failed" | "canceled" | "skipped" => checks.failure(),
            "manual" => Merge::Refused("its pipeline waits for somebody to start a job".to_owned()),
            _ => checks.waiting(),
        })
    }

    fn car(&self, number: PullNumber) -> Url {
        self.project.at("merge_trains").at("merge_requests").at(number)
    }

    async fn is_on_train(&self, number: PullNumber) -> Result<bool> {
        match self.rest.read(self.car(number)).await {
            Err(Error::Refused { status: 404, .. }) => Ok(false),
            found => found.map(|_| true),
        }
    }

    /// The latest, newest first. Users cannot write these.
    pub(super) async fn system_notes(&self, number: PullNumber) -> Result<Vec<Note>> {
        let newest_first = [("order_by", "created_at"), ("sort", "desc"), ("per_page", "100")];
        let url = self.merge_requests.at(number).at("notes").with(&newest_first);
        let notes: Vec<Note> = self.rest.get(url).await?;
        Ok(notes.into_iter().filter(|it| it.system).collect())
    }

    /// Only the system's notes tell that it was on a train since its last push.
    async fn removed_from_train(&self, number: PullNumber) -> Result<Option<Merge>> {
        for Note { body, .. } in &self.system_notes(number).await? {
            let first_line = body.lines().next().unwrap_or_default();
            let is_push = first_line.starts_with("added ") && first_line.contains(" commit");
            if is_push || body.contains("source branch was updated") {
                break;
            }
            if let Some(rest) = body.strip_prefix("removed this merge request from the merge train")
            {
                let reason =
                    rest.strip_prefix(" because ").and_then(|it| it.split(". [Learn").next());
                return Ok(Some(merge::removed_from_queue(reason)));
            }
        }
        Ok(None)
    }
}
