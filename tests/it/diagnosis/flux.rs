//! Each way in which the simulated Flux can be told to fail.

use serde_json::{Value, json};

use super::Sandbox;
use crate::support::app::{route, text, with};

fn request(name: &str, way: &str) -> Value {
    let annotations = json!({"sandbox.claimdesk.io/fail": way});
    json!({"product": "store", "namespace": name, "name": name, "spec": {}, "annotations": annotations})
}

#[tokio::test]
async fn a_merge_is_held_up_alone_and_arrives_once_the_annotation_is_lifted() {
    let Sandbox { app, .. } = &Sandbox::start().await;
    for (way, rule) in [
        ("suspended", "gitops-suspended"),
        ("not-covered", "gitops-not-covered"),
        ("broken-file", "gitops-build-failing"),
        ("gitops-apply", "gitops-blocked"),
    ] {
        let held = app.approve(&app.submit(&request(way, way)).await).await;
        let held = app.until(&route(&held, ""), |it| it["diagnosis"]["rule"] == rule).await;
        assert_eq!(held["phase"], "syncing", "{way}");
    }
    let late = app.approve(&app.submit(&request("late", "not-fetched")).await).await;
    app.provision(&with(request("suspended", "false"), json!({"name": "neighbour"}))).await;
    let late = app.read(&late).await;
    assert!(text(&late["waitingFor"]["message"]).contains("Flux to fetch"), "{late:#}");

    app.provision(&with(request("suspended", "false"), json!({"action": "update"}))).await;
}

#[tokio::test]
async fn with_pruning_off_a_deleted_resource_stays() {
    let Sandbox { app, .. } = &Sandbox::start().await;
    app.provision(&request("kept", "prune-off")).await;
    let deletion = json!({"action": "delete", "product": "store", "namespace": "kept", "name": "kept", "confirm": "kept"});
    let deletion = app.approve(&app.submit(&deletion).await).await;
    app.until(&route(&deletion, ""), |it| it["diagnosis"]["rule"] == "gitops-prune-off").await;
    let kept = app.get("admin", "/v1/resources/store/kept/kept").await.expect(200);
    assert_eq!(kept["drift"]["state"], "not_in_git");
}
