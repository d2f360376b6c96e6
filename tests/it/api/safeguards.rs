//! What stands between a request and lost data: protection, unique values, and what goes meanwhile.

use futures::future::join_all;
use serde_json::{Value, json};

use crate::support::app::{
    App, SIMULATED, cache, cache_manifest, deletion, each, faults, route, text, token,
    usual_access, with,
};
use crate::support::{eventually, project};

fn ledger(more: Value) -> Value {
    with(with(cache("payments", "ledger"), json!({"product": "postgres"})), more)
}

fn network() -> Value {
    with(cache("payments", "main"), json!({"product": "network", "spec": {"cidr": "10.1.0.0/16"}}))
}

fn on_network(body: Value) -> Value {
    with(body, json!({"spec": {"network": {"name": "main"}}}))
}

fn failing(body: Value, way: &str) -> Value {
    with(body, json!({"annotations": {"sandbox.claimdesk.io/fail": way}}))
}

fn traffic(namespace: &str, name: &str, hostname: &str) -> Value {
    let targets =
        ["eu-west-1", "us-east-1"].map(|it| json!({"region": it, "hostname": "a.example.com"}));
    json!({"product": "trafficpolicy", "namespace": namespace, "name": name,
        "spec": {"hostname": hostname, "hostedZoneId": "Z1", "targets": targets}})
}

async fn plan(app: &App, body: &Value) -> Value {
    app.post("developer", "/v1/plans", body).await.expect(200)
}

/// With the example policies, by which a small development database merges by itself.
async fn with_ledger() -> App {
    let app = App::dev_with(&["--policies", project("platform/policies").to_str().unwrap()]);
    app.until_phase(&app.submit(&ledger(json!({}))).await, "ready").await;
    app
}

/// Waits until the object is gone, and only a part that cannot be deleted is left.
async fn until_only_parts_are_left(app: &App, name: &str) {
    let tree = format!("/v1/resources/valkeycache/payments/{name}/tree");
    app.until(&tree, |it| it["root"]["presence"] == "absent").await;
}

#[tokio::test]
async fn a_database_is_protected_until_a_person_has_lifted_that() {
    let app = with_ledger().await;
    let delete = deletion("postgres", "payments", "ledger");
    let refusal = app.post("developer", "/v1/requests", &delete).await;
    assert_eq!(
        refusal.expect_problem(409, "protected")["detail"],
        "spec.deletionProtection: protects it from deletion (set spec.deletionProtection to \
         false in an update, and delete once that is ready)"
    );
    let expiring = plan(&app, &ledger(json!({"action": "update", "ttl": "1d"}))).await;
    assert_eq!(each(&expiring["warnings"], "code"), ["protected"]);

    let lift = ledger(json!({"action": "update", "spec": {"deletionProtection": false}}));
    let lift = app.until_waiting(&app.submit(&lift).await, "review").await;
    assert_eq!((&lift["needsReview"], &lift["autoMerge"]), (&json!(true), &Value::Null));
    let body = app.pull(&lift)["body"].take();
    assert!(
        text(&body)
            .starts_with("**⚠️ Risk**\n\n```text\n spec.deletionProtection: is switched off, so")
    );
    app.until_phase(&app.approve(&lift).await, "ready").await;
    app.until_phase(&app.approve(&app.submit(&delete).await).await, "deleted").await;
}

#[tokio::test]
async fn protection_that_only_git_has_lifted_still_holds() {
    let app = App::dev();
    app.provision(&ledger(json!({}))).await;
    let lift = ledger(json!({"action": "update", "spec": {"deletionProtection": false}}));
    let lift = app.approve(&app.submit(&failing(lift, "suspended")).await).await;
    app.until_phase(&lift, "syncing").await;
    let refused = plan(&app, &deletion("postgres", "payments", "ledger")).await;
    assert_eq!(
        each(&refused["errors"], "message"),
        ["still protects it from deletion on the cluster"]
    );
}

