//! What policies see, what they do, and when they are asked.

use serde_json::json;

use super::{GuardedService, LARGE_NEEDS_SRE, NONE, sized, update};
use crate::support::app::{
    cache, cache_manifest, deletion, each, faults, phases, route, text, with,
};

const NO_LARGE: &str = "
name: no-large
match: {actions: [create, update]}
when: object.spec.size == 'large'
effect: deny
field: spec.size
message: is too big
hint: take medium
";
const MERGE_SMALL: &str = "
{name: small, when: \"object == null || object.spec.size == 'small'\", effect: auto-merge}
";

#[tokio::test]
async fn a_denial_comes_in_the_plan_and_at_the_submit_beside_other_faults() {
    let service = GuardedService::with(NO_LARGE);
    let body = with(sized("cart", "large"), json!({"spec": {"replicas": "two"}}));
    let plan = service.plan("developer", &body).await;
    assert_eq!(faults(&plan), ["spec.replicas wrong_type", "spec.size policy_denied"]);

    let refused = service.post("admin", "/v1/requests", &sized("cart", "large")).await;
    assert_eq!(
        refused.expect_problem(422, "policy_denied")["errors"],
        json!([{"field": "spec.size", "code": "policy_denied", "message": "is too big (policy no-large)", "hint": "take medium"}])
    );
    let both = json!({"changes": [sized("a", "small"), sized("b", "large")]});
    assert_eq!(
        faults(&service.plan("developer", &both).await),
        ["changes[1].spec.size policy_denied"]
    );

    let request = service.open(&sized("cart", "small")).await;
    let larger = json!({"spec": {"size": "large"}});
    service.amend("developer", &request, &larger).await.expect_problem(422, "policy_denied");
    let path = format!("/v1/plans?amends={}", text(&request["id"]));
    assert_eq!(
        faults(&service.post("developer", &path, &larger).await.expect(200)),
        ["spec.size policy_denied"]
    );
}

#[tokio::test]
async fn a_policy_sees_defaults_the_old_object_the_caller_and_the_cost() {
    let service = GuardedService::with(
        "
name: echo
effect: warn
message: the expression failed
messageExpression: >-
  '%s %s in %s by %s/%s %s, %s to %s, %.0f, %s %s'.format([action, resource.name, resource.region, caller.id,
  caller.actor.id, caller.groups[0], oldObject.spec.size, object.spec.size, cost.change,
  object.metadata.labels['cost-center'], resource.composition.labels.provider])
",
    );
    service.commit(&[("cart.yaml", &cache_manifest("payments", "cart"))]).await;
    let body = update("cart", json!({"spec": {"size": "medium"}, "labels": {"cost-center": "42"}}));
    assert_eq!(
        each(&service.plan("agent", &body).await["warnings"], "message"),
        [
            "update cart in eu-west-1 by developer/agent developers, small to medium, 140, 42 aws (policy echo)"
        ]
    );
    let plan = service.plan("developer", &body).await;
    assert_eq!(each(&plan["warnings"], "message"), ["the expression failed (policy echo)"]);
    assert_eq!(plan["valid"], true);
}

#[tokio::test]
async fn a_policy_that_cannot_be_evaluated_denies_whatever_its_effect() {
    let service = GuardedService::with(NONE);
    let endless = "[0,1,2,3,4,5,6,7,8,9]";
    let endless = (0..7).fold("true".to_owned(), |inner, _| format!("{endless}.all(x, {inner})"));
    for (effect, when, why) in [
        ("auto-merge", "object.spec.colour == 'red'", "no such key: colour"),
        ("warn", "object.spec.size", "it gives string, not true or false"),
        ("require-approval", &endless, "it takes more than 1000000 steps"),
    ] {
        service
            .reload(
                &json!({"name": "odd", "effect": effect, "when": when, "message": "m"}).to_string(),
            )
            .await;
        let refused = service.post("developer", "/v1/requests", &cache("payments", "cart")).await;
        let problem = refused.expect_problem(422, "policy_denied");
        assert!(text(&problem["detail"]).contains(why), "{problem}");
    }
}

#[tokio::test]
async fn a_bad_file_at_a_reload_leaves_the_last_good_set_in_force() {
    let service = GuardedService::with(NO_LARGE);
    let entry = service
        .reload("name: no-large\neffect: deny\nmessage: m\nwhen: objet.spec.size == 1")
        .await;
    assert_eq!(entry["outcome"], "refused");
    assert!(
        text(&entry["message"]).contains("policies.yaml: policy no-large: when: is not valid CEL"),
        "{entry}"
    );
    assert_eq!(service.plan("developer", &sized("cart", "large")).await["valid"], false);
    assert!(text(&service.get("", "/metrics").await.body).contains("claimdesk_rules_stale 1"));

    assert_eq!(service.reload(LARGE_NEEDS_SRE).await["message"], "The policies are now: large");
    assert_eq!(service.plan("developer", &sized("cart", "large")).await["valid"], true);
    assert!(text(&service.get("", "/metrics").await.body).contains("claimdesk_rules_stale 0"));
}

#[tokio::test]
async fn policies_are_asked_again_before_the_merge() {
    let service = GuardedService::with(NONE);
    let request = service.open(&sized("cart", "large")).await;
    service.reload(NO_LARGE).await;
    let held = service.until_waiting(&service.approve(&request).await, "conflict").await;
    assert!(text(&held["waitingFor"]["message"]).contains("(policy no-large)"), "{held}");

    // The admin who has approved is not in the group that is now asked for.
    service.reload(LARGE_NEEDS_SRE).await;
    let held = service.until_waiting(&request, "approval").await;
    assert_eq!((&held["phase"], &held["approval"]), (&json!("in_review"), &json!(null)));
    assert!(service.repo().files("main").is_empty());

    service.until_phase(&service.approve_as("sre", &request).await.expect(200), "ready").await;
    let refusals = service.get("admin", "/v1/audit?action=merge&outcome=refused").await.expect(200);
    assert_eq!(refusals["items"][0]["code"], "policy_denied");
}

#[tokio::test]
async fn what_a_policy_lets_through_merges_by_itself_unless_a_person_has_to_look() {
    let service = GuardedService::with(MERGE_SMALL);
    assert_eq!(service.plan("developer", &sized("cart", "small")).await["autoMerge"], "small");
    let ready = service.until_phase(&service.submit(&sized("cart", "small")).await, "ready").await;
    assert_eq!(phases(&ready), ["queued", "in_review", "syncing", "provisioning", "ready"]);
    assert_eq!([&ready["approval"]["by"], &ready["autoMerge"]], ["policy:small", "small"]);

    let bucket = "apiVersion: platform.example.com/v1alpha1\nkind: ObjectBucket\n\
                  metadata: {name: logs, namespace: payments}\n\
                  spec: {region: eu-west-1, deletionProtection: false}\n";
    service.commit(&[("logs.yaml", bucket)]).await;
    for body in [
        json!({"changes": [sized("a", "small"), sized("b", "medium")]}),
        deletion("objectbucket", "payments", "logs"),
    ] {
        let request = service.until_waiting(&service.submit(&body).await, "review").await;
        assert_eq!((&request["autoMerge"], &request["approval"]), (&json!(null), &json!(null)));
    }
}

#[tokio::test]
async fn a_merge_by_policy_is_taken_back_with_the_policy_and_not_given_afterwards() {
    let service = GuardedService::with(NONE);
    let first = service.open(&sized("first", "small")).await;
    service.reload(MERGE_SMALL).await;
    let second =
        service.submit(&with(sized("second", "small"), json!({"after": [first["id"]]}))).await;
    assert_eq!([&second["phase"], &second["autoMerge"]], ["waiting", "small"]);
    assert!(service.read(&first).await["approval"].is_null());

    service.reload(NONE).await;
    service.approve(&first).await;
    let held = service.until_waiting(&second, "review").await;
    assert_eq!((&held["approval"], &held["autoMerge"]), (&json!(null), &json!(null)));
}

#[tokio::test]
async fn a_new_denial_shows_on_all_that_is_open() {
    let service = GuardedService::with(NONE);
    let first = service.open(&sized("first", "large")).await;
    let second =
        service.submit(&with(sized("second", "large"), json!({"after": [first["id"]]}))).await;
    service.reload(NO_LARGE).await;
    assert_eq!(service.until_waiting(&first, "conflict").await["phase"], "in_review");
    assert_eq!(service.until_waiting(&second, "conflict").await["phase"], "waiting");
    service.reload(NONE).await;
    service.until_waiting(&first, "review").await;
    service.until_waiting(&second, "requests").await;
}

#[tokio::test]
async fn a_held_request_goes_on_when_its_policy_goes() {
    let service = GuardedService::with(LARGE_NEEDS_SRE);
    let request = service.submit(&sized("cart", "large")).await;
    assert_eq!(request["phase"], "awaiting_approval");
    service.reload(NONE).await;
    let open = service.until_waiting(&request, "review").await;
    assert_eq!((&open["approvals"], &open["approval"]), (&json!([]), &json!(null)));
    let listed = service.get("admin", "/v1/requests?resource=valkeycache/payments/cart").await;
    assert_eq!(each(&listed.expect(200)["items"], "id"), [text(&request["id"])]);
    service.post("developer", &route(&request, "/cancel"), &json!({})).await.expect(200);
}
