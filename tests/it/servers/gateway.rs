//! A proxy between the service and the real Gitea, for both Git and the API. It can spoil calls.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::json;

use crate::support::serve_on_loopback;

pub const OPEN: &str = "POST /pulls";
pub const MERGE: &str = "POST /pulls/N/merge";
pub const PUSH: &str = "POST /git-receive-pack";

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    /// The call does not reach Gitea.
    Refuse,
    /// The call gets Gitea's answer to a merge during its check for conflicts.
    Checking,
    /// Gitea does it, and the service is told that it failed.
    LoseReply,
    /// The call goes no further, and is never answered.
    HangBefore,
    /// Gitea does it, and its answer never comes.
    HangAfter,
}

type Rule = Box<dyn FnMut(&str) -> Fault + Send>;

pub struct Gateway {
    rule: Mutex<Rule>,
    passed: Mutex<Vec<String>>,
    hanging: Mutex<Vec<String>>,
}

impl Gateway {
    /// Gives the gateway and its address.
    pub async fn start(gitea: &str) -> (Arc<Self>, String) {
        let rule: Rule = Box::new(|_| Fault::None);
        let gateway = Arc::new(Self {
            rule: rule.into(),
            passed: Mutex::default(),
            hanging: Mutex::default(),
        });
        let (shared, gitea) = (gateway.clone(), gitea.to_owned());
        let url = serve_on_loopback(|_| {
            Router::new().fallback(async move |call: Request| shared.pass_on(&gitea, call).await)
        });
        (gateway, url.await)
    }

    /// `rule` is told each call, in a form such as `POST /pulls/N/merge`.
    pub fn spoil(&self, rule: impl FnMut(&str) -> Fault + Send + 'static) {
        *self.rule.lock() = Box::new(rule);
    }

    pub fn spoil_only(&self, kind: &'static str, fault: Fault) {
        self.spoil(move |call| if call == kind { fault } else { Fault::None });
    }

    /// How many such calls have had Gitea's answer, real or played.
    pub fn count(&self, kind: &str) -> usize {
        self.passed.lock().iter().filter(|call| *call == kind).count()
    }

    /// The calls that have come to hang since this was last asked.
    pub fn take_hanging(&self) -> Vec<String> {
        std::mem::take(&mut self.hanging.lock())
    }

    async fn pass_on(&self, gitea: &str, call: Request) -> Response {
        let kind = kind_of(&call);
        let fault = self.rule.lock()(&kind);
        match fault {
            Fault::Refuse => return StatusCode::BAD_GATEWAY.into_response(),
            Fault::Checking => {
                self.passed.lock().push(kind);
                let answer = Json(json!({"message": "Please try again later"}));
                return (StatusCode::METHOD_NOT_ALLOWED, answer).into_response();
            }
            Fault::HangBefore => return self.hang(kind).await,
            _ => {}
        }
        let (mut head, body) = call.into_parts();
        head.headers.remove(header::TRANSFER_ENCODING);
        let Ok(body) = axum::body::to_bytes(body, usize::MAX).await else {
            return StatusCode::BAD_REQUEST.into_response();
        };
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let passed = client.request(head.method, format!("{gitea}{}", head.uri));
        let reply = passed.headers(head.headers).body(body).send().await.unwrap();
        let (status, mut headers) = (reply.status(), reply.headers().clone());
        headers.remove(header::TRANSFER_ENCODING);
        let body = reply.bytes().await.unwrap();
        self.passed.lock().push(kind.clone());
        match fault {
            Fault::LoseReply => StatusCode::GATEWAY_TIMEOUT.into_response(),
            Fault::HangAfter => self.hang(kind).await,
            _ => (status, headers, body).into_response(),
        }
    }

    async fn hang(&self, kind: String) -> Response {
        self.hanging.lock().push(kind);
        std::future::pending().await
    }
}

/// The method and the path, without the repository, branches and numbers.
fn kind_of(call: &Request) -> String {
    let replace = |text: &str, pattern, with| {
        regex::Regex::new(pattern).unwrap().replace_all(text, with).into_owned()
    };
    let path = replace(call.uri().path(), "^(/api/v1/repos)?/[^/]+/[^/]+/", "/");
    format!(
        "{} {}",
        call.method(),
        replace(&replace(&path, "/main/.*", "/BASE/BRANCH"), r"/\w*\d\w*\b", "/N")
    )
}
