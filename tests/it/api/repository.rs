//! Living in a repository that people write to as well.

use serde_json::json;

use crate::support::app::{
    App, SIMULATED, cache, cache_manifest, each, faults, route, text, usual_access, with,
};

#[tokio::test]
async fn a_manifest_written_by_hand_is_a_resource_like_any_other() {
    let app = App::dev();
    let no_namespace = cache_manifest("x", "shared").replace("  namespace: x\n", "");
    let both = format!("{}---\n{no_namespace}", cache_manifest("payments", "cart"));
    app.repo().write(
        "main",
        &[("by/hand.yml", &both), ("broken.yaml", "a: [b"), ("README.md", "Claims")],
    );
    let resources = app.until("/v1/resources?health=ready", |it| it["total"] == 2).await;
    assert_eq!(each(&resources["items"], "namespace"), ["default", "payments"]);

    let problem = app
        .post("developer", "/v1/requests", &cache("payments", "cart"))
        .await
        .expect_problem(409, "name_taken");
    assert!(text(&problem["detail"]).contains("in Git, in by/hand.yml"), "{problem}");

    app.repo().remove("main", "by/hand.yml");
    app.until("/v1/resources", |it| it["total"] == 0).await;
    app.provision(&cache("payments", "cart")).await;
}

#[tokio::test]
async fn a_file_that_holds_something_else_is_never_overwritten() {
    let app = App::dev();
    let other = cache_manifest("payments", "other");
    app.repo().write(
        "main",
        &[("claims/payments/valkeycache-cart.yaml", &other), ("claims/search", "a file")],
    );
    app.until("/v1/resources", |it| it["total"] == 1).await;
    for namespace in ["payments", "search"] {
        app.post("developer", "/v1/requests", &cache(namespace, "cart"))
            .await
            .expect_problem(409, "path_taken");
    }
}

#[tokio::test]
async fn a_name_that_is_taken_during_the_review_stops_the_merge() {
    let app = App::dev();
    let request =
        app.open(&with(cache("payments", "cart"), json!({"spec": {"replicas": 3}}))).await;
    app.repo().write("main", &[("by-hand.yaml", &cache_manifest("payments", "cart"))]);
    app.approve(&request).await;
    let held = app.until(&route(&request, ""), |it| it["waitingFor"]["kind"] == "conflict").await;
    assert!(text(&held["waitingFor"]["message"]).contains("by-hand.yaml"), "{held:#}");
    assert_eq!(app.repo().files("main").len(), 1);

    app.repo().remove("main", "by-hand.yaml");
    app.until_phase(&request, "ready").await;
}

#[tokio::test]
async fn a_reviewers_commit_is_neither_merged_by_us_nor_overwritten_and_is_what_we_track() {
    let app = App::dev();
    let request = app.open(&cache("payments", "cart")).await;
    let (repo, branch) = (app.repo(), text(&request["pullRequest"]["branch"]));
    let edited = cache_manifest("payments", "cart").replace("eu-west-1", "eu-north-1");
    repo.write(branch, &[(text(&request["files"][0]["path"]), &edited)]);
    app.approve(&request).await;
    app.until(&route(&request, ""), |it| {
        it["waitingFor"].to_string().contains("somebody has pushed")
    })
    .await;
    assert!(repo.files("main").is_empty());

    repo.fast_forward_main_to(branch);
    app.until_phase(&request, "ready").await;
    assert_eq!(Vec::from_iter(repo.files("main").into_values()), [edited]);
}

#[tokio::test]
async fn requests_into_one_kustomized_folder_are_all_listed_and_all_merge() {
    let app = App::dev();
    let kustomization =
        "# Everything in payments\nresources:\n  - valkeycache-a.yaml # the first\n";
    let first = cache_manifest("payments", "a");
    app.repo().write(
        "main",
        &[
            ("claims/payments/kustomization.yaml", kustomization),
            ("claims/payments/valkeycache-a.yaml", &first),
        ],
    );
    app.until("/v1/resources", |it| it["total"] == 1).await;

    let bodies = ["b", "c", "d", "e"].map(|name| cache("payments", name));
    let requests = futures::future::join_all(bodies.iter().map(|body| app.open(body))).await;
    futures::future::join_all(requests.iter().map(|request| app.approve(request))).await;
    for request in &requests {
        app.until_phase(request, "ready").await;
        assert_eq!(app.repo().commits_saying("main", text(&request["id"])).len(), 1);
    }
    let added = ["b", "c", "d", "e"].map(|name| format!("  - valkeycache-{name}.yaml\n")).concat();
    assert_eq!(
        app.repo().files("main")["claims/payments/kustomization.yaml"],
        format!("{kustomization}{added}")
    );
}

