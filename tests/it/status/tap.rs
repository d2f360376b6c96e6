//! A proxy in front of the API server, which notes every call and can delay, silence or expire watches.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::response::Response;
use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::watch;

use crate::support::serve_on_loopback;

/// A method and an address, and a token that lives as long as the reply.
type Call = (String, Arc<()>);

#[derive(Clone)]
pub struct Tap {
    client: kube::Client,
    calls: Arc<Mutex<Vec<Call>>>,
    held: watch::Sender<Option<&'static str>>,
    silenced: watch::Sender<Option<&'static str>>,
    expiries: watch::Sender<()>,
}

impl Tap {
    /// Gives its URL too.
    pub async fn before(client: kube::Client) -> (Self, String) {
        let tap = Self {
            client,
            calls: Arc::default(),
            held: watch::Sender::new(None),
            silenced: watch::Sender::new(None),
            expiries: watch::Sender::new(()),
        };
        let url =
            serve_on_loopback(|_| axum::Router::new().fallback(forward).with_state(tap.clone()))
                .await;
        (tap, url)
    }

    pub fn calls_with(&self, word: &str) -> Vec<String> {
        self.calls
            .lock()
            .iter()
            .map(|(call, _)| call.clone())
            .filter(|it| it.contains(word))
            .collect()
    }

    pub fn is_watching(&self, plural: &str) -> bool {
        let calls = self.calls.lock();
        let mut open = calls.iter().filter(|(_, token)| Arc::strong_count(token) > 1);
        open.any(|(call, _)| call.contains(&format!("/{plural}?")) && call.contains("watch=true"))
    }

    /// New calls whose address has this word wait until another is set.
    pub fn hold(&self, word: Option<&'static str>) {
        self.held.send_replace(word);
    }

    /// The watches whose address has this word, old and new, stay open and carry nothing until
    /// another is set.
    pub fn silence(&self, word: Option<&'static str>) {
        self.silenced.send_replace(word);
    }

    /// Ends every watch as the API server ends one that has fallen too far behind.
    pub fn expire_watches(&self) {
        self.expiries.send_replace(());
    }
}

async fn forward(State(tap): State<Tap>, request: Request) -> Response {
    let (address, token) = (request.uri().to_string(), Arc::new(()));
    tap.calls.lock().push((format!("{} {address}", request.method()), token.clone()));
    let is_free = |held: &Option<&str>| held.is_none_or(|it| !address.contains(it));
    tap.held.subscribe().wait_for(is_free).await.unwrap();

    let mut expiries = tap.expiries.subscribe();
    let call = Request::get(&address).body(kube::client::Body::empty()).unwrap();
    let (head, body) = tap.client.send(call).await.unwrap().into_parts();
    if !address.contains("watch=true") || !head.status.is_success() {
        return Response::from_parts(head, Body::new(body));
    }
    let (mut events, mut silenced) = (Body::new(body).into_data_stream(), tap.silenced.subscribe());
    let passed_on = async_stream::stream! {
        let _token = token;
        loop {
            let next = tokio::select! {
                next = events.next() => next,
                _ = expiries.changed() => break,
            };
            let is_heard = |word: &Option<&str>| word.is_none_or(|it| !address.contains(it));
            drop(silenced.wait_for(is_heard).await.unwrap());
            let Some(next) = next else { return };
            yield next;
        }
        let status =
            json!({"status": "Failure", "code": 410, "reason": "Expired", "message": "too old"});
        yield Ok(Bytes::from(format!("{}\n", json!({"type": "ERROR", "object": status}))));
    };
    Response::new(Body::from_stream(passed_on))
}
