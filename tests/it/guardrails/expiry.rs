//! A time to live, from the request to the deletion.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{GuardedService, NONE, update};
use crate::support::app::{App, cache, cache_manifest, deletion, each, faults, route, text, with};
use crate::support::events::Listener;

const RESOURCE: &str = "/v1/resources/valkeycache/payments/cart";
const PAST: &str = "2020-01-01T00:00:00Z";

fn living(ttl: &str) -> Value {
    with(cache("payments", "cart"), json!({"ttl": ttl}))
}

fn expiring(at: &str) -> String {
    let annotation = format!("  annotations: {{claimdesk.io/expires-at: '{at}'}}\nspec:");
    cache_manifest("payments", "cart").replace("spec:", &annotation)
}

/// The newest request of the expiry, once there are `count` and it has a pull request.
async fn deletion_number(app: &App, count: usize) -> Value {
    let listed =
        app.until("/v1/requests?requester=claimdesk:expiry", |it| it["total"] == count).await;
    app.until(&route(&listed["items"][0], ""), |it| it["pullRequest"].is_object()).await
}

#[tokio::test]
async fn a_ttl_is_recorded_in_the_manifest_and_can_be_extended_and_removed() {
    let service = GuardedService::with(NONE);
    let days_left = async || {
        let resource = service.get("developer", RESOURCE).await.expect(200);
        let end: Timestamp = resource["expiresAt"].as_str()?.parse().unwrap();
        assert_eq!(
            resource["manifest"]["metadata"]["annotations"]["claimdesk.io/expires-at"],
            end.to_string()
        );
        Some((Timestamp::now().duration_until(end) + SignedDuration::from_hours(1)).as_hours() / 24)
    };
    service.provision(&living("7d")).await;
    assert_eq!(days_left().await, Some(7));
    service.provision(&update("cart", json!({"spec": {"replicas": 2}}))).await;
    assert_eq!(days_left().await, Some(7));
    service.provision(&update("cart", json!({"ttl": "2 weeks"}))).await;
    assert_eq!(days_left().await, Some(14));
    service.provision(&update("cart", json!({"ttl": "never"}))).await;
    assert_eq!(days_left().await, None);
    assert!(service.repo().files("main").values().all(|it| !it.contains("annotations")));

    let yaml = service
        .post_as("application/yaml", "/v1/plans?ttl=P2D", cache_manifest("payments", "b"))
        .await;
    assert!(text(&yaml.expect(200)["files"][0]["content"]).contains("claimdesk.io/expires-at"));
}

#[tokio::test]
async fn a_ttl_that_is_no_time_to_come_is_refused() {
    let service = GuardedService::with(NONE);
    for ttl in ["soon", "7", "0s", "-1h", "1 month", "4000d", PAST] {
        assert_eq!(
            faults(&service.plan("developer", &living(ttl)).await),
            ["ttl invalid_ttl"],
            "{ttl}"
        );
    }
    service.commit(&[("cart.yaml", &expiring("2999-01-01T00:00:00Z"))]).await;
    let by_annotation = update("cart", json!({"annotations": {"claimdesk.io/expires-at": PAST}}));
    assert_eq!(
        service.plan("developer", &by_annotation).await["errors"][0]["code"],
        "reserved_key"
    );
    let with_deletion = with(deletion("valkeycache", "payments", "cart"), json!({"ttl": "1d"}));
    assert_eq!(faults(&service.plan("developer", &with_deletion).await), ["ttl unknown_field"]);
}

