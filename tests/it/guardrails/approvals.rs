//! Approvals that policies call for.

use serde_json::{Value, json};

use super::{GuardedService, LARGE_NEEDS_SRE, NONE, sized, update};
use crate::support::app::{cache, cache_manifest, each, phases, route, text, with};

fn approvers(request: &Value) -> Vec<&Value> {
    request["approvals"].as_array().unwrap().iter().map(|it| &it["approvedBy"]).collect()
}

#[tokio::test]
async fn nothing_is_pushed_until_each_group_has_approved() {
    let both = format!(
        "{LARGE_NEEDS_SRE}---\n{{name: data, effect: require-approval, group: dba, message: m}}"
    );
    let service = GuardedService::with(&both);
    let body = sized("cart", "large");
    assert_eq!(each(&service.plan("developer", &body).await["approvals"], "group"), ["sre", "dba"]);
    let request = service.post("developer", "/v1/requests?wait=ready", &body).await.expect(202);
    assert_eq!(
        [&request["phase"], &request["waitingFor"]["kind"]],
        ["awaiting_approval", "approval"]
    );
    service.post("admin", "/v1/requests", &body).await.expect_problem(409, "name_taken");

    service.approve_as("admin", &request).await.expect_problem(403, "wrong_group");
    for (token, may) in [("admin", false), ("developer", false), ("sre", true)] {
        assert_eq!(
            service.get(token, &route(&request, "")).await.body["may"]["approve"],
            may,
            "{token}"
        );
    }
    service.approve_as("sre", &request).await.expect(200);
    let half = service.approve_as("sre", &request).await.expect(200);
    assert_eq!(approvers(&half), [&json!("sre"), &json!(null)]);
    assert_eq!(
        (&half["phase"], &half["may"]["approve"]),
        (&json!("awaiting_approval"), &json!(false))
    );
    assert_eq!(service.repo().branches(), ["main"]);

    let ready =
        service.until_phase(&service.approve_as("dba", &request).await.expect(200), "ready").await;
    assert_eq!(
        phases(&ready),
        ["awaiting_approval", "queued", "in_review", "syncing", "provisioning", "ready"]
    );
    assert!(
        text(&service.pull(&ready)["body"])
            .contains("large: a large cache needs a look; approved by sre")
    );
}

#[tokio::test]
async fn an_amendment_that_needs_approval_is_not_pushed_until_it_has_it() {
    let service = GuardedService::with(LARGE_NEEDS_SRE);
    let request = service.open(&sized("cart", "small")).await;
    let branch = text(&request["pullRequest"]["branch"]);
    let amended =
        service.amend("developer", &request, &json!({"spec": {"size": "large"}})).await.expect(200);
    assert_eq!([&amended["phase"], &amended["waitingFor"]["kind"]], ["in_review", "approval"]);

    // A reload has the request's job run, which must not push either.
    service.reload(&LARGE_NEEDS_SRE.replace("a look", "a second look")).await;
    service
        .until(&route(&request, ""), |it| {
            it["approvals"][0]["message"] == "a large cache needs a second look"
        })
        .await;
    assert!(service.repo().files(branch).values().all(|it| !it.contains("large")));

    service.approve_as("sre", &request).await.expect_problem(409, "stale_digest");
    service.until_phase(&service.approve_as("sre", &amended).await.expect(200), "ready").await;
    assert!(service.repo().files("main").values().any(|it| it.contains("size: large")));
}

