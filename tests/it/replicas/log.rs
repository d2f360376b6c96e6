//! The event log over time: what is pruned, and what a newer release has written.

use reqwest::Method;
use serde_json::json;

use super::{Receiver, sandbox_on_postgres};
use crate::support::app::{App, Reply, cache};
use crate::support::events::Listener;

#[tokio::test(flavor = "multi_thread")]
async fn events_of_a_newer_release_are_passed_over_by_streams_and_webhooks() {
    let Some((mut database, config, _file)) = sandbox_on_postgres().await else { return };
    let receiver = Receiver::start().await;
    let app = App::serve(&(config + &receiver.config)).ready().await;
    let mut live = Listener::open(&app, "admin", "", None).await;

    // More than one read's worth.
    database.append_events(600, &json!({"type": "of_next_year"})).await;
    let request = app.submit(&cache("payments", "cart")).await;
    let mut replaying = Listener::open(&app, "admin", "", Some(0)).await;
    for listener in [&mut live, &mut replaying] {
        let event = listener.next().await.unwrap();
        assert_eq!((event.id, &event.data["request"]), (601, &request["id"]));
    }
    assert_eq!(receiver.until(|it| it["phase"] == "in_review").await[0]["id"], 601);
}

#[tokio::test(flavor = "multi_thread")]
async fn old_events_and_keys_are_pruned_and_the_audit_log_is_kept() {
    const DAY: i64 = 24 * 3600 * 1000;
    let Some((mut database, config, _file)) = sandbox_on_postgres().await else { return };
    let mut app = App::serve(&config).ready().await;
    let submit = async |app: &App, key: &str, name: &str| {
        let call = app.call("developer", Method::POST, "/v1/requests?wait=pullRequest");
        Reply::to(call.header("idempotency-key", key).json(&cache("payments", name))).await
    };
    let mut age_by = async |days: i64| {
        let by = days * DAY;
        let sql = format!(
            "UPDATE events SET at = at - {by}; UPDATE audit SET at = at - {by};
             UPDATE idempotency_keys SET created_at = created_at - {by}"
        );
        database.run(&sql).await;
    };
    let old = submit(&app, "old", "cart").await.expect(202);
    age_by(2).await;
    let young = submit(&app, "young", "sessions").await.expect(202);
    age_by(29).await;
    let audit = app.get("admin", "/v1/audit").await.expect(200);
    assert!(audit.to_string().contains(old["id"].as_str().unwrap()), "{audit:#}");

    assert!(app.terminate());
    app.restart();
    database.until("idempotency_keys", |count| count == 1).await;
    let mut too_late = Listener::open(&app, "admin", "", Some(0)).await;
    assert_eq!(too_late.next().await.unwrap().name, "reset");
    let story = format!("request={}", young["id"].as_str().unwrap());
    let mut in_time = Listener::open(&app, "admin", &story, None).await;
    assert_eq!(in_time.next().await.unwrap().data["phase"], "queued");

    assert_eq!(app.get("admin", "/v1/audit").await.expect(200), audit);
    assert_eq!(app.read(&old).await["timeline"], old["timeline"]);
    submit(&app, "young", "other").await.expect_problem(422, "idempotency_key_reused");
    submit(&app, "old", "other").await.expect(202);
}
