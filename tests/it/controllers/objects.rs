//! The story's kinds, and plain ways to read and write their objects.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::servers::world::{World, open_crd};
use crate::support::app::{App, text, with};
use crate::support::{eventually, project};

/// Stands for the test's namespace in the fixtures, which is also part of its API groups.
pub const PLACEHOLDER: &str = "recorded";

pub const MANAGED: [&str; 3] = ["Instance", "Subnet", "ReplicationGroup"];
pub const COMPOSED: [&str; 4] = ["SqlNetwork", "SqlStore", "XKeyStore", "KeyStore"];
pub const TOOLS: [&str; 3] = ["GitRepository", "Kustomization", "Application"];

/// A service that may read what deliveries are worked out from, but no Secret. Its admin may see
/// the layout, which takes rights in every namespace.
pub async fn serve_with_deliveries(world: &World, more_config: &str) -> App {
    for tool in ["source", "kustomize", "helm"] {
        world.let_service_read(&format!("{tool}.toolkit.fluxcd.io"), "*").await;
    }
    world.let_service_read("argoproj.io", "*").await;
    world.let_service_read_each("", &["namespaces", "configmaps"]).await;
    let grant = "[[grants]]\ngroups = ['admins']\nrights = ['admin']\nnamespaces = ['*']\n";
    App::serve(&(world.config(&world.gitea.url) + grant + more_config)).ready().await
}

pub fn repository_url(world: &World) -> String {
    format!("{}/{}", world.gitea.url, world.gitea.repository)
}

pub fn group(world: &World) -> String {
    format!("{}.example.com", world.namespace)
}

fn api_version(world: &World, kind: &str) -> String {
    match kind {
        "GitRepository" => "source.toolkit.fluxcd.io/v1".to_owned(),
        "Kustomization" => "kustomize.toolkit.fluxcd.io/v1".to_owned(),
        "HelmRelease" => "helm.toolkit.fluxcd.io/v2".to_owned(),
        "Application" | "ApplicationSet" | "AppProject" => "argoproj.io/v1alpha1".to_owned(),
        "Usage" => "protection.crossplane.io/v1beta1".to_owned(),
        "ConfigMap" | "Secret" => "v1".to_owned(),
        _ if MANAGED.contains(&kind) => format!("cloud.{}/v1", group(world)),
        _ => format!("{}/v1", group(world)),
    }
}

pub fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    kind.strip_suffix('y').map_or(format!("{kind}s"), |stem| format!("{stem}ies"))
}

/// An object of the test's own, with these fields.
pub fn object(world: &World, kind: &str, name: &str, fields: Value) -> Value {
    let mut object =
        json!({"apiVersion": api_version(world, kind), "kind": kind, "metadata": {"name": name}});
    if !["ReplicationGroup", "XKeyStore"].contains(&kind) {
        object["metadata"]["namespace"] = json!(world.namespace);
    }
    with(object, fields)
}

pub fn path(object: &Value) -> String {
    let (version, metadata) = (text(&object["apiVersion"]), &object["metadata"]);
    let root = if version == "v1" { "api" } else { "apis" };
    let namespace = metadata["namespace"].as_str().map(|it| format!("/namespaces/{it}"));
    let (plural, name) = (plural(text(&object["kind"])), text(&metadata["name"]));
    format!("/{root}/{version}{}/{plural}/{name}", namespace.unwrap_or_default())
}

pub async fn apply(world: &World, object: &Value) -> Value {
    world.cluster.apply(&path(object), object).await
}

pub async fn set_status(world: &World, object: &Value, status: Value) {
    let body =
        json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "status": status});
    world.cluster.apply(&format!("{}/status", path(object)), &body).await;
}

/// The test's own objects of these kinds, in that order.
pub async fn list(world: &World, kinds: &[&str]) -> Vec<Value> {
    let mut all = Vec::new();
    for kind in kinds {
        let collection = path(&object(world, kind, "", json!({})));
        let (_, listed) =
            world.cluster.call(Method::GET, collection.trim_end_matches('/'), None).await;
        all.extend(listed["items"].as_array().into_iter().flatten().cloned());
    }
    all
}

pub async fn until(world: &World, object: &Value, test: impl Fn(&Value) -> bool) -> Value {
    let path = path(object);
    eventually(&path, async || {
        let (_, live) = world.cluster.call(Method::GET, &path, None).await;
        if test(&live) { Ok(live) } else { Err(format!("{:#}", live["status"])) }
    })
    .await
}

pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|it| it["type"] == kind).unwrap_or(&Value::Null)
}

/// A CRD that takes any content, where the real one is not at hand.
pub fn stand_in(world: &World, kind: &str) -> Value {
    stand_in_for(&object(world, kind, "", json!({})))
}

pub fn stand_in_for(sample: &Value) -> Value {
    let (group, version) = text(&sample["apiVersion"]).split_once('/').unwrap();
    let kind = text(&sample["kind"]);
    let mut crd = open_crd(group, kind, &plural(kind));
    crd["spec"]["versions"][0]["name"] = json!(version);
    if sample["metadata"]["namespace"].is_string() {
        crd["spec"]["scope"] = json!("Namespaced");
    }
    crd
}

/// The XRDs and Compositions of the two products.
pub fn platform(world: &World) -> Vec<Value> {
    definitions(world, "tests/fixtures/controllers/platform.yaml")
}

pub fn definitions(world: &World, file: &str) -> Vec<Value> {
    let text = fs::read_to_string(project(file)).unwrap();
    serde_saphyr::from_multiple(&text.replace(PLACEHOLDER, &world.namespace)).unwrap()
}

/// Installs XRDs and Compositions where no Crossplane runs.
pub async fn offer(world: &World, definitions: Vec<Value>) {
    for definition in definitions {
        match text(&definition["kind"]) {
            "Composition" => drop(world.define("compositions", definition).await),
            _ => world.install_xrd(definition).await,
        }
    }
}

/// Takes them out of the catalog that other tests share.
pub async fn withdraw(world: &World, definitions: Vec<Value>) {
    for definition in definitions {
        let stored = with(definition, json!({"apiVersion": "apiextensions.crossplane.io/v1"}));
        world.delete(&path(&stored)).await;
    }
}
