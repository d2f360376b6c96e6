//! Taking a manifest out of Git.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::app::{
    App, Reply, cache, cache_manifest, deletion, each, faults, phases, route, text, with,
};

fn cart() -> Value {
    deletion("valkeycache", "payments", "cart")
}

async fn delete(app: &App, body: &Value) -> Value {
    app.until_phase(&app.approve(&app.submit(body).await).await, "deleted").await
}

#[tokio::test]
async fn a_delete_is_followed_to_its_end_and_leaves_the_folder() {
    let app = App::dev();
    app.provision(&cache("payments", "cart")).await;
    let behind = app.submit(&cart()).await;
    let next = app.submit(&with(cache("search", "a"), json!({"after": [behind["id"]]}))).await;
    let done = app.until_phase(&app.approve(&behind).await, "deleted").await;

    assert_eq!(phases(&done), ["queued", "in_review", "syncing", "deleting", "deleted"]);
    assert_eq!((&done["succeeded"], &done["changes"][0]["manifest"]), (&json!(true), &Value::Null));
    assert_eq!(each(&done["files"], "action"), ["delete", "create"]);
    assert_eq!(Vec::from_iter(app.repo().files("main").into_keys()), ["claims/payments/.gitkeep"]);
    app.get("admin", "/v1/resources/valkeycache/payments/cart").await.expect(404);
    app.until_phase(&next, "in_review").await;
    app.provision(&cache("payments", "cart")).await;
}

#[tokio::test]
async fn a_delete_needs_the_name_twice_and_nothing_else() {
    let app = App::dev();
    app.post("developer", "/v1/requests", &cart()).await.expect_problem(404, "not_found");
    app.commit(&[("cart.yaml", &cache_manifest("payments", "cart"))]).await;
    for (patch, fault) in [
        (json!({"confirm": null}), "confirm required"),
        (json!({"confirm": "Cart"}), "confirm confirmation_mismatch"),
        (json!({"confirm": true}), "confirm wrong_type"),
        (json!({"spec": {"replicas": 1}}), "spec unknown_field"),
    ] {
        let problem = app.post("developer", "/v1/requests", &with(cart(), patch)).await;
        assert_eq!(faults(&problem.expect(422)), [fault]);
    }
    assert_eq!(app.get("admin", "/v1/requests").await.expect(200)["total"], 0);
    app.submit(&cart()).await;
    app.post("developer", "/v1/requests", &cart()).await.expect_problem(409, "change_pending");
}

#[tokio::test]
async fn a_document_leaves_its_neighbours_and_a_file_leaves_the_kustomization_that_lists_it() {
    let app = App::dev();
    let crlf =
        |name| format!("# {name}\n{}", cache_manifest("payments", name)).replace('\n', "\r\n");
    let both = format!("{}---\r\n{}", crlf("other"), crlf("cart"));
    let beside = "resources:\n- ../team/caches.yml # shared\n- more.yaml\n";
    app.commit(&[
        ("team/caches.yml", &both),
        ("all/more.yaml", "# nothing yet\n"),
        ("all/kustomization.yaml", beside),
    ])
    .await;

    delete(&app, &cart()).await;
    let files = app.repo().files("main");
    assert_eq!(
        [&files["team/caches.yml"], &files["all/kustomization.yaml"]],
        [&crlf("other"), beside]
    );

    delete(&app, &deletion("valkeycache", "payments", "other")).await;
    let files = Vec::from_iter(app.repo().files("main").into_values());
    assert_eq!(files, ["resources:\n- more.yaml\n", "# nothing yet\n"]);
}

#[tokio::test]
async fn what_another_resource_names_goes_only_with_it_or_after_it() {
    let app = App::dev();
    let network = json!({"product": "network", "spec": {"cidr": "10.1.0.0/16"}});
    let on_it = json!({"spec": {"network": {"name": "main"}}});
    let changes = [
        with(cache("payments", "main"), network),
        with(cache("payments", "cart"), on_it.clone()),
        with(cache("search", "cart"), on_it),
    ];
    app.provision(&json!({"changes": changes})).await;

    let network = deletion("network", "payments", "main");
    let refused =
        app.post("developer", "/v1/requests", &network).await.expect_problem(409, "in_use");
    assert_eq!(
        each(&refused["errors"], "message"),
        [
            "network payments/main is in use by valkeycache payments/cart, which names it in spec.network.name"
        ]
    );
    let together = json!({"changes": [network, cart()]});
    assert_eq!(app.post("developer", "/v1/plans", &together).await.expect(200)["valid"], true);

    let newcomer = with(cache("payments", "new"), json!({"spec": {"network": {"name": "main"}}}));
    let swapped = json!({"changes": [network, cart(), newcomer]});
    app.post("developer", "/v1/requests", &swapped).await.expect_problem(409, "in_use");

    let first = app.submit(&cart()).await;
    let second = app.submit(&with(network, json!({"after": [first["id"]]}))).await;
    let second = Reply::to(
        app.call("developer", Method::PATCH, &route(&second, ""))
            .json(&json!({"reason": "Unused"})),
    )
    .await
    .expect(200);
    app.approve(&second).await;
    app.approve(&first).await;
    app.until_phase(&second, "deleted").await;
}

