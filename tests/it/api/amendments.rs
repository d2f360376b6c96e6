//! Changing a request while it is in review.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::app::{App, Reply, cache, cache_manifest, each, faults, route, text, with};

fn replicas(count: u32) -> Value {
    json!({"spec": {"replicas": count}})
}

#[tokio::test]
async fn an_amendment_updates_the_same_pull_request_with_one_commit() {
    let app = App::dev();
    let first = app
        .open(&with(
            cache("payments", "cart"),
            json!({"reason": "Checkout", "annotations": {"note": "${b}"}}),
        ))
        .await;
    let second = app.amend("agent", &first, &replicas(3)).await.expect(200);
    assert_eq!(
        (&second["pullRequest"], &second["revision"], &second["reason"]),
        (&first["pullRequest"], &json!(2), &json!("Checkout"))
    );
    assert_ne!(second["digest"], first["digest"]);
    assert!(text(&app.pull(&second)["body"]).contains(" spec.replicas: 3\n"));
    assert_eq!(app.amend("developer", &first, &replicas(3)).await.expect(200)["revision"], 2);

    let stale = json!({"digest": first["digest"]});
    app.post("admin", &route(&first, "/approve"), &stale).await.expect_problem(409, "stale_digest");
    app.until_phase(&app.approve(&second).await, "ready").await;
    let repo = app.repo();
    assert!(repo.files("main")[text(&first["files"][0]["path"])].ends_with("  replicas: 3\n"));
    let commits = repo.commits_saying("main", text(&first["id"]));
    assert!(
        matches!(&commits[..], [only] if only.message().unwrap().contains("Amended-By: agent"))
    );
    app.amend("developer", &first, &replicas(2)).await.expect_problem(409, "not_open");
}

#[tokio::test]
async fn an_amendment_voids_the_approval_and_its_author_cannot_give_another() {
    let app = App::dev();
    let before = app.open(&cache("payments", "first")).await;
    let held = app.submit(&with(cache("payments", "cart"), json!({"after": [before["id"]]}))).await;
    app.approve(&held).await;
    let amended = Reply::to(app.call("admin", Method::PATCH, &route(&held, "")).json(&replicas(2)))
        .await
        .expect(200);
    assert_eq!((&amended["phase"], &amended["approval"]), (&json!("waiting"), &Value::Null));
    let approval = json!({"digest": amended["digest"]});
    app.post("admin", &route(&held, "/approve"), &approval)
        .await
        .expect_problem(403, "own_request");
    app.amend("viewer", &held, &replicas(3)).await.expect_problem(403, "forbidden");
}

#[tokio::test]
async fn a_bad_amendment_changes_nothing() {
    let app = App::dev();
    let request =
        app.open(&json!({"changes": [cache("payments", "a"), cache("payments", "b")]})).await;
    for (body, fault) in [
        (json!({"name": "a", "spec": {"replcas": 2}}), "spec.replcas unknown_field"),
        (
            json!({"name": "a", "labels": {"claimdesk.io/x": "y"}}),
            r#"labels["claimdesk.io/x"] reserved_key"#,
        ),
        (replicas(2), " ambiguous_change"),
        (json!({"changes": [{"name": "c"}]}), "changes[0] not_amendable"),
        (json!({"name": "a", "action": "delete"}), " not_amendable"),
        (json!({"after": [request["id"]]}), "after not_amendable"),
    ] {
        assert_eq!(faults(&app.amend("developer", &request, &body).await.expect(422)), [fault]);
    }
    let guarded = |tag: &str| {
        let call =
            app.call("developer", Method::PATCH, &route(&request, "")).header("if-match", tag);
        Reply::to(call.json(&json!({"reason": "Both"})))
    };
    guarded("\"sha256:0\"").await.expect_problem(412, "precondition_failed");
    let read = app.get("developer", &route(&request, "")).await;
    assert_eq!((&read.body["revision"], &read.body["digest"]), (&json!(1), &request["digest"]));
    assert_eq!(guarded(read.headers["etag"].to_str().unwrap()).await.expect(200)["reason"], "Both");

    let whole = format!("{}  size: large\n", cache_manifest("payments", "b"));
    let call = app
        .call("developer", Method::PATCH, &route(&request, ""))
        .header("content-type", "application/yaml");
    let amended = Reply::to(call.body(whole.clone())).await.expect(200);
    assert_eq!(each(&amended["files"], "content"), [&cache_manifest("payments", "a"), &whole]);
}

