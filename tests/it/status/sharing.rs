//! Two managed resources for one cloud resource.

use serde_json::{Value, json};

use super::stage::{It, Stage};
use crate::support::app::{route, with};

async fn provide(stage: &Stage, it: It, name: &str, spec: Value) {
    let named = json!({
        "metadata": {"annotations": {"crossplane.io/external-name": name}},
        "spec": with(json!({"forProvider": {}}), spec),
    });
    stage.write("crossplane", it, named).await;
    stage.report(it, None, json!({})).await;
}

fn is_in_conflict(it: &Value) -> bool {
    it["health"] == "failing" && it["diagnosis"]["cause"] == "name-conflict"
}

#[tokio::test(flavor = "multi_thread")]
async fn both_resources_show_it_until_one_has_another_name_or_both_leave_it_behind() {
    let Some(stage) = Stage::with(&["Store", "Instance"]).await else { return };
    let app = stage.serve("").await;
    let [one, other] = [It("Store", "one"), It("Store", "other")];
    let [first, second] = [It("Instance", "first"), It("Instance", "second")];
    let until_both = async |test: fn(&Value) -> bool| {
        for store in [one, other] {
            app.until(&stage.route(store, ""), test).await;
        }
    };
    provide(&stage, first, "orders", json!({})).await;
    stage.provision(&app, one, &[first]).await;
    provide(&stage, second, "orders", json!({})).await;
    stage.compose(other, &[second]).await;
    until_both(is_in_conflict).await;

    provide(&stage, second, "stock", json!({})).await;
    until_both(|it| it["health"] == "ready").await;

    let orphan = json!({"deletionPolicy": "Orphan"});
    provide(&stage, second, "orders", orphan.clone()).await;
    until_both(is_in_conflict).await;
    provide(&stage, first, "orders", orphan).await;
    until_both(|it| it["health"] == "ready").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_update_that_drops_a_part_and_adds_another_of_its_name_is_never_ready() {
    let Some(stage) = Stage::with(&["Store", "Instance"]).await else { return };
    let mut app = stage.serve("").await;
    let [store, old, new] = [It("Store", "db"), It("Instance", "old"), It("Instance", "new")];
    provide(&stage, old, "orders", json!({})).await;
    stage.provision(&app, store, &[old]).await;

    let update = stage.ask(&app, store, json!({"action": "update", "spec": {"size": 2}})).await;
    let update = app.until_phase(&app.approve(&update).await, "syncing").await;
    app.kill();
    stage.sync(&update, store).await;
    stage.delete(old).await;
    provide(&stage, new, "orders", json!({})).await;
    stage.compose(store, &[new]).await;
    app.restart();

    app.until(&stage.route(store, ""), |it| it["health"] == "ready").await;
    let needs_person = |it: &Value| it["waitingFor"]["needsPerson"] == true;
    let held = app.until(&route(&update, ""), needs_person).await;
    assert!(held["phase"] == "provisioning" && is_in_conflict(&held), "{held:#}");
}
