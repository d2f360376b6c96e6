//! The real API server, and its RBAC.

use std::fs;

use serde_json::{Value, json};

use super::Report;
use crate::servers::world::{World, open_crd};
use crate::support::app::{text, with};
use crate::support::eventually;
use crate::support::xcrd::crds_of;

const KEY: &str = "control_planes.test";
const RBAC: &str = "rbac.authorization.k8s.io";

/// Replaces the rules of a role that [`World::let_service_read`] has made.
async fn set_rules(world: &World, group: &str, rules: Value) {
    let role = json!({"apiVersion": format!("{RBAC}/v1"), "kind": "ClusterRole", "rules": rules});
    let path = format!("/apis/{RBAC}/v1/clusterroles/{}-{group}", world.namespace);
    world.cluster.apply(&path, &role).await;
}

/// The authorizer takes a moment to see a change.
async fn until_report(config: &str, words: &str) -> Report {
    eventually(words, async || match Report::on(config).await {
        report if report.0.to_string().contains(words) => Ok(report),
        report => Err(format!("{:#}", report.0)),
    })
    .await
}

#[tokio::test(flavor = "multi_thread")]
async fn the_rules_that_it_asks_for_mend_the_rights_that_are_lacking() {
    let Some(world) = World::new().await else { return };
    let (group, cluster) = (format!("{}.example.com", world.namespace), &world.cluster);
    let api_version = format!("{group}/v1");
    let gadgets = open_crd(&group, "Gadget", "gadgets");
    let managed = json!({"spec": {"names": {"categories": ["managed"]}}});
    let springs = with(open_crd(&group, "Spring", "springs"), managed);
    for crd in [&gadgets, &springs, &open_crd(&group, "Cog", "cogs")] {
        cluster.install(crd).await;
    }
    let part = json!({"apiVersion": api_version, "kind": "Cog", "name": "one"});
    let gadget =
        json!({"apiVersion": api_version, "kind": "Gadget", "spec": {"resourceRefs": [part]}});
    cluster.apply(&format!("/apis/{api_version}/gadgets/one"), &gadget).await;
    let template = json!({"apiVersion": "a/v1", "kind": "Template", "text": format!("apiVersion: {api_version}\nkind: Spring\n")});
    let composition = json!({"kind": "Composition", "metadata": {"name": group},
        "spec": {"compositeTypeRef": {"apiVersion": api_version, "kind": "Gadget"},
            "pipeline": [{"step": "render", "functionRef": {"name": "any"}, "input": template}]}});
    world.define("compositions", composition).await;
    // The cluster's own catalog holds what other tests are doing.
    let catalog = tempfile::tempdir().unwrap();
    fs::write(catalog.path().join("gadgets.json"), gadgets.to_string()).unwrap();
    let config =
        format!("{}catalog = {:?}\ncrds = ['*']", world.config(&world.gitea.url), catalog.path());

    world.let_service_read(&group, "none").await;
    let mut rules = Vec::<Value>::new();
    let mut follow = async |remedy: &str| {
        let listed = remedy.strip_prefix("add to its ClusterRole:\n").unwrap();
        rules.extend(serde_saphyr::from_str::<Vec<Value>>(listed).unwrap());
        set_rules(&world, &group, json!(rules)).await;
    };
    let report = Report::on(&config).await;
    report.expect(KEY, "ok", "may read namespaces");
    follow(report.expect(KEY, "fault", "the products (Gadget)")).await;
    follow(report.expect(KEY, "warning", "Events")).await;
    follow(report.expect(KEY, "warning", "Spring")).await;
    follow(until_report(&config, "parts (Cog)").await.expect(KEY, "fault", "parts (Cog)")).await;
    let report = until_report(&config, "may read the resources' parts").await;
    report.expect_no_fault();
    for words in
        ["may read the products", "may read Events", "may write none", "may not read Secrets"]
    {
        report.expect(KEY, "ok", words);
    }
    assert!(!report.0.to_string().contains("Spring"));

    let absent = open_crd(&group, "Widget", "widgets");
    fs::write(catalog.path().join("widgets.json"), absent.to_string()).unwrap();
    let too_much = json!([
        {"apiGroups": [group], "resources": ["gadgets"], "verbs": ["list", "patch"]},
        {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]},
    ]);
    set_rules(&world, &group, too_much).await;
    let report = until_report(&config, "may read Secrets").await;
    report.expect(KEY, "warning", "may read Secrets");
    report.expect(KEY, "warning", "may write, which it never needs to: Gadget");
    report.expect(KEY, "fault", "the products (Gadget)");
    report.expect(KEY, "fault", "does not serve these products: Widget");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unreadable_composite_is_a_fault_only_once_a_claim_refers_to_it() {
    let Some(world) = World::new().await else { return };
    let (group, cluster) = (format!("{}.example.com", world.namespace), &world.cluster);
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    let xrd = json!({
        "apiVersion": "apiextensions.crossplane.io/v1", "kind": "CompositeResourceDefinition",
        "metadata": {"name": format!("xgadgets.{group}")},
        "spec": {"group": group, "names": {"kind": "XGadget", "plural": "xgadgets"},
            "claimNames": {"kind": "Gadget", "plural": "gadgets"},
            "versions": [{"name": "v1", "served": true, "referenceable": true, "schema": schema}]},
    });
    for crd in crds_of(&xrd) {
        cluster.install(&crd).await;
    }
    let catalog = tempfile::tempdir().unwrap();
    fs::write(catalog.path().join("gadgets.json"), xrd.to_string()).unwrap();
    let config = format!("{}catalog = {:?}", world.config(&world.gitea.url), catalog.path());
    world.let_service_read(&group, "gadgets").await;

    let report = until_report(&config, "may read the products").await;
    report.expect(KEY, "warning", "the composites of claims (XGadget)");
    report.expect_no_fault();

    let api_version = format!("{group}/v1");
    let part = json!({"apiVersion": api_version, "kind": "XGadget", "name": "one"});
    let claim = json!({"apiVersion": api_version, "kind": "Gadget", "spec": {"resourceRef": part}});
    let path = format!("/apis/{api_version}/namespaces/{}/gadgets/one", world.namespace);
    cluster.apply(&path, &claim).await;
    Report::on(&config).await.expect(KEY, "fault", "parts (XGadget)");
}

#[tokio::test(flavor = "multi_thread")]
async fn it_tells_missing_rights_from_a_bad_token_and_from_no_connection() {
    let Some(world) = World::new().await else { return };
    let config = world.config(&world.gitea.url);
    for group in ["", "apiextensions.crossplane.io"] {
        world.let_service_read(group, "none").await;
    }
    let report = until_report(&config, "so there is no catalog").await;
    report.expect(KEY, "fault", "namespaces");
    let remedy = report.expect(KEY, "fault", "definitions");
    assert!(remedy.contains("[compositeresourcedefinitions, compositions]"), "{remedy}");

    let kubeconfig = fs::read_to_string(world.secret("kubeconfig")).unwrap();
    let token = serde_json::from_str::<Value>(&kubeconfig).unwrap()["users"][0]["user"].take();
    world.keep_secret("kubeconfig", &kubeconfig.replace(text(&token["token"]), "expired"));
    Report::on(&config).await.expect(KEY, "fault", "does not accept the credentials");

    let relay = world.relay("kubeconfig").await;
    relay.set_cut(true);
    Report::on(&config).await.expect(KEY, "fault", "cannot use the API server");
}
