//! Kills, lost replies and a second process.

use serde_json::{Value, json};

use super::gateway::{Fault, Gateway, OPEN};
use super::world::World;
use crate::support::app::{App, cache, phases, route, text, with};
use crate::support::events::Listener;
use crate::support::eventually;

#[tokio::test(flavor = "multi_thread")]
async fn a_kill_in_each_phase_leaves_one_pull_request_and_one_commit() {
    let Some(world) = World::new().await else { return };
    let (gateway, url) = Gateway::start(&world.gitea.url).await;
    let mut app = App::serve(&world.config(&url)).ready().await;

    // Queued, with the branch pushed; and another request waiting behind it.
    gateway.spoil_only(OPEN, Fault::Refuse);
    let request = app.submit(&cache(&world.namespace, "cart")).await;
    let behind = app
        .submit(&with(cache(&world.namespace, "later"), json!({"after": [request["id"]]})))
        .await;
    let held = app.until(&route(&request, ""), |it| it["waitingFor"]["kind"] == "retry").await;
    assert!(
        held["phase"] == "queued" && text(&held["waitingFor"]["message"]).contains("502"),
        "{held:#}"
    );
    app.restart();

    // Queued, with a pull request that the service has not heard of.
    gateway.spoil_only(OPEN, Fault::HangAfter);
    eventually("Gitea to open it", async || {
        (gateway.count(OPEN) > 0).then_some(()).ok_or_else(String::new)
    })
    .await;
    gateway.spoil_only(OPEN, Fault::None);
    app.restart();
    let request = app.until_phase(&request, "in_review").await;

    // In review, and merged while the service is down.
    app.kill();
    world.gitea.merge(&request, "merge").await;
    app.restart();
    app.until_phase(&request, "syncing").await;

    app.kill();
    let path = world.sync().await.remove(0);
    world.reconcile(&path).await;
    app.restart();
    app.until_phase(&request, "provisioning").await;
    assert_eq!((gateway.count(OPEN), world.gitea.pulls().await.len()), (1, 1));

    app.kill();
    world.reconcile(&path).await;
    app.restart();
    let done = app.until_phase(&request, "ready").await;
    assert_eq!(phases(&done), ["queued", "in_review", "syncing", "provisioning", "ready"]);
    assert_eq!(
        world
            .gitea
            .clone()
            .commits_saying("main", &format!("Claimdesk-Request: {}", text(&done["id"])))
            .len(),
        1
    );

    app.restart();
    assert_eq!(app.read(&request).await, done);
    app.until_phase(&behind, "in_review").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_processes_open_one_pull_request_for_each_request() {
    let Some(world) = World::new().await else { return };
    let (gateway, url) = Gateway::start(&world.gitea.url).await;
    let mut replicas = [
        App::serve(&world.config(&url)).ready().await,
        App::serve(&world.config(&url)).ready().await,
    ];
    let mut listener = Listener::open(&replicas[1], "admin", "", None).await;

    // Each name goes to both at once.
    let bodies: Vec<_> = (0..8).map(|n| cache(&world.namespace, &format!("cache-{n}"))).collect();
    let calls = bodies.iter().flat_map(|body| {
        replicas.iter().map(move |app| app.post("developer", "/v1/requests", body))
    });
    let replies = futures::future::join_all(calls).await;
    let mut requests = Vec::new();
    for pair in replies.chunks(2) {
        assert!(matches!((pair[0].status, pair[1].status), (202, 409) | (409, 202)), "{pair:?}");
        let accepted = pair.iter().find(|reply| reply.status == 202).unwrap();
        requests.push(replicas[0].until_phase(&accepted.body, "in_review").await);
    }
    let sorted = |mut branches: Vec<String>| {
        branches.sort();
        branches
    };
    let branch = |value: &Value| text(value).to_owned();
    assert_eq!(
        sorted(world.gitea.pulls().await.iter().map(|it| branch(&it["head"]["ref"])).collect()),
        sorted(requests.iter().map(|it| branch(&it["pullRequest"]["branch"])).collect()),
    );
    assert_eq!(gateway.count(OPEN), requests.len());

    // What one process began, the other finishes, and tells once.
    replicas[0].approve(&requests[0]).await;
    replicas[0].kill();
    replicas[1].until_phase(&requests[0], "syncing").await;
    world.sync_and_reconcile().await;
    replicas[1].until_phase(&requests[0], "ready").await;
    // Other tests make resources ready in a namespace that all share.
    let is_ours = |it: &Value| it["resource"]["namespace"] == *world.namespace;
    let events = listener.until(|it| is_ours(it) && it["health"] == "ready").await;
    let openings = events.iter().filter(|it| it.data["message"].to_string().contains("is open"));
    assert_eq!(openings.count(), requests.len());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lost_cluster_is_said_and_a_lost_database_loses_nothing() {
    let Some(world) = World::new().await else { return };
    let (cluster, database) = (world.relay("kubeconfig").await, world.relay("database-url").await);
    let app = world.serve().await;
    let request = app.approve(&app.submit(&cache(&world.namespace, "cart")).await).await;
    app.until_phase(&request, "syncing").await;
    let path = world.sync().await.remove(0);
    app.until_phase(&request, "provisioning").await;

    cluster.set_cut(true);
    app.until(&route(&request, ""), |it| it["health"] == "unknown").await;
    let resource = format!("/v1/resources/valkeycache/{}/cart", world.namespace);
    assert!(app.get("admin", &resource).await.expect(200)["stale"].is_string());
    while world.reconcile(&path).await {}

    // The news arrives while it cannot be written down.
    database.set_cut(true);
    cluster.set_cut(false);
    app.until(&resource, |it| it["health"] == "ready" && it["stale"].is_null()).await;
    app.get("admin", &route(&request, "")).await.expect_problem(503, "unavailable");
    database.set_cut(false);
    app.until_phase(&request, "ready").await;
}
