//! Stand-ins for GitHub and GitLab, written from their documentation. Neither can run here.

mod backend;
mod git;
pub mod github;
mod gitlab;
mod person;

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

pub use backend::{Backend, Moment};

use super::site::Kind;
use crate::support::serve_on_loopback;

/// The account of the service's token.
const SERVICE: &str = "claimdesk";
const SERVICE_TOKEN: &str = "token-of-the-service";
const OWNER_TOKEN: &str = "token-of-the-owner";

#[derive(Clone)]
pub struct StandIn {
    kind: Kind,
    url: String,
    folder: Arc<TempDir>,
    pub world: Arc<Mutex<World>>,
}

pub struct World {
    pub backend: Backend,
    pub github: github::Github,
    /// An address and its secret.
    webhook: Option<(String, String)>,
    /// What the service did that it should not have.
    misdeeds: Vec<String>,
}

#[derive(Clone)]
pub struct Call {
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub bytes: Bytes,
}

#[derive(Clone)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

impl StandIn {
    pub async fn start(kind: Kind) -> Self {
        let folder = Arc::new(TempDir::new().unwrap());
        let backend = Backend::new(folder.path(), kind == Kind::Gitlab);
        git::install_hook(folder.path());
        let world =
            World { backend, github: Default::default(), webhook: None, misdeeds: Vec::new() };
        let mut this = Self { kind, url: String::new(), folder, world: Arc::new(world.into()) };
        serve_on_loopback(|url| {
            this.url = url.to_owned();
            let this = this.clone();
            Router::new().fallback(async move |method, uri, headers, bytes| {
                this.answer(Call { method, uri, headers, bytes }).await
            })
        })
        .await;
        this
    }

    fn path(&self) -> &'static str {
        if self.kind == Kind::Github { github::REPOSITORY } else { gitlab::PROJECT }
    }

    /// Changes something, and sends the webhooks that follow from it.
    pub fn change<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let mut world = self.world.lock();
        let outcome = change(&mut world);
        world.backend.run_auto_merges();
        for event in std::mem::take(&mut world.backend.events) {
            let Some((url, secret)) = &world.webhook else { continue };
            let call = reqwest::Client::builder().no_proxy().build().unwrap().post(url);
            let call = match self.kind {
                Kind::Github => github::webhook(call, secret, &event),
                _ => gitlab::webhook(call, secret, &event),
            };
            tokio::spawn(call.send());
        }
        outcome
    }

    async fn answer(&self, call: Call) -> Response {
        if let Some(path) = call.uri.path().strip_prefix(&format!("/{}.git", self.path())) {
            return self.answer_git(path, &call).await;
        }
        let Answer { status, headers, body } = self.change(|world| match self.kind {
            Kind::Github => github::answer(world, &call),
            _ => gitlab::answer(world, &call),
        });
        let reply = Response::builder().status(status).header("content-type", "application/json");
        let reply = headers.into_iter().fold(reply, |it, (name, value)| it.header(name, value));
        reply.body(if body.is_null() { String::new() } else { body.to_string() }.into()).unwrap()
    }

    async fn answer_git(&self, path: &str, call: &Call) -> Response {
        let login = call.header("authorization").trim_start_matches("Basic ");
        let login = String::from_utf8(BASE64_STANDARD.decode(login).unwrap()).unwrap();
        let protected =
            self.change(|World { backend, github, .. }| match login.split_once(':')? {
                (_, OWNER_TOKEN) => Some(Vec::new()),
                (user, token)
                    if token == SERVICE_TOKEN
                        || (user == "x-access-token" && github.has_issued(token)) =>
                {
                    // GitHub also locks a branch while it is in the merge queue.
                    let queued = backend.queue.iter().filter(|_| self.kind == Kind::Github);
                    Some(
                        queued
                            .map(|it| backend.pull(*it).branch.clone())
                            .chain(["main".into()])
                            .collect(),
                    )
                }
                _ => None,
            });
        let Some(protected) = protected else {
            return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=\"git\"")])
                .into_response();
        };
        let reply = git::serve(self.folder.path(), path, call, &protected).await;
        self.change(|world| world.backend.notice_pushes());
        reply
    }
}

impl Call {
    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |it| it.to_str().unwrap())
    }

    fn token(&self) -> &str {
        self.header("authorization").strip_prefix("Bearer ").unwrap_or_default()
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_default()
    }

    fn parameters(&self) -> Vec<(String, String)> {
        url::form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes())
            .into_owned()
            .collect()
    }

    fn parameter(&self, name: &str) -> Option<String> {
        self.parameters().into_iter().find_map(|(key, value)| (key == name).then_some(value))
    }

    /// The page of `items` that is asked for.
    fn page<T>(&self, items: Vec<T>, usual_size: usize, show: impl Fn(T) -> Value) -> Answer {
        let number = |name| self.parameter(name).map(|it| it.parse::<usize>().unwrap());
        let (size, page) =
            (number("per_page").unwrap_or(usual_size).min(100), number("page").unwrap_or(1));
        let has_more = items.len() > page * size;
        let mut answer = Answer::new(
            200,
            items.into_iter().skip((page - 1) * size).take(size).map(show).collect(),
        );
        if has_more {
            answer
                .headers
                .push(("link", format!("<{}?page={}>; rel=\"next\"", self.uri.path(), page + 1)));
        }
        answer
    }
}

impl Answer {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    fn saying(status: u16, message: impl Into<Value>) -> Self {
        Self::new(status, json!({"message": message.into()}))
    }
}
