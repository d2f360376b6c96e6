//! What cannot be seen is not called ready.

use serde_json::json;

use super::QUOTA;
use super::stage::{It, Stage, outline};
use crate::support::app::text;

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
    let is_reconciled = |it: &serde_json::Value| {
        it["root"]["health"] == "ready" && it["root"]["children"][1].is_object()
    };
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
