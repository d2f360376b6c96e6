//! Approvals that policies call for.

use serde_json::{Value, json};

use super::{Desk, LARGE_NEEDS_SRE, NONE, sized, update};
use crate::support::app::{cache, cache_manifest, each, phases, route, text, with};

fn approvers(request: &Value) -> Vec<&Value> {
    request["approvals"].as_array().unwrap().iter().map(|it| &it["approvedBy"]).collect()
}

#[tokio::test]
async fn nothing_is_pushed_until_each_group_has_approved() {
    let both = format!(
        "{LARGE_NEEDS_SRE}---\n{{name: data, effect: require-approval, group: dba, message: m}}"
    );
    let desk = Desk::with(&both);
    let body = sized("cart", "large");
    assert_eq!(each(&desk.plan("developer", &body).await["approvals"], "group"), ["sre", "dba"]);
    let request = desk.post("developer", "/v1/requests?wait=ready", &body).await.expect(202);
    assert_eq!(
        [&request["phase"], &request["waitingFor"]["kind"]],
        ["awaiting_approval", "approval"]
    );
    desk.post("admin", "/v1/requests", &body).await.expect_problem(409, "name_taken");

    desk.approve_as("admin", &request).await.expect_problem(403, "wrong_group");
    for (token, may) in [("admin", false), ("developer", false), ("sre", true)] {
        assert_eq!(
            desk.get(token, &route(&request, "")).await.body["may"]["approve"],
            may,
            "{token}"
        );
    }
    desk.approve_as("sre", &request).await.expect(200);
    let half = desk.approve_as("sre", &request).await.expect(200);
    assert_eq!(approvers(&half), [&json!("sre"), &json!(null)]);
    assert_eq!(
        (&half["phase"], &half["may"]["approve"]),
        (&json!("awaiting_approval"), &json!(false))
    );
    assert_eq!(desk.repo().branches(), ["main"]);

    let ready =
        desk.until_phase(&desk.approve_as("dba", &request).await.expect(200), "ready").await;
    assert_eq!(
        phases(&ready),
        ["awaiting_approval", "queued", "in_review", "syncing", "provisioning", "ready"]
    );
    assert!(
        text(&desk.pull(&ready)["body"])
            .contains("large: a large cache needs a look; approved by sre")
    );
}

#[tokio::test]
async fn an_amendment_that_needs_approval_is_not_pushed_until_it_has_it() {
    let desk = Desk::with(LARGE_NEEDS_SRE);
    let request = desk.open(&sized("cart", "small")).await;
    let branch = text(&request["pullRequest"]["branch"]);
    let amended =
        desk.amend("developer", &request, &json!({"spec": {"size": "large"}})).await.expect(200);
    assert_eq!([&amended["phase"], &amended["waitingFor"]["kind"]], ["in_review", "approval"]);

    // A reload has the request's job run, which must not push either.
    desk.reload(&LARGE_NEEDS_SRE.replace("a look", "a second look")).await;
    desk.until(&route(&request, ""), |it| {
        it["approvals"][0]["message"] == "a large cache needs a second look"
    })
    .await;
    assert!(desk.repo().files(branch).values().all(|it| !it.contains("large")));

    desk.approve_as("sre", &request).await.expect_problem(409, "stale_digest");
    desk.until_phase(&desk.approve_as("sre", &amended).await.expect(200), "ready").await;
    assert!(desk.repo().files("main").values().any(|it| it.contains("size: large")));
}

#[tokio::test]
async fn an_amendment_voids_the_approval_and_can_end_the_need_for_one() {
    let desk = Desk::with(LARGE_NEEDS_SRE);
    let first = desk.open(&cache("payments", "first")).await;
    let request = desk.submit(&with(sized("cart", "large"), json!({"after": [first["id"]]}))).await;
    assert_eq!(desk.approve_as("sre", &request).await.expect(200)["phase"], "waiting");

    let amend = async |body| {
        let call = desk.call("developer", reqwest::Method::PATCH, &route(&request, ""));
        crate::support::app::Reply::to(call.json(&body)).await.expect(200)
    };
    let amended = amend(json!({"spec": {"replicas": 5}})).await;
    assert_eq!(
        (&amended["phase"], approvers(&amended)),
        (&json!("awaiting_approval"), vec![&json!(null)])
    );
    let amended = amend(json!({"spec": {"size": "small"}})).await;
    assert_eq!((&amended["phase"], &amended["approval"]), (&json!("waiting"), &json!(null)));
}

