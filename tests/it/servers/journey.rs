//! The README's walk-through, on real servers.

use reqwest::Method;
use serde_json::{Value, json};

use super::world::World;
use crate::support::app::{App, cache, each, phases, route, text, with};
use crate::support::bed::Bed;

#[tokio::test(flavor = "multi_thread")]
async fn a_cluster_a_cache_and_a_database_go_through_gitea_to_ready() {
    let Some(world) = World::new().await else { return };
    walk_through(&world, async || world.serve().await).await;
}

pub async fn walk_through(world: &World, start: impl AsyncFnOnce() -> App) -> App {
    // The example has a fixed name.
    let bed = Bed::shared().unwrap();
    let _turn = bed.lock("walk-through").await;
    world.cluster.ensure_namespace("platform").await;
    // An earlier run on the same bed leaves it behind.
    world.delete("/apis/platform.example.com/v1alpha1/namespaces/platform/regionalclusters/prod-eu-west-1").await;
    let app = start().await;

    let example = include_str!("../../../examples/regional-cluster.yaml");
    let database = with(
        cache(&world.namespace, "ledger"),
        json!({"product": "postgresdatabase", "reason": "closes #1\n@all"}),
    );
    let submitted = [
        app.post_as("application/yaml", "/v1/requests", example).await.expect(202),
        app.submit(&cache(&world.namespace, "cart")).await,
        app.submit(&database).await,
    ];
    for (request, method) in submitted.iter().zip(["merge", "squash", "rebase"]) {
        let request = app.until_phase(request, "in_review").await;
        let pull = world.gitea.on_pull(&request, Method::GET, "", Value::Null).await.expect(200);
        assert_eq!(
            [&pull["title"], &pull["html_url"]],
            [&request["title"], &request["pullRequest"]["url"]]
        );
        world.gitea.merge(&request, method).await;
        let merged = app.until(&route(&request, ""), |it| it["health"] == "missing").await;
        assert_eq!(merged["phase"], "syncing");
        assert_eq!(
            merged["pullRequest"]["mergeCommit"],
            world.gitea.clone().tip("main").id().to_string()
        );
    }

    world.sync_and_reconcile().await;
    let on_main = world.gitea.clone().files("main");
    for request in &submitted {
        let done = app.until_phase(request, "ready").await;
        assert_eq!(phases(&done), ["queued", "in_review", "syncing", "provisioning", "ready"]);
        assert_eq!(done["simulated"], false);
        assert_eq!(on_main[text(&done["files"][0]["path"])], done["files"][0]["content"]);
    }
    let resources = app.get("developer", "/v1/resources?health=ready").await.expect(200);
    assert_eq!(each(&resources["items"], "name"), ["ledger", "prod-eu-west-1", "cart"]);
    app
}

#[tokio::test(flavor = "multi_thread")]
async fn an_update_is_not_ready_on_the_strength_of_the_spec_before_it() {
    let Some(world) = World::new().await else { return };
    let app = world.serve().await;
    let first = app.approve(&app.submit(&cache(&world.namespace, "cart")).await).await;
    app.until_phase(&first, "syncing").await;
    world.sync_and_reconcile().await;
    app.until_phase(&first, "ready").await;

    let bigger =
        with(cache(&world.namespace, "cart"), json!({"action": "update", "spec": {"replicas": 3}}));
    let update = app.approve(&app.submit(&bigger).await).await;
    let waits_for = async |words: &str| {
        app.until(&route(&update, ""), |it| it["waitingFor"]["message"].to_string().contains(words))
            .await
    };
    assert_eq!(waits_for("spec.replicas").await["phase"], "syncing");
    let path = world.sync().await.remove(0);
    assert_eq!(waits_for("Crossplane").await["phase"], "provisioning");

    let mut failing = update["changes"][0]["manifest"].clone();
    failing["metadata"]["annotations"] = json!({"sandbox.claimdesk.io/fail": "true"});
    world.cluster.apply(&path, &failing).await;
    world.reconcile(&path).await;
    assert_eq!(waits_for("ValkeyCache/cart").await["health"], "failing");

    world.sync_and_reconcile().await;
    app.until_phase(&update, "ready").await;
}
