//! The audit log.

use serde_json::{Value, json};

use super::{GuardedService, LARGE_NEEDS_SRE, NONE, postgres, sized};
use crate::support::app::{cache, each, route, text, with};

/// Oldest first, each as `action outcome requester/actor code`.
async fn told(service: &GuardedService, token: &str, query: &str) -> Vec<String> {
    let page = service.get(token, &format!("/v1/audit?{query}")).await.expect(200);
    let line = |it: &Value| {
        let words = ["action", "outcome", "requester", "actor", "code"].map(|key| it[key].as_str());
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let lines: Vec<_> = page["items"].as_array().unwrap().iter().rev().map(line).collect();
    assert_eq!(page["total"], lines.len());
    lines
}

async fn every_change_decision_and_refusal_is_found(service: GuardedService) {
    let body = with(sized("cart", "large"), json!({"reason": "100% Größe\u{0} for O'Checkout"}));
    let request = service.post("agent", "/v1/requests", &body).await.expect(202);
    let amended =
        service.amend("developer", &request, &json!({"spec": {"replicas": 2}})).await.expect(200);
    service.approve_as("agent", &amended).await.expect(403);
    service.until_phase(&service.approve_as("sre", &amended).await.expect(200), "ready").await;
    let other = service.open(&cache("search", "cart")).await;
    service.post("admin", &route(&other, "/reject"), &json!({"reason": "No"})).await.expect(200);
    service.post("developer", "/v1/requests", &sized("cart", "small")).await.expect(409);
    service.post("sre", "/v1/requests", &json!({})).await.expect(403);
    service.get("developer", "/v1/audit").await.expect(403);
    service.get("developer", "/v1/catalog/nothing").await.expect(404);
    service.plan("developer", &sized("cart", "tiny")).await;

    let all = [
        "submit done developer agent",
        "amend done developer",
        "approve refused developer agent agent_cannot_review",
        "approve done sre",
        "merge done",
        "end done ready",
        "submit done developer",
        "reject done admin",
        "end done rejected",
        "submit refused developer name_taken",
        "submit refused sre forbidden",
        "call refused developer forbidden",
    ];
    assert_eq!(told(&service, "admin", "").await, all);
    let entries = service.get("admin", "/v1/audit").await.expect(200)["items"].clone();
    assert_eq!(
        (&entries[8]["digest"], &entries[11]["digest"]),
        (&amended["digest"], &request["digest"])
    );
    assert_eq!(entries[7]["message"], "Pull request 1 was merged with the approval of sre");

    for (query, found) in [
        ("principal=AGENT", &[0, 2][..]),
        ("action=submit&outcome=refused", &[9, 10]),
        (&format!("request={}", text(&other["id"])), &[6, 7, 8]),
        ("resource=valkey/payments/cart&action=submit", &[0, 9]),
        ("resource=valkey/payments/car", &[]),
        ("q=o'checkout+GRÖßE+100%25", &[0, 1]),
        ("q=1_0", &[]),
        ("q=%25%25", &[]),
        (&format!("since={}&action=submit", text(&entries[5]["at"])), &[6, 9, 10]),
        (&format!("until={}&action=submit", text(&entries[5]["at"])), &[0]),
    ] {
        let expected: Vec<_> = found.iter().map(|&at| all[at]).collect();
        assert_eq!(told(&service, "admin", query).await, expected, "{query}");
    }
    // An approver of one namespace sees what was done there, and nothing else.
    assert_eq!(told(&service, "sre", "").await, [0, 1, 3, 4, 5].map(|at| all[at]));

    let first = service.get("admin", "/v1/audit?limit=10").await.expect(200);
    let rest =
        service.get("admin", &format!("/v1/audit?cursor={}", text(&first["nextCursor"]))).await;
    assert_eq!(each(&rest.expect(200)["items"], "action"), ["amend", "submit"]);
}

#[tokio::test]
async fn every_change_decision_and_refusal_is_found_on_sqlite() {
    every_change_decision_and_refusal_is_found(GuardedService::with(LARGE_NEEDS_SRE)).await;
}

#[tokio::test]
async fn every_change_decision_and_refusal_is_found_on_postgres() {
    let Some((_file, database)) = postgres().await else { return };
    every_change_decision_and_refusal_is_found(GuardedService::configured(
        LARGE_NEEDS_SRE,
        &database,
    ))
    .await;
}

#[tokio::test]
async fn a_credential_that_was_refused_is_not_kept() {
    let service = GuardedService::with(NONE);
    let secret = "postgres://app:Tr0ub4dor3@db";
    for patch in
        [json!({"reason": secret}), json!({"product": secret}), json!({"spec": {"size": secret}})]
    {
        service
            .post("developer", "/v1/requests", &with(cache("payments", "cart"), patch))
            .await
            .expect(422);
    }
    let log = service.get("admin", "/v1/audit").await.expect(200);
    assert!(log["total"] == 3 && !log.to_string().to_lowercase().contains("tr0ub4dor3"), "{log:#}");
}
