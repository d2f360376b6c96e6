//! Manifests that people write, and that the service never would.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::app::{App, with};

const XRD: &str = "
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xrepos.shop.example.org
  annotations: {claimdesk.io/aliases: project}
spec:
  group: shop.example.org
  names: {kind: XRepo, plural: xrepos}
  claimNames: {kind: Repo, plural: repos}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                size: {type: integer}
                note: {type: string}
";

const CLAIM: &str =
    "apiVersion: shop.example.org/v1\nkind: Repo\nmetadata:\n  name: a\n  namespace: shop\nspec:\n";

/// `dev` with this manifest in `a.yaml`, and its catalog's folder.
async fn dev_with(manifest: &str) -> (App, TempDir) {
    let catalog = TempDir::new().unwrap();
    fs::write(catalog.path().join("xrd.yaml"), XRD).unwrap();
    let app = App::dev_with(&["--catalog", catalog.path().to_str().unwrap()]);
    app.commit(&[("a.yaml", manifest)]).await;
    (app, catalog)
}

fn update(spec: Value) -> Value {
    let claim = json!({"action": "update", "product": "repo", "namespace": "shop", "name": "a"});
    with(claim, json!({"spec": spec}))
}

#[tokio::test]
async fn an_empty_block_of_text_can_be_set() {
    let (app, _catalog) = dev_with(&format!("{CLAIM}  note: |-\n\n  size: 1\n")).await;
    app.provision(&update(json!({"note": "hello"}))).await;
    assert_eq!(app.repo().files("main")["a.yaml"], format!("{CLAIM}  note: hello\n\n  size: 1\n"));
}
