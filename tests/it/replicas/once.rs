//! What every replica sees is acted on by one, also while the duties change hands.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Database, Receiver};
use crate::servers::world::World;
use crate::support::app::{App, cache_manifest, playbooks, playbooks_grant, text};
use crate::support::events::Listener;

const PLAYBOOK: &str = "
name: grow
summary: Add a replica.
when: {rule: subnet-not-found}
mode: open
coolDownSeconds: 1
fix: {patch: {replicas: 3}}
";

/// Adds a resource that has expired and one that is failing, and waits for `total` pull requests.
async fn make_trouble(world: &World, app: &App, round: &str, total: usize) {
    let manifest = |name| cache_manifest(&world.namespace, &format!("{name}-{round}"));
    let past = "  annotations: {claimdesk.io/expires-at: '2020-01-01T00:00:00Z'}\nspec:";
    let both = format!("{}---\n{}", manifest("old").replace("spec:", past), manifest("broken"));
    world.gitea.clone().write("main", &[(&format!("claims/{round}.yaml"), &both)]);

    let path = world.apply(&manifest("broken")).await;
    let failed = json!({"type": "Synced", "status": "False", "reason": "ReconcileError",
        "message": "SubnetNotFound: The subnet ID 'subnet-0000000b' does not exist",
        "lastTransitionTime": format!("{:.0}", jiff::Timestamp::now())});
    let status = json!({"apiVersion": "platform.example.com/v1alpha1", "kind": "ValkeyCache",
        "status": {"conditions": [failed]}});
    world.cluster.apply(&format!("{path}/status"), &status).await;
    app.until("/v1/requests?phase=in_review", |it| it["total"] == total).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn health_webhooks_playbooks_and_expiry_happen_once() {
    let Some(world) = World::new().await else { return };
    let (receiver, (_playbook, key)) = (Receiver::start().await, playbooks(PLAYBOOK));
    let grant = playbooks_grant(&world.namespace);
    let config = [key, world.config(&world.gitea.url), grant, receiver.config.clone()].concat();
    let mut database = Database::of(&world).await;
    let mut first = App::serve(&config).ready().await;
    let duties =
        "jobs WHERE kind IN ('announce', 'heal', 'expire', 'notify') AND lease IS NOT NULL";
    database.until(duties, |count| count == 4).await;
    let second = App::serve(&config).ready().await;

    make_trouble(&world, &second, "a", 2).await;
    first.signal("STOP");
    make_trouble(&world, &second, "b", 4).await;
    // It wakes with its duties in hand, to all that has happened since.
    first.signal("CONT");
    let newest = format!("/v1/resources/valkeycache/{}/broken-b", world.namespace);
    first.until(&newest, |it| it["health"] == "failing" && it["git"].is_object()).await;
    assert!(first.terminate());
    assert_eq!((database.count("requests").await, world.gitea.pulls().await.len()), (4, 4));

    world.apply(&cache_manifest(&world.namespace, "last")).await;
    let is_ours = |it: &Value, name: &str| {
        it["resource"]["namespace"] == *world.namespace && it["resource"]["name"] == name
    };
    let events =
        Listener::open(&second, "admin", "", Some(0)).await.until(|it| is_ours(it, "last")).await;
    let about = |name| events.iter().map(|it| &it.data).filter(move |it| is_ours(it, name));
    for (old, broken) in [("old-a", "broken-a"), ("old-b", "broken-b")] {
        let told: Vec<_> = about(old).map(|it| text(&it["type"])).collect();
        let count = |kind| told.iter().filter(|it| **it == kind).count();
        // That it is missing; the warning, and the deletion.
        assert_eq!((count("resource"), count("expiry")), (1, 2), "{events:#?}");
        assert_eq!(about(broken).filter(|it| it["health"] == "failing").count(), 1, "{events:#?}");
    }

    let taken = receiver.until(|it| is_ours(it, "last")).await;
    let ids: BTreeSet<_> = taken.iter().filter_map(|it| it["id"].as_i64()).collect();
    let changes = events
        .iter()
        .filter(|it| it.name != "request" && it.data["resource"]["namespace"] == *world.namespace);
    assert!(changes.map(|it| it.id).all(|id| ids.contains(&id)), "{taken:#?}");
    // Only the message that was on its way at the pause may come twice.
    assert!(taken.len() <= ids.len() + 1, "{taken:#?}");
}