#[tokio::test]
async fn setting_a_ttl_takes_all_that_a_deletion_would() {
    let service = GuardedService::with(
        "
- {name: keep, match: {actions: [delete], namespaces: [prod]}, effect: deny, message: it stays}
- {name: agents, match: {actions: [delete]}, when: caller.isAgent, effect: require-approval, message: m}
",
    );
    let in_prod = with(living("1d"), json!({"namespace": "prod"}));
    assert_eq!(faults(&service.plan("developer", &in_prod).await), ["ttl policy_denied"]);
    assert_eq!(
        each(&service.plan("agent", &living("1d")).await["approvals"], "policy"),
        ["agents"]
    );

    let in_a_week = Timestamp::now() + SignedDuration::from_hours(7 * 24);
    service.commit(&[("cart.yaml", &expiring(&in_a_week.to_string()))]).await;
    for (ttl, approvals) in [("1d", 1), ("30d", 0), ("never", 0)] {
        let plan = service.plan("agent", &update("cart", json!({"ttl": ttl}))).await;
        assert_eq!(each(&plan["approvals"], "policy").len(), approvals, "{ttl}");
    }
}

#[tokio::test]
async fn a_warning_comes_first_and_then_one_request_to_delete() {
    let mut service = GuardedService::with(NONE);
    let mut events =
        Listener::open(&service, "developer", "resource=valkeycache/payments/cart", None).await;
    service.provision(&living("2s")).await;
    let heard = events.until(|it| it["type"] == "expiry" && it["request"].is_string()).await;
    let expiries: Vec<_> = heard.iter().filter(|it| it.name == "expiry").collect();
    let [warning, expired] = expiries[..] else { panic!("{heard:#?}") };
    assert!(text(&warning.data["message"]).starts_with("valkeycache payments/cart expires at"));
    assert!(
        text(&expired.data["at"]).parse::<Timestamp>().unwrap()
            >= text(&expired.data["expiresAt"]).parse().unwrap()
    );

    service.app.restart();
    let request = deletion_number(&service, 1).await;
    assert_eq!(
        (&request["id"], &request["changes"][0]["action"]),
        (&expired.data["request"], &json!("delete"))
    );
    service.until_phase(&service.approve(&request).await, "deleted").await;
    assert_eq!(service.get("admin", "/v1/requests").await.body["total"], 2);
}

#[tokio::test]
async fn a_new_ttl_stops_the_deletion_through_us_or_by_hand() {
    let service = GuardedService::with(NONE);
    service.commit(&[("cart.yaml", &expiring(PAST))]).await;
    let first = deletion_number(&service, 1).await;
    let other_change = update("cart", json!({"spec": {"replicas": 2}}));
    service
        .post("developer", "/v1/requests", &other_change)
        .await
        .expect_problem(409, "change_pending");
    service.provision(&update("cart", json!({"ttl": "7d"}))).await;
    assert_eq!(service.read(&first).await["phase"], "cancelled");

    service.commit(&[("cart.yaml", &expiring(PAST))]).await;
    let second = deletion_number(&service, 2).await;
    service.commit(&[("cart.yaml", &(expiring(PAST) + "  replicas: 3\n"))]).await;
    let third = deletion_number(&service, 3).await;
    assert_eq!(service.read(&second).await["phase"], "cancelled");
    service.commit(&[("cart.yaml", &expiring("2999-01-01T00:00:00Z"))]).await;
    service.until_phase(&third, "cancelled").await;
}

#[tokio::test]
async fn a_deletion_that_is_stopped_or_refused_is_asked_for_again() {
    let service = GuardedService::configured(
        "{name: keep, effect: deny, message: it stays}",
        "expiry.notice_seconds = 1",
    );
    service.commit(&[("cart.yaml", &expiring(PAST))]).await;
    let refusals = "/v1/audit?outcome=refused&principal=claimdesk:expiry";
    assert_eq!(
        service.until(refusals, |it| it["total"] != 0).await["items"][0]["code"],
        "policy_denied"
    );

    service.reload(NONE).await;
    let request = deletion_number(&service, 1).await;
    service
        .reload("{name: tidy, when: \"'claimdesk:expiry' in caller.groups\", effect: auto-merge}")
        .await;
    service.post("developer", &route(&request, "/cancel"), &json!({})).await.expect(200);
    service.until_phase(&deletion_number(&service, 2).await, "deleted").await;
}
