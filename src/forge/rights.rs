//! What our account may do on a hosted forge, found out without making anything there.

use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

use super::rest::{Rest, Route};
use super::{Error, Kind, MergeMethod, Result};
use crate::model::{Check, CommitStatus};

const WRITE_ACCESS: &str = "give the account write access to the repository";
const GITLAB_DEVELOPER: u64 = 30;

pub struct Rights<'a> {
    pub kind: Kind,
    pub rest: &'a Rest,
    pub repository: Url,
    pub pulls: &'a Url,
    pub merge_method: MergeMethod,
}

impl Rights<'_> {
    pub async fn examine(&self, bases: &[String]) -> Vec<Check> {
        let settings = match self.rest.get::<Value>(self.repository.clone()).await {
            Ok(settings) => settings,
            Err(error) => {
                let remedy = format!("check forge and api_url; {}", self.scopes());
                return vec![Check::fault(format!("cannot use the API: {error}"), remedy)];
            }
        };
        let mut checks = self.obstacles(&settings);
        if checks.is_empty() {
            checks.push(self.judge("open pull requests", self.post_nothing(self.pulls).await));
        }
        // Only Gitea has scopes of their own for these.
        if self.kind == Kind::Gitea {
            let comments = self.repository.at("issues").at(0).at("comments");
            checks.push(self.judge("comment", self.post_nothing(&comments).await));
            let account = self.rest.account("login").await.map(drop);
            checks.push(self.judge("read its own account", account));
        }
        let statuses = self.repository.at("statuses").at("0".repeat(40));
        // Gitea has no proper answer for a commit that is missing, and no scope of its own for this.
        if self.kind == Kind::Github {
            checks.push(match self.post_nothing(&statuses).await {
                Ok(()) => Check::ok("may post commit statuses"),
                Err(error) => Check::warning(
                    format!("cannot post {}: {error}", CommitStatus::NAME),
                    "give the App or token write on Commit statuses",
                ),
            });
        }
        if self.kind == Kind::Gitea && settings["permissions"]["admin"] == false {
            checks.push(Check::ok(
                "may not dismiss approvals, so an amendment asks their reviewers again; an admin of the repository may",
            ));
        }
        for base in bases {
            checks.extend(self.protection(base).await);
        }
        checks
    }

    /// A forge checks the right first, and then refuses a body that lacks every field.
    async fn post_nothing(&self, url: &Url) -> Result<()> {
        match self.rest.write(Method::POST, url.clone(), Some(json!({}))).await {
            Err(Error::Refused { status: 400 | 422, .. }) => Ok(()),
            Err(error) => Err(error),
            Ok(_) => Err(Error::Unreadable),
        }
    }

    fn judge(&self, action: &str, outcome: Result<()>) -> Check {
        match outcome {
            Ok(()) => Check::ok(format!("may {action}")),
            Err(error) => Check::fault(format!("cannot {action}: {error}"), self.scopes()),
        }
    }

    fn scopes(&self) -> &'static str {
        match self.kind {
            Kind::Github => "the App or token needs write on Contents and Pull requests, or repo",
            Kind::Gitlab => "the token needs the scope api",
            _ => "the token needs the scopes write:repository, write:issue and read:user",
        }
    }

    /// A field that the forge leaves out is no obstacle.
    fn obstacles(&self, settings: &Value) -> Vec<Check> {
        let permissions = &settings["permissions"];
        let only_reads = match self.kind {
            // Gitea lets a reader begin a push, and refuses it later.
            Kind::Gitea => permissions["push"] == false,
            Kind::Gitlab => ["project_access", "group_access"]
                .iter()
                .filter_map(|it| permissions[it]["access_level"].as_u64())
                .max()
                .is_some_and(|level| level < GITLAB_DEVELOPER),
            // GitHub says false of an App, whatever it may do. The push has told already.
            _ => false,
        };
        let has_no_pulls = settings["has_pull_requests"] == false
            || settings["merge_requests_access_level"] == "disabled";
        let allows_method = match (self.kind, self.merge_method) {
            (Kind::Gitlab, MergeMethod::Squash) => settings["squash_option"] != "never",
            (Kind::Gitlab, _) => settings["squash_option"] != "always",
            (Kind::Gitea, MergeMethod::Merge) => settings["allow_merge_commits"] != false,
            (Kind::Gitea, MergeMethod::Rebase) => settings["allow_rebase"] != false,
            (_, MergeMethod::Merge) => settings["allow_merge_commit"] != false,
            (_, MergeMethod::Rebase) => settings["allow_rebase_merge"] != false,
            (_, MergeMethod::Squash) => settings["allow_squash_merge"] != false,
            (_, MergeMethod::FastForward) => settings["allow_fast_forward_only_merge"] != false,
        };
        let obstacles = [
            (settings["archived"] == true, "the repository is archived", "unarchive it"),
            (only_reads, "the account may only read the repository", WRITE_ACCESS),
            (has_no_pulls, "pull requests are turned off", "turn them on in its settings"),
            (
                !has_no_pulls && !allows_method,
                "the repository's settings do not allow this merge_method",
                "allow it there, or set another merge_method",
            ),
        ];
        let found = obstacles.into_iter().filter(|(applies, ..)| *applies);
        found.map(|(_, message, remedy)| Check::fault(message, remedy)).collect()
    }

    async fn protection(&self, base: &str) -> Option<Check> {
        let branches = match self.kind {
            Kind::Gitlab => self.repository.at("repository").at("branches"),
            _ => self.repository.at("branches"),
        };
        match self.rest.get::<Value>(branches.at(base)).await {
            Err(error) => Some(self.judge(&format!("read the rules of {base}"), Err(error))),
            Ok(branch) if branch["protected"] == false => Some(Check::warning(
                format!("{base} is not protected, so the token could push past every review"),
                "protect the branch, so that it takes only pull requests",
            )),
            Ok(branch) if branch["can_push"] == true || branch["user_can_push"] == true => {
                Some(Check::warning(
                    format!("may push to {base}, so the token could pass every review"),
                    "take the account out of those who may push to the branch",
                ))
            }
            Ok(branch) if branch["user_can_merge"] == false => Some(Check::warning(
                format!("may not merge into {base}, so an approved request waits for a person"),
                "add the account to those who may merge, unless that is meant",
            )),
            Ok(_) => None,
        }
    }
}
