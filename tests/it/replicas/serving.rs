//! Any replica serves any call.

use std::fs;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use super::sandbox_on_postgres;
use crate::servers::world::World;
use crate::support::BINARY;
use crate::support::app::{App, cache, text, with};
use crate::support::events::Listener;

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_that_has_missed_a_merge_serves_its_stream_its_resource_and_its_update() {
    let Some(world) = World::new().await else { return };
    let mut first = world.serve().await;
    let seldom = world.config(&world.gitea.url).replace("poll_seconds = 2", "poll_seconds = 3600");
    let second = App::serve(&seldom).ready().await;
    let body = cache(&world.namespace, "cart");

    // Asleep, it takes none of the request's steps, each of which would make it fetch.
    second.signal("STOP");
    let request = first.approve(&first.submit(&body).await).await;
    first.until_phase(&request, "syncing").await;
    world.sync_and_reconcile().await;
    let query = format!("request={}", text(&request["id"]));
    let story = Listener::open(&first, "developer", &query, None)
        .await
        .until(|it| it["done"] == true)
        .await;
    first.kill();
    second.signal("CONT");

    let update = with(body, json!({"action": "update", "spec": {"replicas": 3}}));
    let path = format!("/v1/resources/valkeycache/{}/cart", world.namespace);
    let (resource, update) = tokio::join!(second.get("developer", &path), second.submit(&update));
    assert_eq!(resource.expect(200)["manifest"], request["changes"][0]["manifest"]);
    assert_eq!(update["changes"][0]["previous"], request["changes"][0]["manifest"]);

    let mut resumed = Listener::open(&second, "developer", &query, Some(story[1].id)).await;
    assert_eq!(resumed.until(|it| it["done"] == true).await, story[2..]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sandbox_refuses_a_second_replica_but_not_a_successor() {
    let Some((_, config, _file)) = sandbox_on_postgres().await else { return };
    let mut app = App::serve(&config).ready().await;

    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("second.toml"), format!("listen = '127.0.0.1:0'\n{config}"))
        .unwrap();
    let mut second = Command::new(BINARY);
    let ended =
        second.args(["serve", "--config", "second.toml"]).current_dir(&folder).output().unwrap();
    let said = String::from_utf8_lossy(&ended.stderr);
    assert_eq!(ended.status.code(), Some(2), "{said}");
    assert!(said.contains("control_planes.sandbox: the sandbox is for a single replica"), "{said}");

    app.restart();
    app.provision(&cache("payments", "cart")).await;
}