#[tokio::test]
async fn an_amendment_takes_an_update_past_a_change_by_hand_or_ends_it() {
    let app = App::dev();
    let manifest = cache_manifest("payments", "cart");
    app.commit(&[("cart.yaml", &manifest)]).await;
    let update = json!({"action": "update", "spec": {"replicas": 3}});
    let request = app.open(&with(cache("payments", "cart"), update)).await;
    app.commit(&[("cart.yaml", &format!("{manifest}  size: large\n"))]).await;
    app.until_waiting(&request, "conflict").await;

    let amended = app.amend("developer", &request, &json!({})).await.expect(200);
    assert_eq!(amended["files"][0]["content"], format!("{manifest}  size: large\n  replicas: 3\n"));
    assert_eq!(amended["waitingFor"]["kind"], "review");

    app.amend("developer", &request, &json!({"spec": {"replicas": null}})).await.expect(200);
    app.until_phase(&request, "unchanged").await;
    assert_eq!(app.pull(&request)["closed"], true);
}

#[tokio::test]
async fn a_reviewers_commit_is_not_amended_away() {
    let app = App::dev();
    let request = app.open(&cache("payments", "cart")).await;
    let (repo, branch) = (app.repo(), text(&request["pullRequest"]["branch"]));
    repo.write(branch, &[("note.txt", "Mine")]);
    app.until(&route(&request, ""), |it| it["waitingFor"].to_string().contains("has pushed")).await;
    app.amend("developer", &request, &replicas(2)).await.expect_problem(409, "taken_over");
    assert_eq!(repo.files(branch)["note.txt"], "Mine");
}

#[tokio::test]
async fn an_amendment_swaps_the_address_range_that_it_holds() {
    let app = App::dev();
    let cidr = |range| json!({"spec": {"cidr": range}});
    let network = |name, range| {
        with(with(cache("payments", name), json!({"product": "network"})), cidr(range))
    };
    let request = app.open(&network("a", "10.1.0.0/16")).await;
    app.submit(&network("b", "10.2.0.0/16")).await;
    let overlap = app.amend("developer", &request, &cidr("10.2.0.0/16")).await.expect(422);
    assert_eq!(faults(&overlap), ["spec.cidr range_overlap"]);
    app.amend("developer", &request, &cidr("10.3.0.0/16")).await.expect(200);
    app.submit(&network("c", "10.1.0.0/16")).await;
    app.post("developer", "/v1/requests", &network("d", "10.3.0.0/16")).await.expect(422);
}

#[tokio::test]
async fn an_approval_covers_the_reason_that_was_read() {
    let app = App::dev();
    let body = |name| with(cache("payments", name), json!({"reason": "As read"}));
    let single = app.open(&body("single")).await;
    let parent =
        app.open(&with(body("parent"), json!({"regions": ["eu-west-1", "us-east-1"]}))).await;
    for (read, amended) in [(&single, &single), (&parent, &parent["children"][1])] {
        app.amend("developer", amended, &json!({"reason": "Swapped"})).await.expect(200);
        let stale = json!({"digest": read["digest"]});
        app.post("admin", &route(read, "/approve"), &stale)
            .await
            .expect_problem(409, "stale_digest");
    }
    let parent = app.read(&parent).await;
    assert_eq!(parent["reason"], "As read\n\nSwapped");
    app.until_phase(&app.approve(&parent).await, "ready").await;
}

#[tokio::test]
async fn a_parents_digest_covers_an_amended_child() {
    let app = App::dev();
    let parent = app
        .open(&with(cache("payments", "cart"), json!({"regions": ["eu-west-1", "us-east-1"]})))
        .await;
    app.amend("developer", &parent["children"][1], &json!({"spec": {"size": "large"}}))
        .await
        .expect(200);
    let stale = json!({"digest": parent["digest"]});
    app.post("admin", &route(&parent, "/approve"), &stale)
        .await
        .expect_problem(409, "stale_digest");

    let amended = app.amend("developer", &parent, &replicas(2)).await.expect(200);
    app.until_phase(&app.approve(&amended).await, "ready").await;
    let files = app.repo().files("main");
    let ends: Vec<_> = files.values().map(|it| it.split_once("region: ").unwrap().1).collect();
    assert_eq!(ends, ["eu-west-1\n  replicas: 2\n", "us-east-1\n  replicas: 2\n  size: large\n"]);
}
