//! Layouts that are small enough to stand in a test.

use serde_json::{Value, json};

use crate::support::app::{App, SIMULATED, cache_manifest, token, usual_access};

/// A Flux Kustomization that applies `path` into the namespace of its own name.
pub fn sync(name: &str, path: &str, mut spec: Value) -> String {
    spec["path"] = path.into();
    spec["targetNamespace"] = name.into();
    spec["sourceRef"] = json!({"kind": "GitRepository", "name": "flux-system"});
    json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"}, "spec": spec})
    .to_string()
}

/// A cache that leaves its namespace to its delivery.
pub fn homeless(name: &str) -> String {
    cache_manifest("none", name).replace("  namespace: none\n", "")
}

pub fn update(namespace: &str, name: &str, spec: Value) -> Value {
    json!({"action": "update", "product": "valkeycache", "namespace": namespace, "name": name, "spec": spec})
}

/// A configuration in which `tester` may ask in `dev` and sees nothing else.
pub fn config() -> String {
    let grant = "[[grants]]\ngroups = ['testers']\nrights = ['request']\nnamespaces = ['dev']\n";
    [SIMULATED, &usual_access(&["*"]), &token("tester", "testers"), grant].concat()
}

/// The cache `cart` in a base, with an overlay that takes `kustomize` for each of `dev` and `prod`.
pub async fn with_overlays(app: App) -> App {
    let overlay = "resources: [../base]\ncommonAnnotations: {layer: overlay}\n";
    app.commit(&[
        ("flux/dev.yaml", &sync("dev", "dev", json!({}))),
        ("flux/prod.yaml", &sync("prod", "prod", json!({}))),
        ("base/kustomization.yaml", "resources: [cart.yaml]\n"),
        ("base/cart.yaml", &homeless("cart")),
        ("dev/kustomization.yaml", overlay),
        ("prod/kustomization.yaml", overlay),
    ])
    .await;
    app
}