#[tokio::test]
async fn no_policy_merges_a_change_of_composition() {
    let app = with_ledger().await;
    let update = |more| ledger(with(json!({"action": "update"}), more));
    let harmless = plan(&app, &update(json!({"spec": {"backupRetentionDays": 8}}))).await;
    assert_eq!(harmless["autoMerge"], "small-development");
    for change in [
        json!({"composition": {"name": "postgres-database-gcp"}}),
        json!({"composition": {"labels": {"provider": "gcp"}}}),
        json!({"spec": {"crossplane": {"compositionRevisionRef": {"name": "other-1"}}}}),
    ] {
        let plan = plan(&app, &update(change)).await;
        let verdict = json!([plan["valid"], plan["needsReview"], plan["autoMerge"]]);
        assert_eq!(verdict, json!([true, true, null]), "{plan:#}");
    }
}

#[tokio::test]
async fn what_is_not_pruned_is_said_to_stay_and_saves_nothing() {
    let app = App::dev();
    let mark = "  annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}\nspec:";
    let delivery = json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"name": "kept", "namespace": "flux-system"},
        "spec": {"path": "./kept", "prune": false, "sourceRef": {"kind": "GitRepository", "name": "repo"}}});
    app.commit(&[
        ("marked.yaml", &cache_manifest("payments", "marked").replace("spec:", mark)),
        ("clusters/kept.yaml", &delivery.to_string()),
        ("kept/delivered.yaml", &cache_manifest("payments", "delivered")),
    ])
    .await;
    for (name, why) in [
        ("marked", "it has kustomize.toolkit.fluxcd.io/prune: disabled"),
        ("delivered", "its delivery has pruning off"),
    ] {
        let request = app.open(&deletion("valkeycache", "payments", name)).await;
        let id = format!("valkeycache payments/{name}");
        let stays = format!("{id} leaves Git but stays on the cluster and in the cloud: {why}");
        assert_eq!(
            each(&request["warnings"], "message"),
            [&format!("{id} is deleted once it is pruned"), &stays]
        );
        assert_eq!([&request["cost"]["monthly"], &request["cost"]["change"]], [40.0, 0.0]);
        assert!(text(&app.pull(&request)["body"]).contains(&stays));
    }
}

#[tokio::test]
async fn a_unique_value_has_one_holder_in_a_request_among_requests_and_in_git() {
    let grant = "[[grants]]\ngroups = ['search']\nrights = ['request']\nnamespaces = ['search']\n";
    let app =
        App::serve(&[SIMULATED, &usual_access(&["*"]), &token("search", "search"), grant].concat());
    let shop = |namespace, name: &str| traffic(namespace, name, "shop.example.com");
    let twice = json!({"changes": [shop("payments", "a"), shop("payments", "b")]});
    assert_eq!(faults(&plan(&app, &twice).await), ["changes[1].spec.hostname not_unique"]);

    let submit = async |n| {
        app.post("developer", "/v1/requests", &shop("payments", &format!("front-{n}"))).await
    };
    let (mut won, lost): (Vec<_>, Vec<_>) =
        join_all((0..6).map(submit)).await.into_iter().partition(|it| it.status == 202);
    assert_eq!(won.len(), 1);
    lost.into_iter().for_each(|it| _ = it.expect_problem(409, "not_unique"));
    let winner = won.remove(0).body;

    let refusal = async |token| {
        let reply = app.post(token, "/v1/requests", &shop("search", "front")).await;
        text(&reply.expect_problem(409, "not_unique")["errors"][0]["message"]).to_owned()
    };
    assert_eq!(
        refusal("search").await,
        "must be unique, and this value is held by an open request"
    );
    app.until_phase(&app.approve(&winner).await, "ready").await;
    assert_eq!(refusal("search").await, "must be unique, and another resource has this value");
    let name = text(&winner["changes"][0]["name"]);
    assert!(refusal("developer").await.contains(&format!("trafficpolicy payments/{name}")));

    // Nothing orders the deletion before the creation, which could then lose what it has adopted.
    let delete = deletion("trafficpolicy", "payments", name);
    let swap = json!({"changes": [delete, shop("payments", "next")]});
    assert_eq!(faults(&plan(&app, &swap).await), ["changes[1].spec.hostname not_unique"]);
    let update = json!({"action": "update", "spec": {"ttlSeconds": 60}});
    app.provision(&with(shop("payments", name), update)).await;
    app.until_phase(&app.approve(&app.submit(&delete).await).await, "deleted").await;
    app.submit(&shop("payments", "next")).await;
}

