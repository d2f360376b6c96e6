//! What cannot be seen is not called ready.

use serde_json::{Value, json};

use super::QUOTA;
use super::stage::{It, Stage, outline};
use crate::support::app::{App, route, text};

#[tokio::test(flavor = "multi_thread")]
async fn a_kind_is_followed_from_its_absence_through_its_rule_to_its_first_list() {
    let Some(stage) = Stage::with(&["Store"]).await else { return };
    let app = stage.serve("settling_seconds = 0").await;
    let (store, key) = (It("Store", "db"), It("Key", "main"));
    let (route, group) = (stage.route(store, "/tree"), stage.group("Key"));
    stage.compose(store, &[key]).await;
    let tree = app
        .until(&route, |it| it["root"]["health"] == "ready" && it["health"] == "progressing")
        .await;
    assert_eq!(outline(&tree["root"])[1], "  Key main part absent missing");

    stage.install("Key").await;
    stage.provide(key, json!({})).await;
    let blind = app.until(&route, |it| it["health"] == "unknown").await;
    let rule = format!(
        r#"{{apiGroups: ["{group}"], resources: ["keys"], verbs: ["get", "list", "watch"]}}"#
    );
    assert!(text(&blind["diagnosis"]["message"]).ends_with(&rule), "{blind:#}");
    assert_eq!(
        [&blind["diagnosis"]["cause"], &blind["diagnosis"]["whoActs"]],
        ["permission", "platform"]
    );
    stage.world.let_service_read(&group, "keys").await;
    app.until(&route, |it| it["health"] == "ready").await;

    let settings = It("ConfigMap", "db");
    stage.tap.hold(Some("/configmaps"));
    stage.write("crossplane", settings, json!({})).await;
    stage.compose(store, &[key, settings]).await;
    let is_reconciled =
        |it: &Value| it["root"]["health"] == "ready" && it["root"]["children"][1].is_object();
    assert_eq!(app.until(&route, is_reconciled).await["health"], "unknown");
    stage.tap.hold(None);
    app.until(&route, |it| it["health"] == "ready").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_expired_watch_and_a_lost_server_show_as_stale_and_lose_nothing() {
    let Some(stage) = Stage::with(&["Store", "Instance"]).await else { return };
    let (store, leaf) = (It("Store", "db"), It("Instance", "db"));
    stage.provide(leaf, json!({})).await;
    stage.compose(store, &[leaf]).await;
    for it in [store, leaf] {
        stage.backdate(it, jiff::Timestamp::UNIX_EPOCH).await;
    }
    let (app, route) = (stage.serve("settling_seconds = 3600").await, stage.route(store, ""));
    assert_eq!(app.get("developer", &route).await.expect(200)["health"], "ready");

    crate::support::eventually("a watch", async || {
        stage.tap.is_watching("instances").then_some(()).ok_or_else(String::new)
    })
    .await;
    stage.tap.hold(Some("/instances"));
    stage.tap.expire_watches();
    app.until(&route, |it| it["stale"] == "its watch has expired").await;
    stage.report(leaf, Some(QUOTA), json!({})).await;
    stage.tap.hold(None);
    app.until(&route, |it| it["health"] == "failing" && it["stale"].is_null()).await;

    stage.relay.set_cut(true);
    assert_eq!(app.until(&route, |it| it["stale"].is_string()).await["health"], "failing");
    stage.report(leaf, None, json!({})).await;
    stage.relay.set_cut(false);
    let mended = app.until(&route, |it| it["diagnosis"].is_null() && it["stale"].is_null()).await;

    // Every object is ready, but that has yet to hold for the settling time.
    assert_eq!(mended["health"], "progressing");
    let tree = app.get("developer", &stage.route(store, "/tree")).await.expect(200);
    assert!(outline(&tree["root"]).iter().all(|it| it.ends_with("ready")), "{tree:#}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_server_and_a_silent_watch_show_as_stale() {
    let Some(stage) = Stage::with(&["Store", "Instance", "Queue"]).await else { return };
    let (store, leaf, quiet) = (It("Store", "db"), It("Instance", "db"), It("Queue", "jobs"));
    stage.provide(leaf, json!({})).await;
    stage.compose(store, &[leaf]).await;
    stage.write("kubectl", quiet, json!({"spec": {}})).await;
    let (app, route) = (stage.serve("").await, stage.route(store, ""));
    app.until(&route, |it| it["health"] == "ready").await;
    let lists =
        || ["/instances", "/queues"].map(|it| stage.tap.calls_with(&format!("{it}?&limit=")).len());

    let listed = lists();
    assert!(!listed.contains(&0));

    // Of the part only the watches are silent, and of the claim all calls.
    stage.tap.silence(Some("/instances"));
    stage.report(leaf, Some(QUOTA), json!({})).await;
    stage.tap.hold(Some("/queues"));
    let silent = app.until(&route, |it| it["stale"].is_string()).await;
    assert_eq!([&silent["stale"], &silent["health"]], ["its watch has fallen silent", "ready"]);
    app.until(&stage.route(quiet, ""), |it| it["stale"] == silent["stale"]).await;

    stage.tap.silence(None);
    stage.tap.hold(None);
    app.until(&route, |it| it["health"] == "failing" && it["stale"].is_null()).await;
    app.until(&stage.route(quiet, ""), |it| it["stale"].is_null()).await;
    // A kind that is merely quiet was never in doubt, and nothing was listed again.
    let log = std::fs::read_to_string(app.path("log")).unwrap();
    assert!(log.contains("cannot watch Instance") && !log.contains("cannot watch Store"), "{log}");
    assert_eq!(lists(), listed, "{:#?}", stage.tap.calls_with("limit="));
}

/// Waits until the request has ended, or has found its view to be behind.
async fn held_back(app: &App, request: &Value) {
    let is_held = |it: &Value| {
        let message = it["waitingFor"]["message"].as_str().unwrap_or_default();
        message.ends_with("to catch up with the cluster") || message.ends_with("fallen silent")
    };
    let held = app.until(&route(request, ""), |it| it["done"] == true || is_held(it)).await;
    assert_eq!(held["done"], false, "{held:#}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_update_is_not_ready_while_a_silent_watch_hides_that_its_part_fails() {
    let Some(stage) = Stage::with(&["Store", "Instance"]).await else { return };
    let (app, store, leaf) = (stage.serve("").await, It("Store", "db"), It("Instance", "db"));
    stage.provide(leaf, json!({})).await;
    stage.provision(&app, store, &[leaf]).await;
    let update = stage.ask(&app, store, json!({"action": "update", "spec": {"size": 2}})).await;
    let update = app.until_phase(&app.approve(&update).await, "syncing").await;

    stage.tap.silence(Some("/instances"));
    stage.report(leaf, Some(QUOTA), json!({})).await;
    stage.sync(&update, store).await;
    stage.report(store, None, json!({})).await;
    held_back(&app, &update).await;

    stage.tap.silence(None);
    app.until(&route(&update, ""), |it| it["health"] == "failing").await;
    stage.report(leaf, None, json!({})).await;
    app.until_phase(&update, "ready").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_resource_that_a_silent_watch_has_never_shown_is_not_taken_for_deleted() {
    let Some(stage) = Stage::with(&["Store"]).await else { return };
    let (app, store) = (stage.serve("").await, It("Store", "db"));
    let create = app.approve(&stage.ask(&app, store, json!({"spec": {"size": 1}})).await).await;
    let create = app.until_phase(&create, "syncing").await;
    let deletion = stage.ask(&app, store, json!({"action": "delete", "confirm": "db"})).await;

    stage.tap.silence(Some("/stores"));
    stage.sync(&create, store).await;
    held_back(&app, &app.approve(&deletion).await).await;

    stage.tap.silence(None);
    stage.delete(store).await;
    app.until_phase(&deletion, "deleted").await;
}
