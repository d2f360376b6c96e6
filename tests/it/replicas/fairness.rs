//! One caller cannot starve the others. The tests go by who gets on, not by how fast.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use reqwest::Method;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::sandbox_on_postgres;
use crate::support::app::{App, Reply, cache, route, with};
use crate::support::events::Listener;
use crate::support::eventually;

const AT_ONCE: usize = 200;
const MOST_OPEN: usize = 250;

/// Keeps `AT_ONCE` calls open while `developer` submits a few requests and sees one through.
async fn outlast_a_flood(token: &'static str, path: &'static str, body: Value, status: u16) {
    let (app, answered) = (Arc::new(App::dev()), Arc::new(AtomicUsize::new(0)));
    let mut flood = JoinSet::new();
    for _ in 0..AT_ONCE {
        let (app, answered, body) = (app.clone(), answered.clone(), body.clone());
        flood.spawn(async move {
            // A call that has queued for a minute gets 503.
            while [status, 503].contains(&app.post(token, path, &body).await.status) {
                answered.fetch_add(1, Ordering::SeqCst);
            }
        });
    }
    let count = || answered.load(Ordering::SeqCst);
    eventually("the flood", async || (count() > AT_ONCE).then_some(()).ok_or_else(String::new))
        .await;

    // In one queue, each submit would come after all the calls that were open.
    let mut overtaking = Vec::new();
    for n in 0..5 {
        let before = count();
        app.submit(&cache("payments", &format!("cache-{n}"))).await;
        overtaking.push(count() - before);
    }
    println!("{overtaking:?} calls of the flood were answered during each submit");
    assert!(overtaking.iter().any(|it| *it < AT_ONCE / 2), "{overtaking:?}");
    app.provision(&cache("payments", "cart")).await;
    assert!(flood.try_join_next().is_none(), "the flood got another answer than {status}");
    flood.shutdown().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_of_refusals_that_are_audited_leaves_the_writer_to_others() {
    outlast_a_flood("viewer", "/v1/requests", cache("payments", "forbidden"), 403).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_of_plans_leaves_threads_to_others() {
    let changes: Vec<_> = (0..5).map(|n| cache("search", &format!("cache-{n}"))).collect();
    outlast_a_flood("admin", "/v1/plans", json!({"changes": changes}), 200).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caller_with_too_many_open_calls_limits_only_itself() {
    let app = App::dev();
    let request = app.approve(&app.submit(&cache("payments", "cart")).await).await;
    let after = json!({"after": [app.open(&cache("payments", "never")).await["id"]]});
    let held = app.submit(&with(cache("payments", "held"), after)).await;
    let mut streams = Vec::new();
    for _ in 0..MOST_OPEN {
        streams.push(Listener::open(&app, "viewer", "", None).await);
    }
    let refused = app.get("viewer", "/v1/events").await;
    assert!(refused.headers.contains_key("retry-after"));
    refused.expect_problem(429, "rate_limited");

    // The wait that has no seat is answered before the one that has, though it is the longer.
    let wait = |token, seconds| {
        let path = route(&held, &format!("?wait=ready&timeout={seconds}"));
        Reply::to(app.call(token, Method::GET, &path))
    };
    tokio::select! {
        reply = wait("viewer", 50) => assert_eq!(reply.expect(200)["phase"], "waiting"),
        reply = wait("developer", 40) => panic!("{reply:?}"),
    }
    let mut others = Listener::open(&app, "developer", "", Some(0)).await;
    others.until(|it| it["request"] == request["id"] && it["phase"] == "ready").await;

    streams.pop();
    eventually("its seat to be free", async || {
        let reply = app.call("viewer", Method::GET, "/v1/events").send().await.unwrap();
        reply.error_for_status().map(drop).map_err(|it| it.to_string())
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_listener_that_does_not_read_holds_up_nobody_and_misses_nothing() {
    // Enough to fill the sockets' buffers, and after them the feed's.
    const EVENTS: usize = 2500;
    let Some((mut database, config, _file)) = sandbox_on_postgres().await else { return };
    let app = App::serve(&config).ready().await;
    let mut stalled = Listener::open(&app, "admin", "", None).await;
    let mut reading = Listener::open(&app, "developer", "", None).await;
    let news = json!({"type": "request", "request": uuid::Uuid::now_v7().to_string(), "phase": "queued",
        "done": false, "message": "x".repeat(8000), "resources": []});
    database.append_events(EVENTS, &news).await;

    app.provision(&cache("payments", "cart")).await;
    let all = reading.until(|it| it["phase"] == "ready").await;
    assert!(all.len() > EVENTS && all.iter().zip(1..).all(|(event, id)| event.id == id));
    assert!(stalled.until(|it| it["phase"] == "ready").await == all);
}
