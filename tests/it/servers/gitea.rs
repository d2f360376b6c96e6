//! A repository on the bed's Gitea, as its owner sees it.

use std::path::Path;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::app::{Reply, text, usual_access};
use crate::support::bed::Bed;
use crate::support::eventually;
use crate::support::repo::Repo;

pub struct Gitea {
    pub url: String,
    /// `owner/name`
    pub repository: String,
    /// The token of an ordinary account that may write to this repository, and no more.
    pub service_token: String,
    owner_token: String,
    client: reqwest::Client,
}

impl Gitea {
    pub async fn fresh() -> Option<Self> {
        Self::new_repository(&format!("r{}", &uuid::Uuid::new_v4().simple().to_string()[..12]))
            .await
    }

    pub async fn new_repository(name: &str) -> Option<Self> {
        Some(Self::on(&Bed::shared()?, name).await)
    }

    pub async fn on(bed: &Bed, name: &str) -> Self {
        let mut gitea = Self {
            url: bed.get("BED_GITEA_URL"),
            repository: format!("{}/{name}", bed.get("BED_GITEA_USER")),
            service_token: String::new(),
            owner_token: bed.get("BED_GITEA_TOKEN"),
            client: reqwest::Client::builder().no_proxy().build().unwrap(),
        };
        let repository =
            json!({"name": name, "private": true, "auto_init": true, "default_branch": "main"});
        gitea.call(Method::POST, "/user/repos", repository).await.expect(201);

        let password = gitea.add_writer(name).await;
        let new_token = gitea
            .client
            .post(format!("{}/api/v1/users/{name}/tokens", gitea.url))
            .basic_auth(name, Some(password));
        let token = Reply::to(
            new_token.json(&json!({"name": "claimdesk", "scopes": ["write:repository", "write:issue", "read:user"]})),
        )
        .await
        .expect(201);
        gitea.service_token = text(&token["sha1"]).to_owned();
        gitea
    }

    pub fn name(&self) -> &str {
        self.repository.split_once('/').unwrap().1
    }

    /// Makes an account that may write to the repository, and gives its password.
    pub async fn add_writer(&self, login: &str) -> String {
        let password = uuid::Uuid::new_v4().to_string();
        let account = json!({"username": login, "email": format!("{login}@example.com"), "password": password, "must_change_password": false});
        self.call(Method::POST, "/admin/users", account).await.expect(201);
        let path = format!("/collaborators/{login}");
        self.on_repository(Method::PUT, &path, json!({"permission": "write"})).await.expect(204);
        password
    }

    pub async fn call(&self, method: Method, path: &str, body: Value) -> Reply {
        let call = self
            .client
            .request(method, format!("{}/api/v1{path}", self.url))
            .bearer_auth(&self.owner_token);
        Reply::to(if body.is_null() { call } else { call.json(&body) }).await
    }

    pub async fn on_repository(&self, method: Method, path: &str, body: Value) -> Reply {
        self.call(method, &format!("/repos/{}{path}", self.repository), body).await
    }

    pub async fn on_pull(&self, request: &Value, method: Method, path: &str, body: Value) -> Reply {
        self.on_repository(
            method,
            &format!("/pulls/{}{path}", request["pullRequest"]["number"]),
            body,
        )
        .await
    }

    /// A configuration for this repository, reached at `url`, with SQLite and the sandbox.
    pub fn config(&self, url: &str, folder: &Path) -> String {
        let token = folder.join("token");
        std::fs::write(&token, &self.service_token).unwrap();
        format!(
            "limits.calls_per_minute = 0\n{}[control_planes.sandbox]\nsandbox = true\n[repositories.claims]\n\
             forge = 'gitea'\nurl = '{url}/{}.git'\ntoken = {{ file = {token:?} }}\npoll_seconds = 2\n",
            usual_access(&["*"]),
            self.repository,
        )
    }

    pub fn clone(&self) -> Repo {
        let with_token = self.url.replace("://", &format!("://owner:{}@", self.owner_token));
        Repo::at(&format!("{with_token}/{}.git", self.repository))
    }

    /// All pull requests, in any state.
    pub async fn pulls(&self) -> Vec<Value> {
        let mut all = Vec::new();
        for page in 1.. {
            let path = format!("/pulls?state=all&limit=50&page={page}");
            let listed = self.on_repository(Method::GET, &path, Value::Null).await.expect(200);
            all.extend(listed.as_array().unwrap().iter().cloned());
            if all.len() < page * 50 {
                break;
            }
        }
        all
    }

    /// Merges a request's pull request as a person would. Gitea refuses while it is checking one.
    pub async fn merge(&self, request: &Value, method: &str) {
        eventually("Gitea to merge", async || {
            let body = json!({"Do": method, "delete_branch_after_merge": true});
            let reply = self.on_pull(request, Method::POST, "/merge", body).await;
            if reply.status == 200 { Ok(()) } else { Err(reply.body.to_string()) }
        })
        .await;
    }
}
