//! What ends a simulated fault while its annotation stays.

use serde_json::{Value, json};

use super::{Sandbox, resource, store};
use crate::support::app::{text, with};

fn changed(manifest: &Value, spec: Value) -> Value {
    with(manifest.clone(), json!({"spec": spec}))
}

#[tokio::test]
async fn a_fault_ends_with_the_value_that_it_blames() {
    let sandbox = Sandbox::start().await;
    let cases = [
        ("subnet-not-found", "not-found-dependency", "subnetId"),
        ("capacity", "capacity", "size"),
        ("invalid-parameter", "invalid-parameter", "size"),
    ];
    let stores = cases.map(|(way, ..)| store(way, way));
    sandbox.push(&stores);
    for ((_, cause, key), manifest) in cases.into_iter().zip(&stores) {
        let diagnosis =
            sandbox.until_cause_and_health(manifest, cause, "failing").await["diagnosis"].take();
        assert_eq!(
            [&diagnosis["field"], &diagnosis["whoActs"]],
            [&format!("spec.{key}"), "requester"]
        );

        sandbox.push(&[changed(manifest, json!({key: "other-1"}))]);
        sandbox.until_ready(manifest).await;
    }
}

#[tokio::test]
async fn a_star_outlasts_every_change_and_a_named_value_outlasts_a_restart() {
    let mut sandbox = Sandbox::start().await;
    let stores = [store("always", "capacity=*"), store("named", "capacity=small")];
    sandbox.push(&stores);
    for manifest in &stores {
        sandbox.until_cause(manifest, "capacity").await;
    }
    sandbox.push(&stores.clone().map(|it| changed(&it, json!({"size": "large"}))));
    let blames_large = |it: &Value| it["diagnosis"]["message"].to_string().contains("large");
    assert_eq!(sandbox.until(&stores[0], blames_large).await["health"], "failing");
    sandbox.until_ready(&stores[1]).await;

    sandbox.app.restart();
    let is_known =
        |it: &Value| ["ready", "progressing", "failing"].iter().any(|state| it["health"] == *state);
    assert_eq!(sandbox.until(&stores[1], is_known).await["health"], "ready");
    sandbox.until(&stores[0], blames_large).await;
}

#[tokio::test]
async fn a_peering_timeout_ends_when_a_companion_is_added() {
    let sandbox = Sandbox::start().await;
    let peered = store("east", "peering-timeout");
    let beside = |name| with(store("east", "false"), json!({"metadata": {"name": name}}));
    sandbox.push(std::slice::from_ref(&peered));
    sandbox.until_cause(&peered, "transient").await;

    sandbox.push(&[beside("unrelated")]);
    sandbox.until_ready(&beside("unrelated")).await;
    let still = sandbox.app.get("admin", &resource(&peered)).await.expect(200);
    assert_eq!(text(&still["diagnosis"]["rule"]), "peering-timeout");

    sandbox.push(&[beside("east-tunnel")]);
    sandbox.until_ready(&peered).await;
}
