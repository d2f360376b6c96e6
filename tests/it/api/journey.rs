//! The main job: from a request to a resource that is ready.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::app::{App, Reply, cache, cache_manifest, each, phases, route, text, with};

const CART: &str = "claims/payments/valkeycache-cart.yaml";

#[tokio::test]
async fn a_request_becomes_a_pull_request_and_then_a_ready_resource() {
    let app = App::dev();
    let reply =
        app.post("developer", "/v1/requests?wait=pullRequest", &cache("payments", "cart")).await;
    assert_eq!(reply.headers["location"], route(&reply.body, ""));
    let request = reply.expect(202);
    assert_eq!(request["phase"], "in_review");
    assert_eq!(request["waitingFor"]["needsPerson"], true);
    assert_eq!(request["files"][0]["content"], cache_manifest("payments", "cart"));

    let repo = app.repo();
    let branch = text(&request["pullRequest"]["branch"]);
    assert_eq!(repo.files(branch)[CART], cache_manifest("payments", "cart"));
    assert_eq!(repo.tip(branch).author().to_string(), "developer <developer@example.com>");
    assert!(repo.files("main").is_empty());

    app.approve(&request).await;
    let done = app.get("developer", &route(&request, "?wait=ready")).await.expect(200);
    assert_eq!(phases(&done), ["queued", "in_review", "syncing", "provisioning", "ready"]);
    assert_eq!([&done["done"], &done["succeeded"], &done["simulated"]], [true; 3]);
    assert_eq!(done["pullRequest"]["mergeCommit"], repo.tip("main").id().to_string());
    assert_eq!(repo.files("main")[CART], cache_manifest("payments", "cart"));

    let resource = app.get("viewer", "/v1/resources/ValkeyCaches/payments/cart").await.expect(200);
    assert_eq!((&resource["health"], &resource["git"]["path"]), (&json!("ready"), &json!(CART)));
}

#[tokio::test]
async fn several_changes_share_one_pull_request_and_one_commit() {
    let app = App::dev();
    let database = with(cache("payments", "ledger"), json!({"product": "postgres"}));
    let done = app.provision(&json!({"changes": [cache("payments", "cart"), database]})).await;
    assert_eq!(
        each(&done["files"], "path"),
        [CART, "claims/payments/postgresdatabase-ledger.yaml"]
    );
    assert_eq!(app.repo().commits_saying("main", text(&done["id"])).len(), 1);
}

#[tokio::test]
async fn a_failure_is_shown_and_the_phase_stays() {
    let app = App::dev();
    let failing = json!({"annotations": {"sandbox.claimdesk.io/fail": "no capacity"}});
    let request = app.approve(&app.submit(&with(cache("payments", "cart"), failing)).await).await;
    let stuck = app.get("developer", &route(&request, "?wait=ready")).await.expect(200);
    assert_eq!([&stuck["phase"], &stuck["health"]], ["provisioning", "failing"]);
    assert_eq!(
        (&stuck["done"], &stuck["waitingFor"]["needsPerson"]),
        (&json!(false), &json!(true))
    );
    assert!(text(&stuck["diagnosis"]["message"]).ends_with("simulated failure: no capacity"));

    app.provision(&cache("payments", "sessions")).await;
    let failing = app.get("viewer", "/v1/resources?health=failing").await.expect(200);
    assert_eq!(each(&failing["items"], "name"), ["cart"]);
}

#[tokio::test]
async fn a_kill_in_any_phase_loses_nothing() {
    let mut app = App::dev();
    let first = app.submit(&cache("payments", "cart")).await;
    let second =
        app.submit(&with(cache("payments", "sessions"), json!({"after": [first["id"]]}))).await;
    app.restart();
    app.until_phase(&first, "in_review").await;
    app.restart();
    app.approve(&second).await;
    app.approve(&first).await;
    app.restart();
    app.until(&route(&first, ""), |it| it["pullRequest"]["mergeCommit"].is_string()).await;
    app.restart();

    for (number, request) in [(1, first), (2, second)] {
        let done = app.until_phase(&request, "ready").await;
        assert_eq!(done["pullRequest"]["number"], number);
        assert_eq!(app.repo().commits_saying("main", text(&done["id"])).len(), 1);
    }
    app.restart();
    let resources = app.get("viewer", "/v1/resources").await.expect(200);
    assert_eq!(each(&resources["items"], "health"), ["ready", "ready"]);
}

