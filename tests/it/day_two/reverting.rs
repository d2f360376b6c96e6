//! Undoing a request.

use serde_json::{Value, json};

use super::{plan, spec_of, valid_plan, warnings};
use crate::deliveries::small::{self, update};
use crate::support::app::{App, Reply, cache, deletion, each, faults, route, text, with};

async fn revert(app: &App, request: &Value, body: Value) -> Reply {
    app.post("developer", &route(request, "/revert"), &body).await
}

fn database(fields: Value) -> Value {
    with(with(cache("payments", "orders"), json!({"product": "postgres"})), fields)
}

#[tokio::test]
async fn a_later_change_to_the_same_field_is_a_conflict() {
    let app = App::dev();
    let created = app.provision(&cache("payments", "cart")).await;
    let first =
        app.provision(&update("payments", "cart", json!({"size": "medium", "replicas": 2}))).await;
    let second = app.provision(&update("payments", "cart", json!({"replicas": 3}))).await;
    let refused = revert(&app, &first, json!({})).await.expect_problem(409, "changed_since");
    assert_eq!(faults(&refused), ["spec.replicas changed_since"]);
    revert(&app, &created, json!({"confirm": "cart"})).await.expect_problem(409, "changed_since");

    let undone = revert(&app, &second, json!({"reason": "Too many"})).await.expect(202);
    assert_eq!(
        text(&undone["reason"]),
        format!("Too many\n\nThis reverts request {}.", text(&second["id"]))
    );
    revert(&app, &undone, json!({})).await.expect_problem(409, "not_merged");
    app.until_phase(&app.approve(&undone).await, "ready").await;
    assert_eq!(revert(&app, &second, json!({})).await.expect(202)["phase"], "unchanged");
    assert_eq!(
        *spec_of(&valid_plan(&app, &json!({"revert": first["id"]})).await),
        json!({"region": "eu-west-1"})
    );
}

#[tokio::test]
async fn undoing_a_create_is_a_delete_with_its_guards_and_undoing_that_brings_no_data_back() {
    let app = App::dev();
    let protected = app
        .provision(&database(json!({"name": "kept", "spec": {"deletionProtection": true}})))
        .await;
    revert(&app, &protected, json!({"confirm": "kept"})).await.expect_problem(409, "protected");

    let both =
        [database(json!({"spec": {"deletionProtection": false}})), cache("payments", "cart")];
    let created = app.provision(&json!({"changes": both})).await;
    let half = revert(&app, &created, json!({"confirm": "orders"})).await.expect(422);
    assert_eq!(faults(&half), ["changes[1].confirm confirmation_mismatch"]);
    let deleting = revert(&app, &created, json!({"confirm": "orders, cart"})).await.expect(202);
    assert_eq!(
        (each(&deleting["changes"], "action"), &deleting["needsReview"]),
        (vec!["delete"; 2], &json!(true))
    );
    let deleted = app.until_phase(&app.approve(&deleting).await, "deleted").await;

    let back = valid_plan(&app, &json!({"revert": deleted["id"]})).await;
    assert_eq!((spec_of(&back), warnings(&back)), (spec_of(&created), vec!["not_undone"]));
    assert_eq!(back["needsReview"], true);
}

#[tokio::test]
async fn a_grown_disk_stays_and_the_rest_is_undone() {
    let app = App::dev();
    app.provision(&database(json!({"spec": {"storageGB": 50}}))).await;
    let change = |spec| database(json!({"action": "update", "spec": spec}));
    let grown = app.provision(&change(json!({"storageGB": 100, "size": "medium"}))).await;
    let undone = valid_plan(&app, &json!({"revert": grown["id"]})).await;
    assert_eq!(each(&undone["changes"][0]["fields"], "field"), ["spec.size"]);
    assert_eq!(
        [&undone["warnings"][0]["field"], &undone["warnings"][0]["code"]],
        ["spec.storageGB", "not_undone"]
    );

    let only = app.provision(&change(json!({"storageGB": 200}))).await;
    let refused = revert(&app, &only, json!({})).await.expect_problem(409, "cannot_undo");
    assert_eq!(faults(&refused), ["spec.storageGB not_undone"]);
}

#[tokio::test]
async fn an_expiry_is_undone_and_only_what_may_be_read_and_requested_is() {
    let app = App::serve(&small::config());
    app.provision(&cache("prod", "cart")).await;
    let expiring =
        app.provision(&with(update("prod", "cart", json!({})), json!({"ttl": "7d"}))).await;
    let undone = valid_plan(&app, &json!({"revert": expiring["id"]})).await;
    assert_eq!(
        undone["changes"][0]["manifest"]["metadata"],
        json!({"name": "cart", "namespace": "prod"})
    );

    app.post("tester", &route(&expiring, "/revert"), &json!({}))
        .await
        .expect_problem(404, "not_found");
    let mixed = with(
        deletion("cache", "prod", "cart"),
        json!({"revert": expiring["id"], "action": null, "product": null}),
    );
    assert_eq!(
        faults(&plan(&app, &mixed).await),
        ["name unknown_field", "namespace unknown_field"]
    );
}