#[tokio::test]
async fn an_amendment_voids_the_approval_and_can_end_the_need_for_one() {
    let service = GuardedService::with(LARGE_NEEDS_SRE);
    let first = service.open(&cache("payments", "first")).await;
    let request =
        service.submit(&with(sized("cart", "large"), json!({"after": [first["id"]]}))).await;
    assert_eq!(service.approve_as("sre", &request).await.expect(200)["phase"], "waiting");

    let amend = async |body| {
        let call = service.call("developer", reqwest::Method::PATCH, &route(&request, ""));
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
    let service = GuardedService::with(NONE);
    let request = service.open(&sized("cart", "large")).await;
    // It keeps the approved request from being merged at once.
    service.reload("{name: freeze, effect: deny, message: frozen}").await;
    let held = service.until_waiting(&service.approve(&request).await, "conflict").await;
    assert_eq!(held["approval"]["by"], "admin");

    service.repo().write(text(&request["pullRequest"]["branch"]), &[("other.yaml", "a: 1\n")]);
    let voided = service.until(&route(&request, ""), |it| it["approval"].is_null()).await;
    assert_eq!(
        voided["may"],
        json!({"approve": false, "reject": true, "amend": false, "cancel": true})
    );
    assert_eq!(service.get("admin", "/v1/audit?action=void_approval").await.body["total"], 1);

    let (path, branch) =
        (text(&request["files"][0]["path"]), text(&request["pullRequest"]["branch"]));
    service.repo().write(branch, &[(path, &cache_manifest("payments", "cart"))]);
    service.repo().fast_forward_main_to(branch);
    let merges = service.until("/v1/audit?action=merge&outcome=done", |it| it["total"] == 1).await;
    assert_eq!(
        merges["items"][0]["message"],
        "Pull request 1 was merged on the forge, and not as it was last asked for"
    );
}

#[tokio::test]
async fn every_author_counts_so_nobody_lends_their_rights() {
    let service = GuardedService::with(
        "{name: agents, when: caller.isAgent, effect: require-approval, message: m}",
    );
    let more = |replicas| json!({"spec": {"replicas": replicas}});
    let persons = service.open(&cache("payments", "a")).await;
    let amended = service.amend("agent", &persons, &more(2)).await.expect(200);
    assert_eq!(amended["waitingFor"]["kind"], "approval");
    let amended = service.amend("developer", &persons, &more(3)).await.expect(200);
    assert_eq!(amended["waitingFor"]["kind"], "approval");

    let agents = service.post("agent", "/v1/requests", &cache("payments", "b")).await.expect(202);
    let amended = service.amend("admin", &agents, &more(2)).await.expect(200);
    assert_eq!(amended["phase"], "awaiting_approval");
    service.approve_as("admin", &amended).await.expect_problem(403, "own_request");
}

#[tokio::test]
async fn a_change_of_owner_needs_approval_whatever_the_policies_say() {
    let service = GuardedService::with("{name: all, effect: auto-merge}");
    service.commit(&[("cart.yaml", &cache_manifest("payments", "cart"))]).await;
    let request = service.submit(&update("cart", json!({"owner": "developers"}))).await;
    assert_eq!(
        [&request["phase"], &request["approvals"][0]["policy"]],
        ["awaiting_approval", "owner-change"]
    );
    service.until_phase(&service.approve(&request).await, "ready").await;
}

#[tokio::test]
async fn regions_are_held_one_by_one_and_approved_together() {
    let service = GuardedService::with(LARGE_NEEDS_SRE);
    let regions = json!(["eu-west-1", {"region": "us-east-1", "spec": {"size": "large"}}]);
    let parent =
        service.submit(&with(cache("payments", "cart"), json!({"regions": regions}))).await;
    assert_eq!(each(&parent["children"], "phase"), ["queued", "awaiting_approval"]);
    assert_eq!(
        (each(&parent["approvals"], "group"), &parent["cost"]["monthly"]),
        (vec!["sre"], &json!(300.0))
    );

    let ready =
        service.until_phase(&service.approve_as("sre", &parent).await.expect(200), "ready").await;
    assert_eq!(approvers(&ready), ["sre"]);
    let merges = format!("/v1/audit?action=merge&request={}", text(&parent["id"]));
    assert_eq!(service.get("sre", &merges).await.body["total"], 2);
}

#[tokio::test]
async fn a_held_request_outlasts_a_restart_and_can_be_rejected() {
    let mut service = GuardedService::with(LARGE_NEEDS_SRE);
    let request = service.submit(&sized("cart", "large")).await;
    service.app.restart();
    assert_eq!(service.read(&request).await["phase"], "awaiting_approval");
    let rejected = service.post("sre", &route(&request, "/reject"), &json!({})).await.expect(200);
    assert_eq!(phases(&rejected), ["awaiting_approval", "rejected"]);
    assert_eq!(service.repo().branches(), ["main"]);
}
