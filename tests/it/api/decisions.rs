//! Approve, reject and cancel.

use serde_json::json;

use crate::support::app::{App, cache, each, phases, route, text};

#[tokio::test]
async fn nobody_approves_their_own_request_and_no_agent_approves() {
    let app = App::dev();
    let own = app.post("admin", "/v1/requests", &cache("payments", "cart")).await.expect(202);
    let approval = json!({"digest": own["digest"]});
    for (token, code) in
        [("admin", "own_request"), ("agent", "agent_cannot_review"), ("developer", "forbidden")]
    {
        app.post(token, &route(&own, "/approve"), &approval).await.expect_problem(403, code);
    }
    assert!(app.read(&own).await["approval"].is_null());
}

#[tokio::test]
async fn an_agent_is_recorded_beside_its_person() {
    let app = App::dev();
    let request = app
        .post("agent", "/v1/requests?wait=pullRequest", &cache("payments", "cart"))
        .await
        .expect(202);
    assert_eq!([&request["requester"], &request["actor"]], ["developer", "agent"]);
    let repo = app.repo();
    let commit = repo.tip(text(&request["pullRequest"]["branch"]));
    assert!(commit.message().unwrap().ends_with("Claimdesk-Actor: agent\n"));
}

#[tokio::test]
async fn an_approval_has_to_quote_the_digest_and_may_be_repeated() {
    let app = App::dev();
    let request = app.open(&cache("payments", "cart")).await;
    let approve = route(&request, "/approve");
    app.post("admin", &approve, &json!({})).await.expect_problem(422, "invalid");
    app.post("admin", &approve, &json!({"digest": "sha256:0"}))
        .await
        .expect_problem(409, "stale_digest");

    app.until_phase(&app.approve(&request).await, "ready").await;
    let again = app.approve(&request).await;
    assert_eq!(
        each(&again["timeline"], "message").iter().filter(|it| **it == "Approved").count(),
        1
    );
    app.post("developer", &route(&request, "/cancel"), &json!({}))
        .await
        .expect_problem(409, "not_open");
}

#[tokio::test]
async fn a_reject_or_cancel_ends_the_request_and_frees_its_name() {
    let app = App::dev();
    let mut branches = Vec::new();
    for (token, action, phase, message) in [
        ("admin", "/reject", "rejected", "Rejected: Too big"),
        ("developer", "/cancel", "cancelled", "Cancelled: Too big"),
    ] {
        let request = app.open(&cache("payments", "cart")).await;
        let ended = app
            .post(token, &route(&request, action), &json!({"reason": "Too big"}))
            .await
            .expect(200);
        assert_eq!(
            (&ended["phase"], &ended["done"], &ended["succeeded"]),
            (&json!(phase), &json!(true), &json!(false))
        );
        assert_eq!(each(&ended["timeline"], "message").last(), Some(&message));
        let approval = json!({"digest": request["digest"]});
        app.post("admin", &route(&request, "/approve"), &approval)
            .await
            .expect_problem(409, "not_open");
        branches.push(request["pullRequest"]["branch"].clone());
    }
    assert_ne!(branches[0], branches[1]);
    assert!(app.repo().files("main").is_empty());
}

#[tokio::test]
async fn only_the_requester_or_an_admin_cancels() {
    let app = App::dev();
    let request = app.post("admin", "/v1/requests", &cache("payments", "cart")).await.expect(202);
    app.post_as("application/json", &route(&request, "/cancel"), "")
        .await
        .expect_problem(403, "forbidden");
    let own = app.submit(&cache("payments", "sessions")).await;
    let cancelled = app.post_as("application/json", &route(&own, "/cancel"), "").await.expect(200);
    assert_eq!(cancelled["phase"], "cancelled");
}

#[tokio::test]
async fn a_merge_wins_even_after_a_cancel_and_behind_our_back() {
    let mut app = App::dev();
    let request = app.open(&cache("payments", "cart")).await;
    app.post("developer", &route(&request, "/cancel"), &json!({})).await.expect(200);
    app.kill();
    app.repo().fast_forward_main_to(text(&request["pullRequest"]["branch"]));
    app.restart();
    let done = app.until_phase(&request, "ready").await;
    assert_eq!(
        phases(&done),
        ["queued", "in_review", "cancelled", "syncing", "provisioning", "ready"]
    );
}
