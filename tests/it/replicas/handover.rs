//! A replica that is paused or stopped in the middle of something, and a forge that is.

use reqwest::Method;
use serde_json::{Value, json};

use super::Database;
use crate::servers::gateway::{Fault, Gateway, OPEN, PUSH};
use crate::servers::world::World;
use crate::support::app::{App, Reply, cache, phases, route, text};
use crate::support::eventually;

/// Signals the replica as its first such call goes out.
fn signal_at(gateway: &Gateway, kind: &'static str, app: &App, signal: &'static str) {
    let mut send = Some(app.signaller());
    gateway.spoil(move |call| {
        if let Some(send) = send.take_if(|_| call == kind) {
            send(signal);
        }
        Fault::None
    });
}

/// Another replica takes the request over and cancels it, and then the first one wakes.
async fn outlive_a_pause_at(kind: &'static str) {
    let Some(world) = World::new().await else { return };
    let (gateway, url) = Gateway::start(&world.gitea.url).await;
    let mut sleeper = App::serve(&world.config(&url)).ready().await;
    signal_at(&gateway, kind, &sleeper, "STOP");
    let request = sleeper.submit(&cache(&world.namespace, "cart")).await;
    eventually(kind, async || (gateway.count(kind) > 0).then_some(()).ok_or_else(String::new))
        .await;

    let other = world.serve().await;
    other.until_phase(&request, "in_review").await;
    other.post("developer", &route(&request, "/cancel"), &json!({})).await.expect(200);
    let cancelled = other.until_phase(&request, "cancelled").await;

    let opened = gateway.count(OPEN);
    sleeper.signal("CONT");
    // It ends only when it has done all that it is going to.
    assert!(sleeper.terminate());
    assert_eq!(other.read(&request).await, cancelled);
    assert_eq!((gateway.count(OPEN), world.gitea.pulls().await.len()), (opened, 1));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_that_wakes_after_its_push_opens_no_second_pull_request() {
    outlive_a_pause_at(PUSH).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_that_wakes_with_the_forges_answer_does_not_write_it_down() {
    outlive_a_pause_at(OPEN).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replica_that_is_paused_inside_a_write_loses_it_and_holds_nobody_up_for_good() {
    const SESSIONS: &str = "pg_stat_activity WHERE datname = current_database()";
    let Some(world) = World::new().await else { return };
    let sleeper = world.serve().await;
    let (mut holder, mut onlooker) = (Database::of(&world).await, Database::of(&world).await);
    let submit = |app: &App| {
        let call = app.call("developer", Method::POST, "/v1/requests");
        Reply::to(call.header("idempotency-key", "one").json(&cache(&world.namespace, "cart")))
    };

    // It has the writers' lock and has written its request when it comes to this table.
    holder.run("BEGIN; LOCK TABLE idempotency_keys IN SHARE MODE").await;
    let interrupted = tokio::spawn(submit(&sleeper));
    let at_the_table = format!("{SESSIONS} AND wait_event_type = 'Lock' AND query LIKE 'INSERT%'");
    onlooker.until(&at_the_table, |count| count == 1).await;
    sleeper.signal("STOP");
    holder.run("COMMIT").await;
    let past_it = format!("{SESSIONS} AND state = 'idle in transaction' AND query LIKE 'INSERT%'");
    onlooker.until(&past_it, |count| count == 1).await;

    let other = world.serve().await;
    let request = submit(&other).await.expect(202);
    sleeper.signal("CONT");
    interrupted.await.unwrap().expect_problem(503, "unavailable");
    assert_eq!(submit(&sleeper).await.expect(202)["id"], request["id"]);
    assert_eq!(onlooker.count("requests").await, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shutdown_finishes_its_step_answers_its_calls_and_gives_up_its_jobs() {
    let Some(world) = World::new().await else { return };
    let (gateway, url) = Gateway::start(&world.gitea.url).await;
    let mut app = App::serve(&world.config(&url)).ready().await;
    signal_at(&gateway, OPEN, &app, "TERM");
    let body = cache(&world.namespace, "cart");
    let waited = app.post("developer", "/v1/requests?wait=ready", &body).await.expect(202);
    assert_eq!(waited["phase"], "queued");
    assert!(app.terminate());

    let mut database = Database::of(&world).await;
    assert_eq!(database.count("requests WHERE phase = 'in_review'").await, 1);
    assert_eq!(database.count("jobs WHERE lease IS NOT NULL").await, 0);
}

/// Gitea is left so when it stops between a merge's push and its own record of it.
#[tokio::test(flavor = "multi_thread")]
async fn a_merge_that_the_forge_does_not_know_of_is_followed_all_the_same() {
    let Some(world) = World::new().await else { return };
    let app = world.serve().await;
    let request = app.open(&cache(&world.namespace, "cart")).await;
    world.gitea.clone().fast_forward_main_to(text(&request["pullRequest"]["branch"]));
    world.sync_and_reconcile().await;
    let done = app.until_phase(&request, "ready").await;
    assert_eq!(phases(&done), ["queued", "in_review", "syncing", "provisioning", "ready"]);
    let pull = world.gitea.on_pull(&request, Method::GET, "", Value::Null).await.expect(200);
    assert_eq!((&pull["state"], &pull["merged"]), (&json!("closed"), &json!(false)));
}
