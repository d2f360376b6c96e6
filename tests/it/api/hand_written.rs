//! Manifests that people write, and that the service never would.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::BINARY;
use crate::support::app::{App, deletion, each, text, with};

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

const COMPOSITE: &str = "apiVersion: shop.example.org/v1\nkind: XRepo\nmetadata:\n  name: a\n  annotations:\n    \
     claimdesk.io/owner: developers\nspec:\n  size: 1\n";

#[tokio::test]
async fn a_composite_without_its_claim_is_listed_changed_and_deleted() {
    let (app, _catalog) = dev_with(COMPOSITE).await;
    app.provision(&json!({"product": "project", "namespace": "shop", "name": "b"})).await;
    let route = "/v1/resources/xrepo/-/a";
    app.until(route, |it| it["health"] == "ready").await;
    let all = app.get("admin", "/v1/resources").await.expect(200);
    let mut products = each(&all["items"], "product");
    products.sort_unstable();
    assert_eq!(products, ["repo.shop.example.org", "xrepo.shop.example.org"]);
    let only = app.get("developer", "/v1/resources?product=xrepo").await.expect(200);
    assert_eq!(each(&only["items"], "name"), ["a"]);

    let change = json!({"action": "update", "product": "xrepo", "name": "a", "spec": {"size": 2}});
    let request = app.open(&change).await;
    let amendment = json!({"product": "xrepo", "spec": {"size": 3}});
    let request = app.amend("developer", &request, &amendment).await.expect(200);
    app.until_phase(&app.approve(&request).await, "ready").await;
    assert_eq!(app.repo().files("main")["a.yaml"], COMPOSITE.replace("size: 1", "size: 3"));

    let request = app.submit(&deletion("xrepo", "-", "a")).await;
    app.until_phase(&app.approve(&request).await, "deleted").await;
    assert!(!app.repo().files("main").contains_key("a.yaml"));
    app.get("admin", route).await.expect(404);
}

#[tokio::test]
async fn only_the_claim_of_such_a_composite_is_on_offer() {
    let (app, _catalog) = dev_with(COMPOSITE).await;
    let catalog = app.get("admin", "/v1/catalog").await.expect(200);
    assert_eq!(each(&catalog["items"], "id"), ["repo.shop.example.org"]);

    let manifest = COMPOSITE.replace("name: a", "name: b");
    let body = json!({"product": "xrepo.shop.example.org", "name": "b", "owner": "developers"});
    for reply in [
        app.post_as("application/yaml", "/v1/requests", manifest).await,
        app.post("developer", "/v1/requests", &body).await,
    ] {
        let problem = reply.expect(422);
        assert!(text(&problem["errors"][0]["hint"]).ends_with("its claim, Repo"), "{problem:#}");
    }

    // The console's form for a change needs the schema.
    let product = app.get("admin", "/v1/catalog/xrepo").await.expect(200);
    assert_eq!(product["schema"]["properties"]["size"]["type"], "integer");
    assert_eq!(product["example"]["action"], "update");
}
