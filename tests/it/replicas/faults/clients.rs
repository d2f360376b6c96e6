//! Callers who know only that there are several replicas, and who try until one answers.

use std::time::Duration;

use parking_lot::Mutex;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::support::app::{route, text};
use crate::support::events::{Event, Listener};

/// Short, so that some calls are given up on which then go through after all.
const PATIENCE: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(700);

pub struct Clients {
    pub urls: Mutex<Vec<String>>,
    /// How many calls had to be made again.
    pub retries: Mutex<usize>,
    /// What the listener has heard, over all its connections.
    pub heard: Mutex<Vec<Event>>,
    random: Mutex<ChaCha8Rng>,
    http: reqwest::Client,
}

impl Clients {
    pub fn new(urls: Vec<String>, random: ChaCha8Rng) -> Self {
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let (retries, heard) = Default::default();
        Self { urls: urls.into(), retries, heard, random: random.into(), http }
    }

    /// Submits, has it approved or cancels it once it is in review, and gives the ended request.
    pub async fn see_through(&self, body: &Value, cancels: bool) -> Value {
        let submit =
            |call: RequestBuilder| call.header("idempotency-key", text(&body["name"])).json(body);
        let request = self.insist("developer", Method::POST, "/v1/requests", submit).await;
        self.until(&request, |it| it["pullRequest"].is_object()).await;
        let (who, deed, body) = match cancels {
            true => ("developer", "/cancel", json!({})),
            false => ("admin", "/approve", json!({"digest": request["digest"]})),
        };
        self.insist(who, Method::POST, &route(&request, deed), |call| call.json(&body)).await;
        self.until(&request, |it| it["done"] == true).await
    }

    /// Follows all events for ever, and resumes wherever it can.
    pub async fn listen(&self) {
        loop {
            let last = self.heard.lock().last().map_or(0, |it| it.id);
            let call = self.call("admin", Method::GET, "/v1/events").header("last-event-id", last);
            if let Ok(Ok(stream)) = timeout(PATIENCE, call.send()).await
                && stream.status().is_success()
            {
                let mut listener = Listener::to(stream);
                while let Ok(Ok(Some(event))) = timeout(PATIENCE, listener.read()).await {
                    self.heard.lock().push(event);
                }
            }
            sleep(PAUSE).await;
        }
    }

    async fn until(&self, request: &Value, test: impl Fn(&Value) -> bool) -> Value {
        loop {
            let now = self.insist("developer", Method::GET, &route(request, ""), |it| it).await;
            if test(&now) {
                return now;
            }
            assert_eq!(now["done"], false, "{now:#}");
            sleep(PAUSE).await;
        }
    }

    /// Only silence and 503 are reasons to try again. Any other refusal fails the run.
    async fn insist(
        &self,
        token: &str,
        method: Method,
        path: &str,
        fill: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Value {
        loop {
            if let Ok(reply) =
                fill(self.call(token, method.clone(), path)).timeout(PATIENCE).send().await
                && let status = reply.status()
                && status != 503
                && let Ok(body) = reply.text().await
            {
                assert!(status.is_success(), "{method} {path}: {body}");
                return serde_json::from_str(&body).unwrap();
            }
            *self.retries.lock() += 1;
            sleep(PAUSE).await;
        }
    }

    fn call(&self, token: &str, method: Method, path: &str) -> RequestBuilder {
        let url = self.urls.lock().choose(&mut *self.random.lock()).unwrap().clone();
        self.http.request(method, format!("{url}{path}")).bearer_auth(token)
    }
}
