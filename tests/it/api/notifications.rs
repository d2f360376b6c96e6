//! Outgoing webhooks and metrics.

use std::sync::Arc;

use aws_lc_rs::hmac;
use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use base64::Engine;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::support::app::{App, SIMULATED, cache, text, usual_access, with};
use crate::support::{eventually, serve_on_loopback};

const SECRET: &str = "a secret of some length";

#[derive(Default)]
struct Receiver {
    /// What it answers instead of taking a message.
    fault: Mutex<Option<StatusCode>>,
    /// The id of each message that it turned away.
    refused: Mutex<Vec<String>>,
    taken: Mutex<Vec<(String, Value)>>,
}

impl Receiver {
    fn receive(&self, headers: &HeaderMap, body: &str) -> StatusCode {
        let header = |name| headers[name].to_str().unwrap().to_owned();
        let signed = format!("{}.{}.{body}", header("webhook-id"), header("webhook-timestamp"));
        let tag = base64::prelude::BASE64_STANDARD
            .decode(&header("webhook-signature")["v1,".len()..])
            .unwrap();
        hmac::verify(
            &hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()),
            signed.as_bytes(),
            &tag,
        )
        .unwrap();
        if let Some(status) = *self.fault.lock() {
            self.refused.lock().push(header("webhook-id"));
            return status;
        }
        self.taken.lock().push((header("webhook-id"), serde_json::from_str(body).unwrap()));
        StatusCode::NO_CONTENT
    }

    async fn until_refused(&self, count: usize) {
        eventually("refusals", async || {
            (self.refused.lock().len() >= count).then_some(()).ok_or_else(String::new)
        })
        .await;
    }

    async fn until_taken(&self, test: impl Fn(&Value) -> bool) -> Vec<(String, Value)> {
        eventually("a message", async || {
            let taken = self.taken.lock().clone();
            if taken.iter().any(|(_, it)| test(it)) { Ok(taken) } else { Err(format!("{taken:?}")) }
        })
        .await
    }
}

async fn start(fault: StatusCode) -> (App, Arc<Receiver>, NamedTempFile) {
    let receiver = Arc::new(Receiver { fault: Some(fault).into(), ..Receiver::default() });
    let shared = receiver.clone();
    let handler = async move |headers: HeaderMap, body: String| {
        (shared.receive(&headers, &body), [("location", "/elsewhere")])
    };
    // If a redirect were followed, this would take the message, and it would never arrive.
    let elsewhere = async || StatusCode::OK;
    let url =
        serve_on_loopback(|_| Router::new().route("/hook", post(handler)).fallback(elsewhere))
            .await;
    let secret = NamedTempFile::new().unwrap();
    std::fs::write(&secret, SECRET).unwrap();
    let hook = format!(
        "[webhooks.chat]\nurl = '{url}/hook'\nsecret = {{ file = {:?} }}\nnamespaces = ['pay*']\n",
        secret.path()
    );
    (App::serve(&[SIMULATED, &hook, &usual_access(&["*"])].concat()), receiver, secret)
}

#[tokio::test]
async fn each_change_arrives_signed_and_in_order_after_an_outage_and_a_restart() {
    let (mut app, receiver, _secret) = start(StatusCode::TEMPORARY_REDIRECT).await;
    app.provision(&cache("search", "index")).await;
    let request = app.provision(&cache("payments", "cart")).await;
    receiver.until_refused(2).await;
    app.kill();
    *receiver.fault.lock() = None;
    app.restart();

    receiver.until_taken(|it| it["type"] == "resource" && it["health"] == "ready").await;
    let taken = receiver.until_taken(|it| it["phase"] == "ready").await;
    assert!(receiver.refused.lock().iter().all(|id| *id == taken[0].0));
    assert!(taken.is_sorted_by(|a, b| a.1["id"].as_i64() < b.1["id"].as_i64()), "{taken:?}");
    assert!(taken.iter().all(|(_, it)| !it.to_string().contains("search")), "{taken:?}");
    let own = taken.iter().map(|(_, it)| it).filter(|it| it["request"] == request["id"]);
    let mut states: Vec<_> = own.map(|it| (text(&it["phase"]), &it["health"])).collect();
    assert!(states.windows(2).all(|pair| pair[0] != pair[1]), "{states:?}");
    states.dedup_by_key(|(phase, _)| *phase);
    let phases: Vec<_> = states.into_iter().map(|(phase, _)| phase).collect();
    assert_eq!(phases, ["queued", "in_review", "syncing", "provisioning", "ready"]);
}

#[tokio::test]
async fn a_message_that_the_receiver_objects_to_holds_up_no_other() {
    let (app, receiver, _secret) = start(StatusCode::UNPROCESSABLE_ENTITY).await;
    let request = app.open(&cache("payments", "cart")).await;
    receiver.until_refused(3).await;
    *receiver.fault.lock() = None;
    app.approve(&request).await;
    let taken = receiver.until_taken(|it| it["phase"] == "ready").await;
    assert!(taken.iter().all(|(_, it)| it["phase"] != "queued"), "{taken:?}");
}

#[tokio::test]
async fn metrics_tell_the_time_in_each_phase_and_the_failures() {
    let app = App::dev();
    let done = app.provision(&cache("payments", "cart")).await;
    let failing = json!({"annotations": {"sandbox.claimdesk.io/fail": "quota"}});
    app.approve(&app.submit(&with(cache("payments", "broken"), failing)).await).await;
    app.until("/metrics", |it| it.to_string().contains("claimdesk_resource_failures_total{")).await;

    let metrics = app.get("", "/metrics").await.expect(200);
    let value = |name: &str, more: &str| -> f64 {
        let series =
            format!(r#"claimdesk_{name}{{product="valkeycache.platform.example.com"{more}}} "#);
        let line = text(&metrics).lines().find_map(|line| line.strip_prefix(&series));
        line.unwrap_or_else(|| panic!("no {series} in {}", text(&metrics))).parse().unwrap()
    };
    assert_eq!(value("request_phase_seconds_count", r#",phase="in_review""#), 2.0);
    assert_eq!(value("request_phase_seconds_count", r#",phase="provisioning""#), 1.0);
    assert_eq!(value("requests_ended_total", r#",phase="ready""#), 1.0);
    assert_eq!(value("resource_failures_total", r#",provider="simulated",cause="quota""#), 1.0);
    let time = |value: &Value| text(value).parse::<jiff::Timestamp>().unwrap();
    let ready_at = time(&done["timeline"].as_array().unwrap().last().unwrap()["at"]);
    assert_eq!(
        value("request_ready_seconds_sum", ""),
        ready_at.duration_since(time(&done["createdAt"])).as_secs_f64()
    );
}
