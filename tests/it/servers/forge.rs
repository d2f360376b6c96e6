//! Gitea's own rules and habits.

use reqwest::Method;
use serde_json::{Value, json};

use super::gitea::Gitea;
use super::world::World;
use crate::support::app::{App, cache, cache_manifest, each, route, text, with};

#[tokio::test(flavor = "multi_thread")]
async fn an_approved_request_waits_for_the_forges_own_rules() {
    let Some(world) = World::new().await else { return };
    let protect = |rule| world.gitea.on_repository(Method::POST, "/branch_protections", rule);
    protect(json!({"rule_name": "main", "required_approvals": 1})).await.expect(201);
    protect(json!({"rule_name": "claimdesk/*"})).await.expect(201);
    let app = world.serve().await;

    let request = app.approve(&app.submit(&cache(&world.namespace, "cart")).await).await;
    let waits_for = async |words: &str| {
        app.until(&route(&request, ""), |it| {
            it["waitingFor"]["message"].to_string().contains(words)
        })
        .await
    };
    assert_eq!(waits_for("refused the push").await["phase"], "queued");
    world
        .gitea
        .on_repository(Method::DELETE, "/branch_protections/claimdesk%2F*", Value::Null)
        .await
        .expect(204);

    let held = waits_for("approvals").await;
    assert_eq!(held["waitingFor"]["needsPerson"], true);
    world
        .gitea
        .on_pull(&held, Method::POST, "/reviews", json!({"event": "APPROVED"}))
        .await
        .expect(200);
    app.until_phase(&request, "syncing").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_close_on_either_side_shows_on_the_other_and_a_merge_wins() {
    let Some(world) = World::new().await else { return };
    let app = world.serve().await;
    let gitea = &world.gitea;
    gitea.on_repository(Method::POST, "/issues", json!({"title": "Stays open"})).await.expect(201);

    let closed = app.open(&cache(&world.namespace, "cart")).await;
    gitea.on_pull(&closed, Method::PATCH, "", json!({"state": "closed"})).await.expect(201);
    app.until_phase(&closed, "rejected").await;

    let request =
        app.open(&with(cache(&world.namespace, "cart"), json!({"reason": "```\ncloses #1"}))).await;
    let cancelled =
        app.post("developer", &route(&request, "/cancel"), &json!({})).await.expect(200);
    app.until_phase(&cancelled, "cancelled").await;
    assert_eq!(each(&gitea.pulls().await.into(), "state"), ["closed", "closed"]);

    gitea.on_pull(&request, Method::PATCH, "", json!({"state": "open"})).await.expect(201);
    gitea.merge(&request, "squash").await;
    app.until_phase(&request, "syncing").await;
    assert_eq!(
        gitea.on_repository(Method::GET, "/issues/1", Value::Null).await.expect(200)["state"],
        "open"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn pull_requests_that_conflict_in_a_kustomization_are_applied_afresh() {
    let Some(world) = World::new().await else { return };
    let repo = world.gitea.clone();
    repo.write("main", &[("kustomization.yaml", "resources:\n  - base.yaml\n")]);
    let app = world.serve().await;
    let bodies = ["a", "b", "c"].map(|name| cache(&world.namespace, name));
    let requests = futures::future::join_all(bodies.iter().map(|body| app.open(body))).await;
    futures::future::join_all(requests.iter().map(|request| app.approve(request))).await;

    let mut expected = "resources:\n  - base.yaml\n".to_owned();
    for request in &requests {
        app.until_phase(request, "syncing").await;
        expected += &format!("  - {}\n", text(&request["changes"][0]["path"]));
    }
    assert_eq!(repo.files("main")["kustomization.yaml"], expected);
    assert_eq!(world.gitea.pulls().await.len(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wrong_token_is_named_and_no_request_is_taken() {
    let Some(world) = World::new().await else { return };
    world.keep_secret("gitea-token", "not-the-token");
    let app = App::serve(&world.config(&world.gitea.url));
    app.until("/readyz", |it| it.to_string().contains("refused our credentials")).await;
    let refused = app.post("developer", "/v1/requests", &cache(&world.namespace, "cart")).await;
    assert!(refused.headers.contains_key("retry-after"));
    for reply in [refused, app.get("developer", "/v1/resources").await] {
        let problem = reply.expect_problem(503, "unavailable");
        assert!(text(&problem["detail"]).contains("refused our credentials"), "{problem}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pull_request_that_is_deleted_or_merged_elsewhere_is_no_success() {
    let Some(gitea) = Gitea::fresh().await else { return };
    let secrets = tempfile::tempdir().unwrap();
    gitea.clone().write("main", &[("cart.yaml", &cache_manifest("payments", "cart"))]);
    gitea
        .on_repository(Method::POST, "/branches", json!({"new_branch_name": "staging"}))
        .await
        .expect(201);
    let app = App::serve(&gitea.config(&gitea.url, secrets.path())).ready().await;
    let update =
        with(cache("payments", "cart"), json!({"action": "update", "spec": {"replicas": 3}}));
    let (retargeted, deleted) =
        (app.open(&update).await, app.open(&cache("payments", "other")).await);

    gitea.on_pull(&retargeted, Method::PATCH, "", json!({"base": "staging"})).await.expect(201);
    app.until(&route(&retargeted, ""), |it| it["waitingFor"].to_string().contains("retargeted"))
        .await;
    gitea.merge(&retargeted, "merge").await;
    gitea.on_repository(Method::DELETE, "/issues/2", Value::Null).await.expect(204);
    app.until_phase(&deleted, "rejected").await;
    let failed = app.until_phase(&retargeted, "failed").await;
    assert!(failed["timeline"].to_string().contains("merged, but not into main"), "{failed:#}");
}
