//! What the service learns from the API server.

use reqwest::Method;
use serde_json::{Value, json};

use super::world::{World, open_crd};
use crate::support::app::{App, cache, cache_manifest, faults, text, with};
use crate::support::eventually;

/// Plans until the errors are these, since a watch takes a moment.
async fn until_faults(app: &App, body: &Value, expected: &[&str]) -> Value {
    eventually(&format!("{expected:?}"), async || {
        match app.post("admin", "/v1/plans", body).await {
            reply if reply.status == 200 && faults(&reply.body) == expected => Ok(reply.body),
            reply => Err(reply.body.to_string()),
        }
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
async fn names_and_namespaces_are_checked_against_the_cluster() {
    let Some(world) = World::new().await else { return };
    let app = world.serve().await;
    let namespace = format!("{}-late", world.namespace);
    let body = cache(&namespace, "cart");
    until_faults(&app, &body, &["namespace namespace_missing"]).await;
    let path = format!("/api/v1/namespaces/{namespace}");
    let metadata =
        json!({"labels": {"claimdesk.io/owner": "checkout"}, "finalizers": ["example.com/stay"]});
    world
        .cluster
        .apply(&path, &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}))
        .await;
    assert_eq!(until_faults(&app, &body, &[]).await["changes"][0]["owner"], "checkout");

    let simulated =
        with(body.clone(), json!({"annotations": {"sandbox.claimdesk.io/fail": "true"}}));
    until_faults(&app, &simulated, &[r#"annotations["sandbox.claimdesk.io/fail"] reserved_key"#])
        .await;

    world.apply(&cache_manifest(&namespace, "cart")).await;
    until_faults(&app, &body, &["name name_taken"]).await;
    let problem =
        app.post("developer", "/v1/requests", &body).await.expect_problem(409, "name_taken");
    assert!(text(&problem["detail"]).contains("on the cluster"), "{problem}");
    let stray = app
        .get("developer", &format!("/v1/resources/valkeycache/{namespace}/cart"))
        .await
        .expect(200);
    assert_eq!((&stray["git"], &stray["onCluster"]), (&Value::Null, &json!(true)));

    world.cluster.call(Method::DELETE, &path, None).await;
    until_faults(&app, &cache(&namespace, "other"), &["namespace namespace_terminating"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_catalog_follows_the_cluster() {
    let Some(world) = World::new().await else { return };
    let group = format!("{}.example.com", world.namespace);
    world.let_service_read("apiextensions.k8s.io", "customresourcedefinitions").await;
    let app = App::serve(&format!("{}crds = ['gadgets.{group}']", world.config(&world.gitea.url)));
    let queue = json!({"product": format!("queue.{group}"), "namespace": world.namespace, "name": "orders", "spec": {"depth": 50}});
    until_faults(&app, &queue, &["product unknown_product"]).await;

    let xrd = |most: u32| {
        let spec = json!({"type": "object", "properties": {"depth": {"type": "integer", "maximum": most}}});
        let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
        json!({
            "apiVersion": "apiextensions.crossplane.io/v1", "kind": "CompositeResourceDefinition",
            "metadata": {"name": format!("xqueues.{group}")},
            "spec": {"group": group, "names": {"kind": "XQueue", "plural": "xqueues"},
                "claimNames": {"kind": "Queue", "plural": "queues"},
                "versions": [{"name": "v1", "served": true, "referenceable": true, "schema": schema}]},
        })
    };
    let composition = json!({"kind": "Composition", "metadata": {"name": group},
        "spec": {"compositeTypeRef": {"apiVersion": format!("{group}/v1"), "kind": "XQueue"},
            "pipeline": [{"step": "render", "functionRef": {"name": "any"}}]}});
    world.define("compositions", composition).await;
    world.install_xrd(xrd(100)).await;

    // Until it may list the kind, it cannot know whether the name is free.
    eventually("the missing right to be named", async || {
        let reply = app.post("developer", "/v1/requests", &queue).await;
        let named = reply.status == 503 && reply.body.to_string().contains("cannot list resource");
        named.then_some(()).ok_or_else(|| reply.body.to_string())
    })
    .await;
    world.let_service_read(&group, "*").await;
    assert_eq!(until_faults(&app, &queue, &[]).await["changes"][0]["composition"], group);

    world.install_xrd(xrd(10)).await;
    eventually("the new schema", async || {
        let plan = app.post("developer", "/v1/plans", &queue).await.body;
        (plan["errors"][0]["field"] == "spec.depth").then_some(()).ok_or_else(|| plan.to_string())
    })
    .await;

    let gadget = json!({"product": "gadget", "name": "one"});
    world.cluster.install(&open_crd(&group, "Gadget", "gadgets")).await;
    until_faults(&app, &gadget, &[]).await;

    let broken = with(xrd(10), json!({"spec": {"versions": []}}));
    let path = world.define("compositeresourcedefinitions", broken).await;
    app.until("/v1/catalog", |it| it["broken"].to_string().contains(&format!("xqueues.{group}")))
        .await;
    until_faults(&app, &queue, &["product unknown_product"]).await;
    until_faults(&app, &gadget, &[]).await;
    world.delete(&path).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_product_from_a_folder_has_to_be_installed_on_the_cluster() {
    let Some(world) = World::new().await else { return };
    let group = format!("{}.example.com", world.namespace);
    world.let_service_read(&group, "*").await;
    let (folder, crd) = (tempfile::tempdir().unwrap(), open_crd(&group, "Gadget", "gadgets"));
    std::fs::write(folder.path().join("gadget.json"), crd.to_string()).unwrap();
    let app = App::serve(&format!(
        "{}catalog = {:?}\ncrds = ['*']",
        world.config(&world.gitea.url),
        folder.path()
    ));

    let gadget = json!({"product": "gadget", "name": "one"});
    until_faults(&app, &gadget, &["product not_installed"]).await;
    world.cluster.install(&crd).await;
    until_faults(&app, &gadget, &[]).await;
}
