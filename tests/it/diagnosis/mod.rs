//! Causes, and the sandbox that plays them.

mod cures;
mod flux;
mod reported;
mod shapes;
mod ways;

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::app::App;

/// `claimdesk dev` with a product of each shape. They take any spec, and default its `size`.
struct Sandbox {
    app: App,
    _catalog: TempDir,
}

impl Sandbox {
    async fn start() -> Self {
        let catalog = TempDir::new().unwrap();
        let definitions: Value = [
            definition("Store", "Namespaced", None),
            definition("Fleet", "Cluster", None),
            definition("XVault", "LegacyCluster", None),
            definition("XQueue", "LegacyCluster", Some("Queue")),
        ]
        .concat()
        .into();
        let list = json!({"apiVersion": "v1", "kind": "List", "items": definitions});
        fs::write(catalog.path().join("products.yaml"), list.to_string()).unwrap();
        let bucket = crate::support::project("tests/fixtures/examples/catalog/bucket.yaml");
        fs::copy(bucket, catalog.path().join("bucket.yaml")).unwrap();
        let app = App::dev_with(&["--catalog", catalog.path().to_str().unwrap()]).ready().await;
        Self { app, _catalog: catalog }
    }

    /// Commits manifests by hand.
    fn push(&self, manifests: &[Value]) {
        let files: Vec<_> = manifests.iter().map(|it| (path(it), it.to_string())).collect();
        let files: Vec<_> = files.iter().map(|(path, text)| (&path[..], &text[..])).collect();
        self.app.repo().write("main", &files);
    }

    async fn until(&self, manifest: &Value, test: impl Fn(&Value) -> bool) -> Value {
        self.app.until(&resource(manifest), test).await
    }

    async fn until_ready(&self, manifest: &Value) -> Value {
        self.until(manifest, |it| it["health"] == "ready").await
    }

    async fn until_cause(&self, manifest: &Value, cause: &str) -> Value {
        self.until(manifest, |it| it["diagnosis"]["cause"] == cause).await
    }

    async fn until_cause_and_health(&self, manifest: &Value, cause: &str, health: &str) -> Value {
        self.until(manifest, |it| it["diagnosis"]["cause"] == cause && it["health"] == health).await
    }

    async fn tree(&self, manifest: &Value) -> Value {
        let mut tree =
            self.app.get("admin", &format!("{}/tree", resource(manifest))).await.expect(200);
        tree["root"].take()
    }
}

fn definition(kind: &str, scope: &str, claim: Option<&str>) -> Vec<Value> {
    let names = |kind: &str| json!({"kind": kind, "plural": format!("{}s", kind.to_lowercase())});
    let size = json!({"type": "string", "default": "small"});
    let spec = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {"size": size}});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let mut definition = json!({
        "apiVersion": "apiextensions.crossplane.io/v1",
        "kind": "CompositeResourceDefinition",
        "metadata": {"name": format!("{}s.example.com", kind.to_lowercase())},
        "spec": {
            "group": "example.com", "scope": scope, "names": names(kind),
            "versions": [{"name": "v1", "served": true, "referenceable": true, "schema": schema}],
        },
    });
    if let Some(claim) = claim {
        definition["spec"]["claimNames"] = names(claim);
    }
    let composition = json!({
        "apiVersion": "apiextensions.crossplane.io/v1",
        "kind": "Composition",
        "metadata": {"name": kind.to_lowercase()},
        "spec": {"compositeTypeRef": {"apiVersion": "example.com/v1", "kind": kind}},
    });
    vec![definition, composition]
}

/// A `Store` in a namespace of its own, which fails in this way.
fn store(name: &str, way: &str) -> Value {
    json!({
        "apiVersion": "example.com/v1",
        "kind": "Store",
        "metadata": {"name": name, "namespace": name, "annotations": {"sandbox.claimdesk.io/fail": way}},
        "spec": {"subnetId": "subnet-a1", "engine": "postgres"},
    })
}

fn identity(manifest: &Value) -> [&str; 3] {
    let metadata = &manifest["metadata"];
    [&manifest["kind"], &metadata["namespace"], &metadata["name"]]
        .map(|it| it.as_str().unwrap_or("-"))
}

fn path(manifest: &Value) -> String {
    let [kind, namespace, name] = identity(manifest);
    format!("claims/{namespace}/{}-{name}.yaml", kind.to_lowercase())
}

fn resource(manifest: &Value) -> String {
    format!("/v1/resources/{}", identity(manifest).join("/"))
}

/// The status of a node's condition.
fn status<'a>(node: &'a Value, kind: &str) -> &'a str {
    let mut conditions = node["conditions"].as_array().unwrap().iter();
    conditions.find(|it| it["type"] == kind).map_or("absent", |it| it["status"].as_str().unwrap())
}