#[tokio::test]
async fn placements_decide_where_a_manifest_goes() {
    let placements = "
        [repositories.secure]
        forge = 'builtin'
        [[placements]]
        repository = 'secure'
        namespaces = ['pci-*']
        branch = 'live/eu'
        path = '{labels.tier}/{name}.yaml'
        [[placements]]
        repository = 'repo'
        products = ['valkeycache']
        path = 'regions/{region}/{spec.size}/{kind}-{name}.yaml'
    ";
    let app = App::serve(&format!("{SIMULATED}{placements}{}", usual_access(&["*"])));
    let plain = app.provision(&cache("payments", "cart")).await;
    assert_eq!(each(&plain["files"], "path"), ["regions/eu-west-1/small/valkeycache-cart.yaml"]);
    let guarded =
        app.provision(&with(cache("pci-cards", "cart"), json!({"labels": {"tier": "gold"}}))).await;
    assert_eq!(
        [&guarded["repository"], &guarded["baseBranch"], &guarded["files"][0]["path"]],
        ["secure", "live/eu", "gold/cart.yaml"]
    );

    let labelled = with(cache("pci-cards", "b"), json!({"labels": {"tier": "gold"}}));
    for (body, fault) in [
        (cache("pci-cards", "a"), "labels.tier required"),
        (
            with(cache("pci-cards", "a"), json!({"labels": {"tier": ""}})),
            "labels.tier unusable_path",
        ),
        (with(cache("payments", "a"), json!({"product": "postgres"})), "product no_placement"),
        (json!({"changes": [cache("payments", "a"), labelled]}), "changes[1] several_repositories"),
        (cache("search", "cart"), " path_taken"),
    ] {
        assert_eq!(faults(&app.post("developer", "/v1/plans", &body).await.expect(200)), [fault]);
    }
}

#[tokio::test]
async fn a_kustomizations_namespace_counts_and_may_not_move_a_new_resource() {
    let app = App::dev();
    let kustomization = "namespace: search\nresources: [cart.yaml]\n";
    app.repo().write(
        "main",
        &[
            ("claims/kustomization.yaml", kustomization),
            ("claims/cart.yaml", &cache_manifest("payments", "cart")),
        ],
    );
    let resources = app.until("/v1/resources", |it| it["total"] == 1).await;
    assert_eq!(each(&resources["items"], "namespace"), ["search"]);
    app.post("developer", "/v1/requests", &cache("search", "cart"))
        .await
        .expect_problem(409, "name_taken");
    app.post("developer", "/v1/requests", &cache("payments", "a"))
        .await
        .expect_problem(409, "overlay_conflict");
    app.provision(&cache("search", "a")).await;
}

#[tokio::test]
async fn while_git_is_away_requests_are_taken_with_a_warning_and_go_on_afterwards() {
    let app = App::dev();
    app.provision(&cache("payments", "cart")).await;
    let (here, away) = (app.path(".claimdesk/repo.git"), app.path("away.git"));
    std::fs::rename(&here, &away).unwrap();
    app.until("/v1/resources/valkeycache/payments/cart", |it| it["stale"].is_string()).await;

    let request = app.submit(&cache("payments", "sessions")).await;
    assert_eq!(each(&request["warnings"], "code"), ["stale_view"]);
    app.until(&route(&request, ""), |it| it["waitingFor"]["kind"] == "retry").await;
    std::fs::rename(&away, &here).unwrap();
    app.until_phase(&request, "in_review").await;
}

#[tokio::test]
async fn two_control_planes_on_one_branch_keep_their_own_resources() {
    let planes = ["sandbox", "second"].map(|name| {
        format!(
            "[[placements]]\ncontrol_plane = '{name}'\npath = '{{controlPlane}}/{{name}}.yaml'\n"
        )
    });
    let second = "[control_planes.second]\nsandbox = true\n";
    let app = App::serve(&format!(
        "default_control_plane = 'sandbox'\n{SIMULATED}{second}{}{}",
        planes.concat(),
        usual_access(&["*"])
    ));
    app.provision(&with(cache("payments", "cart"), json!({"controlPlane": "second"}))).await;
    app.get("admin", "/v1/resources/valkeycache/payments/cart")
        .await
        .expect_problem(404, "not_found");
    app.provision(&cache("payments", "cart")).await;

    assert_eq!(
        Vec::from_iter(app.repo().files("main").into_keys()),
        ["sandbox/cart.yaml", "second/cart.yaml"]
    );
    for (query, expected) in
        [("", &["sandbox", "second"][..]), ("?controlPlane=second", &["second"])]
    {
        let resources = app.get("admin", &format!("/v1/resources{query}")).await.expect(200);
        assert_eq!(each(&resources["items"], "controlPlane"), expected);
    }
}