#[tokio::test]
async fn a_unique_value_that_is_pushed_during_the_review_is_a_conflict() {
    let app = App::dev();
    let request = app.open(&traffic("payments", "front", "shop.example.com")).await;
    let rival = with(
        request["changes"][0]["manifest"].clone(),
        json!({"metadata": {"namespace": "search"}}),
    );
    app.commit(&[("rival.json", &rival.to_string())]).await;
    let held = app.until_waiting(&app.approve(&request).await, "conflict").await;
    let message = text(&held["waitingFor"]["message"]);
    assert!(message.contains("must be unique, and another resource has this value"), "{message}");
}

#[tokio::test]
async fn a_network_is_in_use_while_a_cache_on_it_is_stuck_deleting() {
    let app = App::dev();
    let stuck = failing(on_network(cache("payments", "cart")), "deletion-blocked");
    app.provision(&json!({"changes": [network(), stuck]})).await;
    app.approve(&app.submit(&deletion("valkeycache", "payments", "cart")).await).await;
    until_only_parts_are_left(&app, "cart").await;
    let refusal =
        app.post("developer", "/v1/requests", &deletion("network", "payments", "main")).await;
    assert!(text(&refusal.expect_problem(409, "in_use")["detail"]).contains("payments/cart"));
}

#[tokio::test]
async fn a_database_and_the_deletion_of_its_network_are_never_both_merged() {
    let app = App::dev();
    app.provision(&network()).await;
    let delete = deletion("network", "payments", "main");
    let database = app.open(&on_network(ledger(json!({})))).await;
    app.until_phase(&app.approve(&app.submit(&delete).await).await, "deleted").await;
    let held = app.until_waiting(&app.approve(&database).await, "conflict").await;
    let message = text(&held["waitingFor"]["message"]);
    assert!(message.contains("names network payments/main, which has been deleted"), "{message}");
    app.post("developer", &route(&database, "/cancel"), &json!({})).await.expect(200);
    app.until_phase(&database, "cancelled").await;

    app.provision(&network()).await;
    let delete = app.open(&delete).await;
    app.provision(&on_network(ledger(json!({})))).await;
    let held = app.until_waiting(&app.approve(&delete).await, "conflict").await;
    let message = text(&held["waitingFor"]["message"]);
    assert!(message.contains("is in use by postgresdatabase payments/ledger"), "{message}");
}

#[tokio::test]
async fn a_name_is_held_while_its_deletion_hangs_beside_a_create() {
    let app = App::dev();
    let stuck = failing(cache("payments", "stuck"), "deletion-blocked");
    app.provision(&json!({"changes": [stuck, cache("payments", "gone")]})).await;
    let [stuck, gone] = ["stuck", "gone"].map(|it| deletion("valkeycache", "payments", it));
    let swap = app.submit(&json!({"changes": [stuck, gone, cache("payments", "new")]})).await;
    app.until_phase(&app.approve(&swap).await, "provisioning").await;
    until_only_parts_are_left(&app, "stuck").await;
    eventually("the name of what is gone", async || {
        let plan = plan(&app, &cache("payments", "gone")).await;
        if plan["valid"] == true { Ok(()) } else { Err(format!("{plan:#}")) }
    })
    .await;
    let refusal = app.post("developer", "/v1/requests", &cache("payments", "stuck")).await;
    refusal.expect_problem(409, "name_taken");
}
