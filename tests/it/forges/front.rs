//! A gateway between the service and any forge, which notes each API call and can spoil some.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use regex::Regex;

use crate::support::serve_on_loopback;

#[derive(Clone)]
pub struct Front {
    pub url: String,
    forge: String,
    client: reqwest::Client,
    calls: Arc<Mutex<Vec<String>>>,
    arrivals: Arc<AtomicUsize>,
    traps: Arc<Mutex<Vec<(Regex, Trap)>>>,
}

#[derive(Clone)]
pub enum Trap {
    /// The forge acts on the call, and the service gets an error.
    LoseReply,
    /// The call does not reach the forge, and gets this status, headers and body.
    Answer(u16, Vec<(&'static str, String)>, &'static str),
}

impl Front {
    pub async fn before(forge: &str) -> Self {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let (url, calls, arrivals, traps) = Default::default();
        let mut front = Self { url, forge: forge.to_owned(), client, calls, arrivals, traps };
        let shared = front.clone();
        let pass_on = async move |method, uri, headers, body| {
            shared.pass_on(method, uri, headers, body).await
        };
        front.url = serve_on_loopback(|_| Router::new().fallback(pass_on)).await;
        front
    }

    /// For the next API call whose `METHOD /path?query` fits the pattern.
    pub fn trap(&self, pattern: &str, trap: Trap) {
        self.traps.lock().push((Regex::new(pattern).unwrap(), trap));
    }

    pub fn has_sprung_all(&self) -> bool {
        self.traps.lock().is_empty()
    }

    /// The API calls so far, each as `METHOD /path?query STATUS`.
    pub fn calls(&self) -> Vec<String> {
        self.calls.lock().clone()
    }

    /// How many API calls have come, answered or not.
    pub fn arrivals(&self) -> usize {
        self.arrivals.load(Ordering::SeqCst)
    }

    pub fn count(&self, pattern: &str) -> usize {
        let pattern = Regex::new(pattern).unwrap();
        self.calls.lock().iter().filter(|it| pattern.is_match(it)).count()
    }

    async fn pass_on(
        &self,
        method: Method,
        uri: Uri,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Response {
        let (call, is_api) = (format!("{method} {uri}"), uri.path().starts_with("/api/"));
        self.arrivals.fetch_add(is_api.into(), Ordering::SeqCst);
        let trap = {
            let mut traps = self.traps.lock();
            let found = traps.iter().position(|(pattern, _)| is_api && pattern.is_match(&call));
            found.map(|index| traps.remove(index).1)
        };
        let reply = if let Some(Trap::Answer(status, headers, body)) = &trap {
            let reply = Response::builder().status(*status);
            headers
                .iter()
                .fold(reply, |it, (name, value)| it.header(*name, value))
                .body((*body).into())
                .unwrap()
        } else {
            headers.remove(header::TRANSFER_ENCODING);
            let passed = self.client.request(method, format!("{}{uri}", self.forge));
            let reply = passed.headers(headers).body(body).send().await.unwrap();
            let (status, mut headers) = (reply.status(), reply.headers().clone());
            headers.remove(header::TRANSFER_ENCODING);
            (status, headers, reply.bytes().await.unwrap()).into_response()
        };
        if is_api {
            self.calls.lock().push(format!("{call} {}", reply.status().as_u16()));
        }
        match trap {
            // Only a reply that told of something done is worth losing.
            Some(Trap::LoseReply) if !reply.status().is_success() => {
                self.trap(&format!("^{}$", regex::escape(&call)), Trap::LoseReply);
                reply
            }
            Some(Trap::LoseReply) => StatusCode::BAD_GATEWAY.into_response(),
            _ => reply,
        }
    }
}
