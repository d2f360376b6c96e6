//! Resources that nobody has asked for: pushed by hand, edited on the cluster, or mistyped.

use serde_json::{Value, json};

use crate::agents::client::Client;
use crate::support::app::{
    App, SIMULATED, cache, cache_manifest, deletion, each, route, text, token, usual_access, with,
};

fn path(namespace: &str) -> String {
    format!("claims/{namespace}/valkeycache-cart.yaml")
}

fn resource(namespace: &str) -> String {
    format!("/v1/resources/valkeycache/{namespace}/cart")
}

fn failing_manifest(namespace: &str, way: &str) -> String {
    let annotated = format!("metadata:\n  annotations:\n    sandbox.claimdesk.io/fail: {way}\n");
    cache_manifest(namespace, "cart").replace("metadata:\n", &annotated)
}

#[tokio::test]
async fn what_flux_cannot_deliver_or_prune_is_failing_and_says_why() {
    let app = App::dev();
    let ways = [
        ("broken-file", "gitops-build-failing"),
        ("gitops-apply", "gitops-blocked"),
        ("prune-off", "gitops-prune-off"),
        ("suspended", "gitops-suspended"),
    ];
    for (way, _) in ways {
        app.commit(&[(&path(way), &failing_manifest(way, way))]).await;
    }
    app.commit(&[("claims/prune-off/.gitkeep", "")]).await;
    app.until(&resource("prune-off"), |it| it["health"] == "ready").await;
    app.repo().remove("main", &path("prune-off"));

    let failing = app.until("/v1/resources?health=failing", |it| it["total"] == ways.len()).await;
    for (found, (way, rule)) in failing["items"].as_array().unwrap().iter().zip(ways) {
        let diagnosis = &found["diagnosis"];
        assert_eq!(
            [&found["namespace"], &diagnosis["rule"], &diagnosis["whoActs"]],
            [way, rule, "platform"]
        );
    }

    app.commit(&[(&path("suspended"), &cache_manifest("suspended", "cart"))]).await;
    let mended = app.until(&resource("suspended"), |it| it["health"] == "ready").await;
    assert_eq!(mended["diagnosis"], Value::Null);
}

#[tokio::test]
async fn a_resource_has_its_requests_diagnosis_and_only_some_read_the_tools_words() {
    let team = "[[grants]]\ngroups = ['team']\nrights = ['read']\nnamespaces = ['payments']\n";
    let app = App::serve(&format!(
        "{SIMULATED}{}{}{team}",
        usual_access(&["*"]),
        token("member", "team")
    ));
    let broken = json!({"annotations": {"sandbox.claimdesk.io/fail": "broken-file"}});
    let request = app.approve(&app.submit(&with(cache("payments", "cart"), broken)).await).await;
    let request = app.until(&route(&request, ""), |it| it["health"] == "failing").await;
    let shown = app.until(&resource("payments"), |it| it["health"] == "failing").await;
    assert_eq!(shown["diagnosis"], request["diagnosis"]);
    assert!(text(&shown["diagnosis"]["message"]).contains("someone-elses.yaml"), "{shown:#}");

    let tree = resource("payments") + "/tree";
    for path in ["/v1/resources", &resource("payments"), &tree, &route(&request, "")] {
        let seen = app.get("member", path).await.expect(200).to_string();
        assert!(seen.contains("gitops-build-failing") && !seen.contains("someone-elses"), "{seen}");
    }
}

#[tokio::test]
async fn a_drifted_resource_says_so_and_is_found_by_a_filter() {
    let app = App::dev();
    let drifting = json!({"annotations": {"sandbox.claimdesk.io/fail": "drift"}});
    app.approve(&app.submit(&with(cache("payments", "cart"), drifting)).await).await;
    app.provision(&cache("payments", "steady")).await;
    let found = app.until("/v1/resources?drift=drifted", |it| it["total"] == 1).await;
    let found = &found["items"][0];
    assert_eq!([&found["name"], &found["driftState"]], ["cart", "drifted"]);
    let drifted = app.until(&resource("payments"), |it| it["diagnosis"]["cause"] == "drift").await;
    assert_eq!(drifted["diagnosis"]["field"], drifted["drift"]["fields"][0]["field"]);

    let others = app.get("viewer", "/v1/resources?drift=in_sync").await.expect(200);
    assert_eq!(each(&others["items"], "name"), ["steady"]);
    assert_eq!(app.get("viewer", "/v1/fleet?drift=drifted").await.expect(200)["total"], 1);
    app.get("viewer", "/v1/resources?drift=far").await.expect_problem(400, "bad_parameter");
    let listed = Client::connect(&app.url, "viewer")
        .await
        .call("list_resources", &json!({"drift": "drifted"}))
        .await;
    assert_eq!(each(&listed["items"], "name"), ["cart"]);
}

#[tokio::test]
async fn changes_that_go_back_and_forth_in_git_are_no_flipping() {
    let app = App::dev();
    let replicas = |count| with(cache("payments", "cart"), json!({"spec": {"replicas": count}}));
    app.provision(&replicas(1)).await;
    for count in [2, 1, 2, 1] {
        app.provision(&with(replicas(count), json!({"action": "update"}))).await;
    }
    let steady = app.get("viewer", &resource("payments")).await.expect(200);
    assert_eq!(steady["drift"], json!({"state": "in_sync", "fields": [], "flipping": []}));
    assert_eq!(steady["driftState"], "in_sync");
}

#[tokio::test]
async fn a_resource_whose_file_does_not_parse_stays_and_says_so_also_after_a_restart() {
    let (mut app, path) = (App::dev(), path("payments"));
    let manifest = cache_manifest("payments", "cart");
    app.commit(&[(&path, &manifest)]).await;
    app.until(&resource("payments"), |it| it["health"] == "ready").await;
    app.commit(&[(&path, &format!("{manifest}  size: ["))]).await;
    // Once this is ready, the sandbox has synced the commit with the typo.
    app.provision(&cache("payments", "other")).await;

    for _ in 0..2 {
        let is_listed = |it: &Value| it["total"] == 2;
        let listed = app.until("/v1/resources?health=ready", is_listed).await;
        let cart = &listed["items"][0];
        assert_eq!(cart["stale"], format!("{path} does not parse, so this is what it last said"));
        assert_eq!((&cart["git"]["path"], &cart["onCluster"]), (&json!(path), &json!(true)));
        let update =
            with(cache("payments", "cart"), json!({"action": "update", "spec": {"replicas": 2}}));
        for body in [update, deletion("valkeycache", "payments", "cart")] {
            app.post("developer", "/v1/requests", &body).await.expect_problem(409, "cannot_render");
        }
        app.post("developer", "/v1/requests", &cache("payments", "cart")).await.expect(409);
        app.restart();
    }

    app.commit(&[(&path, &manifest)]).await;
    app.until(&resource("payments"), |it| it["stale"].is_null() && it["health"] == "ready").await;
    app.commit(&[(&path, "kind: [")]).await;
    app.repo().remove("main", &path);
    app.until("/v1/resources", |it| it["total"] == 1).await;
}
