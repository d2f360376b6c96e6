//! Server-sent events.

use serde_json::json;

use crate::support::app::{App, cache, text};
use crate::support::events::Listener;

#[tokio::test]
async fn a_requests_stream_tells_its_whole_story_and_resumes_after_a_restart() {
    let mut app = App::dev();
    let request = app.open(&cache("payments", "cart")).await;
    app.open(&cache("payments", "other")).await;
    let query = format!("request={}", text(&request["id"]));
    let mut listener = Listener::open(&app, "viewer", &query, None).await;
    app.approve(&request).await;
    let events = listener.until(|it| it["done"] == true).await;

    let mut phases: Vec<_> = events.iter().map(|it| text(&it.data["phase"])).collect();
    phases.dedup();
    assert_eq!(phases, ["queued", "in_review", "syncing", "provisioning", "ready"]);
    assert!(events.iter().all(|it| it.name == "request" && it.data["request"] == request["id"]));
    assert!(events.is_sorted_by(|a, b| a.id < b.id));

    app.restart();
    let mut resumed = Listener::open(&app, "viewer", &query, Some(events[1].id)).await;
    assert_eq!(resumed.until(|it| it["done"] == true).await, events[2..]);
}

#[tokio::test]
async fn a_resources_stream_follows_its_health_until_it_is_gone() {
    let app = App::dev();
    let mut listener = Listener::open(&app, "viewer", "resource=redis/payments/cart", None).await;
    app.provision(&cache("payments", "other")).await;
    app.provision(&cache("payments", "cart")).await;
    let mut events = listener.until(|it| it["type"] == "resource" && it["health"] == "ready").await;
    app.repo().remove("main", "claims/payments/valkeycache-cart.yaml");
    events.extend(listener.until(|it| it["type"] == "resource" && it["health"].is_null()).await);
    assert!(events.iter().all(|it| !it.data.to_string().contains("other")), "{events:?}");
}

#[tokio::test]
async fn a_listener_whose_place_is_lost_is_told_to_reset() {
    let app = App::dev();
    let mut listener = Listener::open(&app, "viewer", "", Some(1_000_000)).await;
    assert_eq!(listener.next().await.unwrap().name, "reset");
    app.submit(&cache("payments", "cart")).await;
    assert_eq!(listener.next().await.unwrap().data["phase"], json!("queued"));
}

#[tokio::test]
async fn an_open_stream_does_not_hold_up_a_shutdown() {
    let mut app = App::dev();
    let mut listener = Listener::open(&app, "viewer", "", None).await;
    assert!(app.terminate());
    // A stream that was cut, not ended, would be an error here.
    assert_eq!(listener.next().await, None);
}
