//! Changing a manifest that is in Git.

use serde_json::{Value, json};

use crate::support::app::{
    App, SIMULATED, cache, cache_manifest, faults, route, text, usual_access, with,
};

fn update(change: Value) -> Value {
    with(
        json!({"action": "update", "product": "valkeycache", "namespace": "payments", "name": "cart"}),
        change,
    )
}

#[tokio::test]
async fn an_update_changes_its_own_lines_and_is_ready_only_once_it_is_live() {
    let app = App::dev();
    let file = format!(
        "# Ours\n{}  replicas: 1 # for now\n---\n{}",
        cache_manifest("payments", "cart"),
        cache_manifest("payments", "other")
    );
    app.repo().write("main", &[("team.yaml", &file)]);
    app.until("/v1/resources?health=ready", |it| it["total"] == 2).await;

    let done = app.provision(&update(json!({"spec": {"replicas": 3}}))).await;
    assert_eq!(done["files"][0]["action"], "update");
    assert_eq!(app.repo().files("main")["team.yaml"], file.replace("replicas: 1", "replicas: 3"));
    let resource = app.get("viewer", "/v1/resources/valkeycache/payments/cart").await.expect(200);
    assert_eq!(resource["status"]["conditions"][1]["observedGeneration"], 3);

    let same = app
        .submit(&update(
            json!({"patch": [{"op": "replace", "path": "/spec/replicas", "value": 3}]}),
        ))
        .await;
    assert_eq!(
        (&same["phase"], &same["succeeded"], &same["pullRequest"]),
        (&json!("unchanged"), &json!(true), &Value::Null)
    );
}

#[tokio::test]
async fn transition_rules_compare_with_the_manifest_in_git() {
    let app = App::dev();
    app.post("developer", "/v1/requests", &update(json!({})))
        .await
        .expect_problem(404, "not_found");
    app.provision(&cache("payments", "cart")).await;

    let moved = app
        .post("developer", "/v1/requests", &update(json!({"spec": {"region": "us-east-1"}})))
        .await
        .expect(422);
    assert_eq!(moved["errors"][0]["field"], "spec.region");
    assert!(text(&moved["detail"]).contains("region cannot change"), "{moved}");

    let doubling = vec![json!({"op": "copy", "from": "/spec", "path": "/spec/network"}); 100];
    for (patch, code) in [
        (
            json!([{"op": "replace", "path": "/metadata/namespace", "value": "search"}]),
            "identity_changed",
        ),
        (json!([{"op": "remove", "path": "/spec/nothing"}]), "patch_failed"),
        (json!(doubling), "patch_failed"),
    ] {
        let problem = app
            .post("developer", "/v1/requests", &update(json!({"patch": patch})))
            .await
            .expect(422);
        assert!(matches!(&faults(&problem)[..], [only] if only.ends_with(code)), "{problem:#}");
    }

    app.submit(&update(json!({"spec": {"replicas": 2}}))).await;
    app.post("developer", "/v1/requests", &update(json!({"spec": {"replicas": 3}})))
        .await
        .expect_problem(409, "change_pending");
}

#[tokio::test]
async fn a_fix_supersedes_the_failing_request_and_whoever_waited_follows_the_fix() {
    let app = App::dev();
    let broken = app.approve(&app.submit(&failing("cart")).await).await;
    let later =
        app.submit(&with(cache("payments", "sessions"), json!({"after": [broken["id"]]}))).await;
    app.until(&route(&broken, ""), |it| it["health"] == "failing").await;

    let mut mend = update(json!({}));
    mend["annotations"] = json!({"sandbox.claimdesk.io/fail": null});
    let fix = app.provision(&mend).await;
    assert_eq!(app.until_phase(&broken, "superseded").await["supersededBy"], json!([fix["id"]]));
    app.until_phase(&later, "in_review").await;
}

fn failing(name: &str) -> Value {
    with(cache("payments", name), json!({"annotations": {"sandbox.claimdesk.io/fail": "true"}}))
}

#[tokio::test]
async fn a_change_to_one_resource_does_not_hide_the_failure_of_another() {
    let app = App::dev();
    let both = app
        .approve(
            &app.submit(&json!({"changes": [cache("payments", "cart"), failing("broken")]})).await,
        )
        .await;
    app.until(&route(&both, ""), |it| it["health"] == "failing").await;
    app.provision(&update(json!({"labels": {"tier": "gold"}}))).await;
    let same = app.submit(&update(json!({"name": "broken"}))).await;
    let mut waiting = Vec::new();
    for (name, before) in [("a", &both), ("b", &same)] {
        let request =
            app.submit(&with(cache("payments", name), json!({"after": [before["id"]]}))).await;
        waiting.push(
            app.until(&route(&request, ""), |it| {
                it["waitingFor"].to_string().contains("Instance/broken")
            })
            .await,
        );
    }

    // A file that does not parse for a moment ends nothing, and a fix by hand counts.
    let path = "claims/payments/valkeycache-broken.yaml";
    app.repo().write("main", &[(path, "kind: [")]);
    let blind = app.until(&route(&both, ""), |it| it["health"] == "unknown").await;
    assert_eq!(blind["phase"], "provisioning");
    app.repo().write("main", &[(path, &cache_manifest("payments", "broken"))]);
    app.until_phase(&both, "superseded").await;
    for request in &waiting {
        app.until_phase(request, "in_review").await;
    }
}

#[tokio::test]
async fn a_region_with_nothing_to_change_still_has_to_be_ready() {
    let app = App::dev();
    let request = app.approve(&app.submit(&failing("cart-eu-west-1")).await).await;
    app.until(&route(&request, ""), |it| it["health"] == "failing").await;
    let parent = app.submit(&update(json!({"regions": ["eu-west-1"]}))).await;
    assert_eq!(app.until(&route(&parent, ""), |it| it["health"] == "failing").await["done"], false);
}

#[tokio::test]
async fn nothing_is_called_unchanged_on_an_old_view_of_git() {
    let app = App::serve(&format!("{SIMULATED}poll_seconds = 3600\n{}", usual_access(&["*"])));
    let created = app.provision(&cache("payments", "cart")).await;
    let drifted = format!("{}  replicas: 4\n", cache_manifest("payments", "cart"));
    app.repo().write("main", &[(text(&created["files"][0]["path"]), &drifted)]);
    let mut back = update(json!({}));
    back["spec"] = json!({"replicas": null});
    assert_eq!(app.submit(&back).await["phase"], "queued");
}

#[tokio::test]
async fn removing_the_last_key_of_a_map_removes_the_map() {
    let app = App::dev();
    let tagged = json!({"labels": {"a": "b"}, "spec": {"tags": {"a": "b"}}});
    app.provision(&with(cache("payments", "cart"), tagged)).await;
    let mut untag = update(json!({}));
    (untag["labels"], untag["spec"]) = (json!({"a": null}), json!({"tags": {"a": null}}));
    let done = app.provision(&untag).await;
    assert_eq!(done["files"][0]["content"], cache_manifest("payments", "cart"));
}
