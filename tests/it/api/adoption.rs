//! Overlays, duplicates, broken files and stale reads.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::app::{
    App, Reply, SIMULATED, cache, cache_manifest, deletion, each, route, text, usual_access, with,
};

fn update(namespace: &str, name: &str) -> Value {
    with(cache(namespace, name), json!({"action": "update", "spec": {"replicas": 3}}))
}

#[tokio::test]
async fn what_git_has_twice_is_refused_with_both_places() {
    let app = App::dev();
    let manifest = |name| cache_manifest("payments", name);
    app.commit(&[
        ("a.yaml", &manifest("twice")),
        ("b.yml", &manifest("twice")),
        ("base/cache.yaml", &manifest("shared")),
        ("base/kustomization.yaml", "resources: [cache.yaml]\n"),
        // Nothing tells these apart, so they may well be for two clusters.
        ("eu/kustomization.yaml", "resources: [../base]\n"),
        ("us/kustomization.yaml", "resources: [../base]\n"),
    ])
    .await;
    for (name, places) in [("twice", ["a.yaml", "b.yml"]), ("shared", ["through eu", "through us"])]
    {
        for body in [update("payments", name), deletion("valkeycache", "payments", name)] {
            let refusal = app.post("developer", "/v1/requests", &body).await;
            let problem = refusal.expect_problem(409, "ambiguous_manifest");
            assert!(places.iter().all(|it| text(&problem["detail"]).contains(it)), "{problem:#}");
        }
        app.post("developer", "/v1/requests", &cache("payments", name))
            .await
            .expect_problem(409, "name_taken");
    }
    let survey = app.get("admin", "/v1/repositories").await.expect(200);
    assert_eq!(each(&survey["items"][0]["duplicates"], "name"), ["shared", "twice"]);
}

#[tokio::test]
async fn an_unreadable_file_is_reported_and_blocks_nothing_else() {
    let app = App::dev();
    let broken = format!("{}  size: [", cache_manifest("payments", "cart"));
    app.commit(&[("claims/payments/broken.yaml", &broken)]).await;
    let survey = app.get("admin", "/v1/repositories").await.expect(200);
    let unreadable = &survey["items"][0]["unreadable"];
    assert_eq!(each(unreadable, "path"), ["claims/payments/broken.yaml"]);
    assert!(text(&unreadable[0]["message"]).contains("8"), "{survey:#}");
    app.get("developer", "/v1/repositories").await.expect(403);

    let missing =
        app.post("developer", "/v1/requests", &update("payments", "cart")).await.expect(404);
    assert!(text(&missing["detail"]).contains("broken.yaml does not parse"), "{missing}");
    let plan = app.post("developer", "/v1/plans", &cache("payments", "cart")).await.expect(200);
    assert_eq!(each(&plan["warnings"], "code"), ["unreadable_file"]);
    assert_eq!(app.provision(&cache("payments", "sessions")).await["warnings"], json!([]));
}

#[tokio::test]
async fn an_update_follows_a_file_that_is_moved_during_the_review() {
    let app = App::dev();
    let manifest = cache_manifest("payments", "cart");
    app.commit(&[("old.yaml", &manifest)]).await;
    let request = app.open(&update("payments", "cart")).await;
    let moved = format!("{}---\n{manifest}", cache_manifest("search", "index"));
    app.repo().remove("main", "old.yaml");
    app.commit(&[("new/all.yml", &moved)]).await;
    app.until_phase(&app.approve(&request).await, "ready").await;
    assert_eq!(Vec::from_iter(app.repo().files("main").into_values()), [moved + "  replicas: 3\n"]);
}

#[tokio::test]
async fn a_new_file_is_listed_all_the_way_up_to_what_is_synced() {
    let app = App::dev();
    let none = "resources: []\n";
    app.commit(&[
        ("kustomization.yaml", none),
        ("claims/kustomization.yaml", none),
        ("claims/payments/kustomization.yaml", "resources: [off.yaml]\n"),
        ("claims/payments/off.yaml", &cache_manifest("payments", "off")),
    ])
    .await;
    let plan =
        async || app.post("developer", "/v1/plans", &cache("payments", "a")).await.expect(200);
    let all = plan().await;
    assert_eq!(
        each(&all["files"], "content")[1..],
        [
            "resources:\n  - payments\n",
            "resources: [off.yaml, valkeycache-a.yaml]\n",
            "resources:\n  - claims\n"
        ]
    );
    assert_eq!(
        (each(&all["warnings"], "code"), &all["needsReview"]),
        (vec!["applies_folder"], &json!(true))
    );

    let flux = json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"name": "payments"}, "spec": {"path": "./claims/payments"}});
    app.commit(&[("sync.json", &flux.to_string())]).await;
    assert_eq!(each(&plan().await["files"], "path")[1..], ["claims/payments/kustomization.yaml"]);
}

#[tokio::test]
async fn if_match_refuses_a_stale_read_even_before_the_next_poll() {
    let app = App::serve(&format!("{SIMULATED}poll_seconds = 3600\n{}", usual_access(&["*"])));
    let created = app.provision(&cache("payments", "cart")).await;
    let tag = async || {
        app.get("developer", "/v1/resources/valkeycache/payments/cart").await.headers["etag"]
            .clone()
    };
    let submit = |tag, body: Value| {
        Reply::to(
            app.call("developer", Method::POST, "/v1/requests").header("if-match", tag).json(&body),
        )
    };

    let read = tag().await;
    let by_hand = format!("{}  size: large\n", cache_manifest("payments", "cart"));
    app.repo().write("main", &[(text(&created["files"][0]["path"]), &by_hand)]);
    for body in [update("payments", "cart"), deletion("valkeycache", "payments", "cart")] {
        submit(read.clone(), body).await.expect_problem(412, "precondition_failed");
    }
    submit(tag().await, update("payments", "cart")).await.expect(202);
}

#[tokio::test]
async fn an_approval_does_not_cover_a_folder_that_was_switched_off_meanwhile() {
    let app = App::dev();
    let root = "claims/kustomization.yaml";
    app.commit(&[
        (root, "resources: [payments]\n"),
        ("claims/payments/kustomization.yaml", "resources: [a.yaml]\n"),
    ])
    .await;
    let request = app.open(&cache("payments", "cart")).await;
    app.commit(&[(root, "resources: []\n")]).await;
    app.approve(&request).await;
    app.until_waiting(&request, "conflict").await;
    let accepted = app.amend("developer", &request, &json!({})).await.expect(200);
    assert_eq!(
        (each(&accepted["warnings"], "code"), &accepted["approval"]),
        (vec!["applies_folder"], &Value::Null)
    );
    let as_read_before = json!({"digest": request["digest"]});
    app.post("admin", &route(&request, "/approve"), &as_read_before)
        .await
        .expect_problem(409, "stale_digest");
}
