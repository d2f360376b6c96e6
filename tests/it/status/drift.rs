//! Git against the live object.

use serde_json::json;

use super::stage::{It, Stage};

#[tokio::test(flavor = "multi_thread")]
async fn drift_names_each_field_and_who_keeps_changing_it() {
    let Some(stage) = Stage::with(&["Store"]).await else { return };
    let app = stage.serve("").await;
    let (store, stray) = (It("Store", "db"), It("Store", "stray"));
    let route = stage.route(store, "");
    stage.provision(&app, store, &[It("Secret", "login")]).await;
    let drift = &app.get("developer", &route).await.expect(200)["drift"];
    assert_eq!(*drift, json!({"state": "in_sync", "fields": [], "flipping": []}));

    stage
        .write("kubectl", store, json!({"spec": {"size": 9, "tier": "gold", "public": true}}))
        .await;
    stage.report(store, None, json!({})).await;
    let drifted = app.until(&route, |it| it["drift"]["state"] == "drifted").await;
    assert_eq!(drifted["health"], "progressing");
    assert_eq!(drifted["diagnosis"]["summary"], "Store/db differs from Git in spec.size");
    assert_eq!(
        drifted["drift"]["fields"],
        json!([
            {"field": "spec.size", "git": 1, "live": 9, "managers": ["kubectl"]},
            {"field": "spec.tier", "git": "basic", "live": "gold", "managers": ["kubectl"]},
            {"field": "spec.public", "git": null, "live": true, "managers": ["kubectl"]},
        ])
    );

    for (manager, size) in [("flux", 1), ("scaler", 9), ("flux", 1)] {
        stage.write(manager, store, json!({"spec": {"size": size}})).await;
    }
    let fought = app.until(&route, |it| it["drift"]["flipping"][0].is_object()).await;
    let managers = ["argocd", "flux", "kubectl", "scaler"];
    assert_eq!(
        fought["drift"]["flipping"],
        json!([{"field": "spec.size", "values": [1, 9], "managers": managers}])
    );

    stage.compose(stray, &[]).await;
    app.until(&stage.route(stray, ""), |it| it["drift"]["state"] == "not_in_git").await;
    stage.delete(store).await;
    let lost = app.until(&route, |it| it["drift"]["state"] == "not_on_cluster").await;
    assert_eq!(lost["health"], "missing");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_field_that_git_has_dropped_by_hand_has_to_leave_the_cluster_before_it_is_ready() {
    let Some(stage) = Stage::with(&["Store"]).await else { return };
    let (app, store) = (stage.serve("").await, It("Store", "db"));
    stage.provision(&app, store, &[]).await;
    let (path, manifest) = app.repo().files("main").pop_first().unwrap();
    app.repo().write("main", &[(&path, &manifest.replace("\n  size: 1", " {}"))]);
    let seen = app.until(&stage.route(store, ""), |it| it["manifest"]["spec"] == json!({})).await;
    assert_eq!(seen["health"], "progressing");
}
