//! Gitea, through its REST API.

use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::header::HeaderMap;
use reqwest::{Method, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{
    Activity, Error, Forge, Merge, MergeMethod, NewPull, Pull, PullState, Result, Signal, Unsigned,
    webhook,
};

const MARKER: &str = "<!-- claimdesk -->";

/// Gitea's word while it checks a pull request again, and also for a conflict.
const STILL_CHECKING: &str = "try again later";

pub struct Gitea {
    client: reqwest::Client,
    /// `…/api/v1/repos/OWNER/NAME/pulls`
    pulls: Url,
    token: SecretString,
    merge_method: MergeMethod,
    webhook_secret: Option<SecretString>,
}

#[derive(Deserialize)]
struct GiteaPull {
    number: u64,
    html_url: String,
    state: String,
    merged: bool,
    merge_commit_sha: Option<String>,
    updated_at: Timestamp,
    head: End,
    base: End,
}

#[derive(Deserialize)]
struct End {
    sha: String,
    r#ref: String,
}

impl From<GiteaPull> for Pull {
    fn from(pull: GiteaPull) -> Self {
        let state = match pull.state.as_str() {
            _ if pull.merged => PullState::Merged { commit: pull.merge_commit_sha },
            "open" => PullState::Open { head: pull.head.sha, base: pull.base.r#ref },
            _ => PullState::Closed,
        };
        Self { number: pull.number, url: pull.html_url, state }
    }
}

impl Gitea {
    /// `clone_url` is the repository's HTTP(S) address, from which the API's follows.
    pub fn new(
        clone_url: &Url,
        token: SecretString,
        merge_method: MergeMethod,
        webhook_secret: Option<SecretString>,
    ) -> anyhow::Result<Self> {
        let path = clone_url.path().trim_end_matches('/');
        let (root, owner, name) = (path.strip_suffix(".git").unwrap_or(path).rsplit_once('/'))
            .and_then(|(rest, name)| rest.rsplit_once('/').map(|(root, owner)| (root, owner, name)))
            .context("url must end in OWNER/NAME.git")?;
        let mut pulls = clone_url.clone();
        pulls.set_path(&format!("{root}/api/v1/repos/{owner}/{name}/pulls"));
        let client = reqwest::Client::builder()
            .user_agent(concat!("claimdesk/", env!("CARGO_PKG_VERSION")))
            .timeout(Duration::from_secs(60))
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        Ok(Self { client, pulls, token, merge_method, webhook_secret })
    }

    async fn call(
        &self,
        method: Method,
        path: &[&str],
        body: Option<Value>,
    ) -> Result<reqwest::Response> {
        let mut url = self.pulls.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.extend(path);
        }
        self.send(method, url, body).await
    }

    fn beside(&self, path: &str) -> Url {
        self.pulls.join(path).unwrap_or_else(|_| self.pulls.clone())
    }

    async fn send(
        &self,
        method: Method,
        url: Url,
        body: Option<Value>,
    ) -> Result<reqwest::Response> {
        let mut request = self.client.request(method, url).bearer_auth(self.token.expose_secret());
        if let Some(body) = body {
            request = request.json(&body);
        }
        let reply = request.send().await?;
        let status = reply.status();
        if status.is_success() {
            return Ok(reply);
        }
        let body: Value = reply.json().await.unwrap_or_default();
        let message = body["message"].as_str().or(status.canonical_reason()).unwrap_or_default();
        Err(Error::Refused { status: status.as_u16(), message: message.to_owned() })
    }

    async fn pull(&self, method: Method, path: &[&str], body: Option<Value>) -> Result<Pull> {
        Ok(self.call(method, path, body).await?.json::<GiteaPull>().await?.into())
    }
}

#[async_trait]
impl Forge for Gitea {
    fn kind(&self) -> &'static str {
        "gitea"
    }

    async fn describe(&self, number: u64, title: &str, body: &str) -> Result<()> {
        let body = json!({"title": title, "body": body});
        self.call(Method::PATCH, &[&number.to_string()], Some(body)).await.map(drop)
    }

    async fn comment(&self, number: u64, mut known: Option<u64>, body: &str) -> Result<u64> {
        let body = json!({"body": format!("{body}\n\n{MARKER}")});
        let all = self.beside(&format!("issues/{number}/comments"));
        if known.is_none() {
            let comments: Vec<Value> =
                self.send(Method::GET, all.clone(), None).await?.json().await?;
            let is_marked = |it: &&Value| it["body"].as_str().is_some_and(|it| it.contains(MARKER));
            let pull: Value =
                self.call(Method::GET, &[&number.to_string()], None).await?.json().await?;
            let ours =
                comments.iter().filter(is_marked).find(|it| it["user"]["id"] == pull["user"]["id"]);
            known = ours.and_then(|it| it["id"].as_u64());
        }
        if let Some(id) = known {
            let url = self.beside(&format!("issues/comments/{id}"));
            match self.send(Method::PATCH, url, Some(body.clone())).await {
                Err(Error::Refused { status: 404, .. }) => {}
                edited => return edited.map(|_| id),
            }
        }
        let made: Value = self.send(Method::POST, all, Some(body)).await?.json().await?;
        Ok(made["id"].as_u64().unwrap_or_default())
    }

    async fn changed_since(&self, since: Timestamp) -> Result<Vec<Activity>> {
        const PAGE: usize = 20;
        let mut changed = Vec::new();
        for page in 1.. {
            let url =
                self.beside(&format!("pulls?state=all&sort=recentupdate&limit={PAGE}&page={page}"));
            let mut pulls: Vec<GiteaPull> = self.send(Method::GET, url, None).await?.json().await?;
            pulls.retain(|it| it.updated_at >= since);
            let is_last = pulls.len() < PAGE;
            changed.extend(
                pulls.into_iter().map(|it| Activity { at: it.updated_at, pull: it.into() }),
            );
            if is_last {
                break;
            }
        }
        Ok(changed)
    }

    fn read_webhook(&self, headers: &HeaderMap, body: &[u8]) -> Result<Signal, Unsigned> {
        let event = webhook::signed(self.webhook_secret.as_ref(), headers, body)?;
        let name = event["repository"]["full_name"].as_str().unwrap_or_default();
        let is_ours = self.pulls.path().ends_with(&format!("/repos/{name}/pulls"));
        Ok(if is_ours { Signal::of_hub_event(&event) } else { Signal::default() })
    }

    async fn find(&self, base: &str, branch: &str) -> Result<Option<Pull>> {
        // The list ignores a filter by branch, but this route finds one in any state.
        match self.pull(Method::GET, &[base, branch], None).await {
            Err(Error::Refused { status, .. }) if status == StatusCode::NOT_FOUND => Ok(None),
            found => found.map(Some),
        }
    }

    async fn open(&self, new: &NewPull) -> Result<Pull> {
        let body =
            json!({"base": new.base, "head": new.branch, "title": new.title, "body": new.body});
        self.pull(Method::POST, &[], Some(body)).await
    }

    async fn get(&self, number: u64) -> Result<Pull> {
        self.pull(Method::GET, &[&number.to_string()], None).await
    }

    async fn merge(&self, number: u64, head: &str) -> Result<Merge> {
        let body = json!({
            "Do": self.merge_method.to_string(),
            "head_commit_id": head,
            "delete_branch_after_merge": true,
        });
        match self.call(Method::POST, &[&number.to_string(), "merge"], Some(body)).await {
            Ok(_) => Ok(Merge::Done),
            Err(Error::Refused { status, message }) => match status {
                405 if message.contains(STILL_CHECKING) => Ok(Merge::Busy(message)),
                405 => Ok(Merge::Refused(message)),
                // The head or the base moved meanwhile.
                409 => Ok(Merge::Busy(message)),
                _ => Err(Error::Refused { status, message }),
            },
            Err(other) => Err(other),
        }
    }

    async fn close(&self, number: u64) -> Result<Pull> {
        let body = json!({"state": "closed"});
        let closing = self.call(Method::PATCH, &[&number.to_string()], Some(body)).await;
        let pull = self.get(number).await?;
        // Closing a merged pull request is an error that does not matter.
        if matches!(pull.state, PullState::Open { .. }) {
            closing?;
        }
        Ok(pull)
    }
}