#[tokio::test]
async fn somebody_elses_push_voids_the_approval() {
    let desk = Desk::with(NONE);
    let request = desk.open(&sized("cart", "large")).await;
    // It keeps the approved request from being merged at once.
    desk.reload("{name: freeze, effect: deny, message: frozen}").await;
    let held = desk.until_waiting(&desk.approve(&request).await, "conflict").await;
    assert_eq!(held["approval"]["by"], "admin");

    desk.repo().write(text(&request["pullRequest"]["branch"]), &[("other.yaml", "a: 1\n")]);
    let voided = desk.until(&route(&request, ""), |it| it["approval"].is_null()).await;
    assert_eq!(
        voided["may"],
        json!({"approve": false, "reject": true, "amend": false, "cancel": true})
    );
    assert_eq!(desk.get("admin", "/v1/audit?action=void_approval").await.body["total"], 1);

    let (path, branch) =
        (text(&request["files"][0]["path"]), text(&request["pullRequest"]["branch"]));
    desk.repo().write(branch, &[(path, &cache_manifest("payments", "cart"))]);
    desk.repo().fast_forward_main_to(branch);
    let merges = desk.until("/v1/audit?action=merge&outcome=done", |it| it["total"] == 1).await;
    assert_eq!(
        merges["items"][0]["message"],
        "Pull request 1 was merged on the forge, and not as it was last asked for"
    );
}

#[tokio::test]
async fn every_author_counts_so_nobody_lends_their_standing() {
    let desk =
        Desk::with("{name: agents, when: caller.isAgent, effect: require-approval, message: m}");
    let more = |replicas| json!({"spec": {"replicas": replicas}});
    let persons = desk.open(&cache("payments", "a")).await;
    let amended = desk.amend("agent", &persons, &more(2)).await.expect(200);
    assert_eq!(amended["waitingFor"]["kind"], "approval");
    let amended = desk.amend("developer", &persons, &more(3)).await.expect(200);
    assert_eq!(amended["waitingFor"]["kind"], "approval");

    let agents = desk.post("agent", "/v1/requests", &cache("payments", "b")).await.expect(202);
    let amended = desk.amend("admin", &agents, &more(2)).await.expect(200);
    assert_eq!(amended["phase"], "awaiting_approval");
    desk.approve_as("admin", &amended).await.expect_problem(403, "own_request");
}

#[tokio::test]
async fn a_change_of_owner_needs_approval_whatever_the_policies_say() {
    let desk = Desk::with("{name: all, effect: auto-merge}");
    desk.commit(&[("cart.yaml", &cache_manifest("payments", "cart"))]).await;
    let request = desk.submit(&update("cart", json!({"owner": "developers"}))).await;
    assert_eq!(
        [&request["phase"], &request["approvals"][0]["policy"]],
        ["awaiting_approval", "owner-change"]
    );
    desk.until_phase(&desk.approve(&request).await, "ready").await;
}

#[tokio::test]
async fn regions_are_held_one_by_one_and_approved_together() {
    let desk = Desk::with(LARGE_NEEDS_SRE);
    let regions = json!(["eu-west-1", {"region": "us-east-1", "spec": {"size": "large"}}]);
    let parent = desk.submit(&with(cache("payments", "cart"), json!({"regions": regions}))).await;
    assert_eq!(each(&parent["children"], "phase"), ["queued", "awaiting_approval"]);
    assert_eq!(
        (each(&parent["approvals"], "group"), &parent["cost"]["monthly"]),
        (vec!["sre"], &json!(300.0))
    );

    let ready = desk.until_phase(&desk.approve_as("sre", &parent).await.expect(200), "ready").await;
    assert_eq!(approvers(&ready), ["sre"]);
    let merges = format!("/v1/audit?action=merge&request={}", text(&parent["id"]));
    assert_eq!(desk.get("sre", &merges).await.body["total"], 2);
}

#[tokio::test]
async fn a_held_request_outlasts_a_restart_and_can_be_rejected() {
    let mut desk = Desk::with(LARGE_NEEDS_SRE);
    let request = desk.submit(&sized("cart", "large")).await;
    desk.app.restart();
    assert_eq!(desk.read(&request).await["phase"], "awaiting_approval");
    let rejected = desk.post("sre", &route(&request, "/reject"), &json!({})).await.expect(200);
    assert_eq!(phases(&rejected), ["awaiting_approval", "rejected"]);
    assert_eq!(desk.repo().branches(), ["main"]);
}
