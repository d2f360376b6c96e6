//! Changing a manifest that is in Git.

use serde_json::{Value, json};

use crate::support::app::{App, cache, cache_manifest, faults, route, text, with};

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
    assert_eq!(resource["status"]["conditions"][1]["observedGeneration"], 2);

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
    let failing = with(
        cache("payments", "cart"),
        json!({"annotations": {"sandbox.claimdesk.io/fail": "true"}}),
    );
    let broken = app.approve(&app.submit(&failing).await).await;
    let later =
        app.submit(&with(cache("payments", "sessions"), json!({"after": [broken["id"]]}))).await;
    app.until(&route(&broken, ""), |it| it["health"] == "failing").await;

    let mut mend = update(json!({}));
    mend["annotations"] = json!({"sandbox.claimdesk.io/fail": null});
    let fix = app.provision(&mend).await;
    assert_eq!(app.until_phase(&broken, "superseded").await["supersededBy"], fix["id"]);
    app.until_phase(&later, "in_review").await;
}
