//! Usages on the real API server, under Crossplane's own CRD. No Crossplane acts on them.

use std::fs;

use serde_json::{Value, json};

use super::world::World;
use crate::support::app::{cache, deletion};
use crate::support::{eventually, needs};

#[tokio::test(flavor = "multi_thread")]
async fn a_usage_on_the_cluster_or_its_label_stops_a_delete() {
    let crd = "corpus/crds/crossplane__crossplane__usages.protection.crossplane.io.yaml";
    let Some(crd) = needs::shared(crd) else { return };
    let Some(world) = World::new().await else { return };
    world
        .cluster
        .install(&serde_saphyr::from_str(&fs::read_to_string(crd).unwrap()).unwrap())
        .await;
    world.let_service_read("protection.crossplane.io", "*").await;
    let app = world.serve().await;
    let created = app.approve(&app.submit(&cache(&world.namespace, "cart")).await).await;
    app.until_phase(&created, "syncing").await;
    world.sync_and_reconcile().await;

    let until_plan_says = async |words: &str| {
        eventually(words, async || {
            let body = deletion("valkeycache", &world.namespace, "cart");
            let plan = app.post("developer", "/v1/plans", &body).await.expect(200).to_string();
            if plan.contains(words) { Ok(()) } else { Err(plan) }
        })
        .await;
    };
    let of = json!({"apiVersion": "platform.example.com/v1alpha1", "kind": "ValkeyCache", "resourceRef": {"name": "cart"}});
    let usage = json!({"apiVersion": "protection.crossplane.io/v1beta1", "kind": "Usage",
        "metadata": {"name": "keep", "namespace": world.namespace}, "spec": {"of": of, "reason": "Sale week"}});
    let path = world.apply(&usage.to_string()).await;
    until_plan_says("is in use by the Usage keep (Sale week)").await;
    world.delete(&path).await;
    until_plan_says(r#""valid":true"#).await;

    let mut marked: Value = created["changes"][0]["manifest"].clone();
    marked["metadata"]["labels"] = json!({"crossplane.io/in-use": "true"});
    world.apply(&marked.to_string()).await;
    until_plan_says("as its label crossplane.io/in-use says").await;
}
