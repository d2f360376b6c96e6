//! Manifests that people write, and that the service never would.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::BINARY;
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

#[tokio::test]
async fn a_field_of_crossplane_1_passes_with_its_xrd_in_a_folder() {
    let manifest = format!("{CLAIM}  size: 1\n  publishConnectionDetailsTo:\n    name: a\n");
    let (app, catalog) = dev_with(&manifest).await;
    fs::write(app.path("a.yaml"), &manifest).unwrap();
    let mut validate = Command::new(BINARY);
    validate.arg("validate").arg("--catalog").arg(catalog.path()).arg(app.path("a.yaml"));
    let output = validate.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));

    app.provision(&update(json!({"size": 2}))).await;
    assert_eq!(app.repo().files("main")["a.yaml"], manifest.replace("size: 1", "size: 2"));
}
