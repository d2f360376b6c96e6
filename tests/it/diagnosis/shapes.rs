//! The tree that each shape of product gets.

use serde_json::{Value, json};

use super::{Sandbox, path, resource, store};
use crate::support::app::{text, with};
use crate::support::eventually;

fn outline(node: &Value) -> String {
    let children: Vec<_> = node["children"].as_array().unwrap().iter().map(outline).collect();
    let kind = text(&node["kind"]);
    if children.is_empty() { kind.to_owned() } else { format!("{kind}({})", children.join(" ")) }
}

#[tokio::test]
async fn every_shape_is_built_fails_on_a_leaf_and_is_taken_apart() {
    let of = |kind, namespace: Option<&str>| {
        with(store("a", "false"), json!({"kind": kind, "metadata": {"namespace": namespace}}))
    };
    let spec = json!({"forProvider": {"region": "us-east-1"}, "subnetId": null, "engine": null});
    let bucket = json!({"apiVersion": "s3.aws.upbound.io/v1beta1", "spec": spec});
    let (manifests, outlines): (Vec<_>, Vec<_>) = [
        (of("Store", Some("a")), "Store(Connectivity(NetworkLink) Instance Secret)"),
        (of("Fleet", None), "Fleet(Connectivity(NetworkLink) Instance Secret)"),
        (of("XVault", None), "XVault(Connectivity(NetworkLink) Instance)"),
        (of("Queue", Some("a")), "Queue(XQueue(Connectivity(NetworkLink) Instance))"),
        (with(of("Bucket", None), bucket), "Bucket"),
    ]
    .into_iter()
    .unzip();
    let sandbox = Sandbox::start().await;
    sandbox.push(&manifests);
    for (manifest, expected) in manifests.iter().zip(outlines) {
        let ready = sandbox.until_ready(manifest).await;
        assert_eq!(ready["drift"]["state"], "in_sync", "{ready:#}");
        assert_eq!(outline(&sandbox.tree(manifest).await), expected);
    }
    let connection = sandbox.until_ready(&manifests[0]).await["connection"].to_string();
    assert!(
        connection.contains("a-connection") && connection.contains("a.a.simulated.invalid"),
        "{connection}"
    );

    let failing = json!({"metadata": {"annotations": {"sandbox.claimdesk.io/fail": "quota"}}});
    sandbox.push(&manifests.iter().map(|it| with(it.clone(), failing.clone())).collect::<Vec<_>>());
    for manifest in &manifests {
        sandbox.until_cause(manifest, "quota").await;
        sandbox.app.repo().remove("main", &path(manifest));
    }
    for manifest in &manifests {
        eventually("the last part to go", async || {
            let reply = sandbox.app.get("admin", &resource(manifest)).await;
            if reply.status == 404 { Ok(()) } else { Err(format!("{:#}", reply.body)) }
        })
        .await;
    }
}

#[tokio::test]
async fn a_claim_that_is_deleted_in_the_foreground_waits_for_its_leaves() {
    let foreground = json!({"kind": "Queue", "spec": {"compositeDeletePolicy": "Foreground"}});
    let claim = with(store("a", "deletion-blocked"), foreground);
    let sandbox = Sandbox::start().await;
    sandbox.push(std::slice::from_ref(&claim));
    sandbox.until_ready(&claim).await;
    sandbox.app.repo().remove("main", &path(&claim));
    assert_eq!(sandbox.until_cause(&claim, "deletion-blocked").await["onCluster"], true);
}