async fn submit_with_key(app: &App, token: &str, body: &Value) -> Reply {
    Reply::to(
        app.call(token, Method::POST, "/v1/requests")
            .header("idempotency-key", "task-7")
            .json(body),
    )
    .await
}

#[tokio::test]
async fn an_idempotency_key_gives_one_request_however_often_it_comes() {
    let app = App::dev();
    let body = cache("payments", "cart");
    let replies =
        futures::future::join_all((0..8).map(|_| submit_with_key(&app, "developer", &body))).await;
    let firsts =
        replies.iter().filter(|it| !it.headers.contains_key("idempotent-replayed")).count();
    assert_eq!(firsts, 1);
    let records: Vec<_> = replies.into_iter().map(|reply| reply.expect(202)).collect();
    assert!(records.iter().all(|it| it["id"] == records[0]["id"]));

    app.until_phase(&app.approve(&records[0]).await, "ready").await;
    let reordered = json!({"spec": body["spec"], "name": "cart", "namespace": "payments", "product": "valkeycache"});
    assert_eq!(submit_with_key(&app, "developer", &reordered).await.expect(202)["phase"], "ready");

    let other = cache("payments", "other");
    submit_with_key(&app, "developer", &other).await.expect_problem(422, "idempotency_key_reused");
    assert_ne!(submit_with_key(&app, "admin", &other).await.expect(202)["id"], records[0]["id"]);
}

#[tokio::test]
async fn of_many_requests_for_one_name_one_wins_and_the_others_learn_which() {
    let app = App::dev();
    let body = cache("payments", "cart");
    let replies =
        futures::future::join_all((0..12).map(|_| app.post("developer", "/v1/requests", &body)))
            .await;
    let (won, lost): (Vec<_>, Vec<_>) = replies.into_iter().partition(|reply| reply.status == 202);
    assert_eq!(won.len(), 1);
    for reply in lost {
        let problem = reply.expect_problem(409, "name_taken");
        assert!(text(&problem["detail"]).contains(text(&won[0].body["id"])), "{problem}");
    }
}

#[tokio::test]
async fn lists_are_filtered_and_paged() {
    let app = App::dev();
    let changes = ["a", "b", "c"].map(|name| cache("payments", name));
    let oldest = app.provision(&json!({"changes": changes})).await;
    let middle = app.open(&cache("search", "d")).await;
    let newest = app.open(&cache("search", "e")).await;

    for (list, field, expected) in [
        ("/v1/requests?limit=2", "id", [&newest, &middle, &oldest].map(|it| text(&it["id"]))),
        ("/v1/resources?limit=2", "name", ["a", "b", "c"]),
    ] {
        let first = app.get("viewer", list).await.expect(200);
        let second = app
            .get("viewer", &format!("{list}&cursor={}", text(&first["nextCursor"])))
            .await
            .expect(200);
        assert_eq!(
            [each(&first["items"], field), each(&second["items"], field)].concat(),
            expected
        );
        assert_eq!((&second["total"], &second["nextCursor"]), (&json!(3), &Value::Null));
    }
    for (list, total) in [
        ("requests?phase=in_review", 2),
        ("requests?namespace=payments&product=redis", 1),
        ("requests?product=postgres", 0),
        ("requests?requester=admin", 0),
        ("requests?requester=%00'--", 0),
        ("resources?owner=payments&product=valkeycache", 3),
        ("resources?namespace=search", 0),
    ] {
        assert_eq!(
            app.get("viewer", &format!("/v1/{list}")).await.expect(200)["total"],
            total,
            "{list}"
        );
    }
}