#[tokio::test]
async fn a_usage_in_git_stops_a_delete_also_when_it_comes_during_the_review() {
    let app = App::dev();
    app.provision(&cache("payments", "cart")).await;
    let request = app.open(&cart()).await;
    let usage = json!({"apiVersion": "protection.crossplane.io/v1beta1", "kind": "Usage",
        "metadata": {"name": "keep-cart", "namespace": "payments"},
        "spec": {"reason": "Sale week", "of": {"apiVersion": "platform.example.com/v1alpha1",
            "kind": "ValkeyCache", "resourceRef": {"name": "cart"}}}});
    app.commit(&[("usage.json", &usage.to_string())]).await;
    app.approve(&request).await;
    let held = app.until_waiting(&request, "conflict").await;
    assert!(
        text(&held["waitingFor"]["message"]).contains("Usage keep-cart (Sale week)"),
        "{held:#}"
    );

    app.repo().remove("main", "usage.json");
    app.until_phase(&request, "deleted").await;
}

#[tokio::test]
async fn deleting_data_is_marked_for_review_and_cannot_hide_behind_a_create() {
    let app = App::dev();
    let unprotected = json!({"product": "postgres", "spec": {"deletionProtection": false}});
    app.provision(&with(cache("payments", "ledger"), unprotected)).await;
    let changes = [cache("payments", "cart"), deletion("postgres", "payments", "ledger")];
    let request = app.open(&json!({"changes": changes})).await;
    assert_eq!(
        (&request["needsReview"], each(&request["warnings"], "code")),
        (&json!(true), vec!["deletes_data"])
    );
    let pull = app.pull(&request);
    assert_eq!(pull["title"], "Delete postgresdatabase payments/ledger and 1 more");
    assert!(
        text(&pull["body"]).starts_with(
            "**⚠️ Risk**\n\n```text\n changes[1]: postgresdatabase payments/ledger holds data"
        ),
        "{pull}"
    );

    app.until_phase(&app.approve(&request).await, "ready").await;
    assert_eq!(
        each(&app.get("admin", "/v1/resources").await.expect(200)["items"], "name"),
        ["cart"]
    );
}

#[tokio::test]
async fn regions_are_deleted_by_their_shared_name() {
    let app = App::dev();
    let regions = json!({"regions": ["eu-west-1", "us-east-1"]});
    app.provision(&with(cache("payments", "cart"), regions.clone())).await;
    delete(&app, &with(cart(), regions)).await;
    assert_eq!(Vec::from_iter(app.repo().files("main").into_keys()), ["claims/payments/.gitkeep"]);
}

#[tokio::test]
async fn the_last_of_two_deletes_that_people_merge_keeps_the_folder() {
    let app = App::dev();
    app.provision(&json!({"changes": [cache("payments", "cart"), cache("payments", "other")]}))
        .await;
    let last = app.open(&cart()).await;
    assert_eq!(each(&last["files"], "action"), ["delete"]);
    delete(&app, &deletion("valkeycache", "payments", "other")).await;
    app.until(&route(&last, ""), |it| it["files"][1]["path"] == "claims/payments/.gitkeep").await;
}

#[tokio::test]
async fn a_file_stays_while_a_kustomization_that_may_list_it_does_not_parse() {
    let app = App::dev();
    let manifest = cache_manifest("payments", "cart");
    app.commit(&[
        ("team/cart.yaml", &manifest),
        ("kustomization.yaml", "resources: [team/cart.yaml"),
    ])
    .await;
    app.post("developer", "/v1/requests", &cart()).await.expect_problem(409, "uneditable_file");
}
