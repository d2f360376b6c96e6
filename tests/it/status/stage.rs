//! Products and managed kinds of one test's own, whose objects the test writes.
//!
//! It stands in for Crossplane, its providers and the GitOps tool. The API server is real, and the
//! service reaches it with a read-only account, through a relay and a tap.

use std::fs;

use futures::future::join_all;
use kube::config::{KubeConfigOptions, Kubeconfig};
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::tap::Tap;
use crate::servers::relay::Relay;
use crate::servers::world::{World, open_crd};
use crate::support::app::{App, text, usual_access, with};
use crate::support::xcrd::crds_of;

/// `Store` is a namespaced composite, and `Queue` the claim of an `XQueue`.
const COMPOSITES: [&str; 3] = ["Store", "Queue", "XQueue"];
const CLUSTER_SCOPED: [&str; 2] = ["XQueue", "Bucket"];

pub struct Stage {
    pub world: World,
    pub tap: Tap,
    pub relay: Relay,
    folder: TempDir,
}

/// An object of the stage, by its kind and name.
#[derive(Clone, Copy)]
pub struct It(pub &'static str, pub &'static str);

impl Stage {
    /// With these kinds installed. The service may read all but those of the group `vault`.
    pub async fn with(kinds: &[&'static str]) -> Option<Self> {
        let world = World::new().await?;
        let config: toml::Table = world.config("").parse().unwrap();
        let account =
            Kubeconfig::read_from(config["control_planes"]["test"]["kubeconfig"].as_str().unwrap());
        let account =
            kube::Config::from_custom_kubeconfig(account.unwrap(), &KubeConfigOptions::default())
                .await;
        let (tap, url) = Tap::before(account.unwrap().try_into().unwrap()).await;
        let relay = Relay::to(url.replace("http://", "")).await;
        let stage = Self { world, tap, relay, folder: TempDir::new().unwrap() };

        let kubeconfig = json!({
            "clusters": [{"name": "it", "cluster": {"server": format!("http://{}", stage.relay.address)}}],
            "users": [{"name": "it", "user": {}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "current-context": "it",
        });
        fs::write(stage.folder.path().join("kubeconfig"), kubeconfig.to_string()).unwrap();
        join_all(kinds.iter().map(|kind| stage.install(kind))).await;
        for kind in ["Store", "Instance", "Object", "Secret"] {
            stage.world.let_service_read(&stage.group(kind), "*").await;
        }
        Some(stage)
    }

    /// `status` is the `[status]` table, and whatever follows it.
    pub async fn serve(&self, status: &str) -> App {
        let settling =
            if status.contains("settling_seconds") { "" } else { "settling_seconds = 1" };
        let passing = if status.contains("passing_seconds") { "" } else { "passing_seconds = 0" };
        let config = format!(
            "limits.calls_per_minute = 0
             {}
             [repositories.repo]
             forge = 'builtin'
             [control_planes.test]
             kubeconfig = {:?}
             catalog = {:?}
             [status]
             {settling}
             {passing}
             {status}",
            usual_access(&[&self.world.namespace]),
            self.folder.path().join("kubeconfig"),
            self.folder.path(),
        );
        App::serve(&config).ready().await
    }

    pub async fn install(&self, kind: &str) {
        let (group, plural) = (self.group(kind), plural(kind));
        if !COMPOSITES.contains(&kind) {
            let scope = if CLUSTER_SCOPED.contains(&kind) { "Cluster" } else { "Namespaced" };
            let crd = with(open_crd(&group, kind, &plural), json!({"spec": {"scope": scope}}));
            return self.world.cluster.install(&crd).await;
        }
        let fields = json!({"size": {"type": "integer"}, "tier": {"type": "string", "default": "basic"}, "public": {"type": "boolean"}});
        let schema = json!({"type": "object", "properties": {
            "spec": {"type": "object", "properties": fields},
            "status": {"type": "object", "properties": {"endpoint": {"type": "string"}}},
        }});
        let names = |kind: &str| json!({"kind": kind, "plural": self::plural(kind)});
        let shape = match kind {
            "Store" => json!({"scope": "Namespaced", "names": names(kind)}),
            _ => {
                json!({"scope": "LegacyCluster", "names": names("XQueue"), "claimNames": names("Queue")})
            }
        };
        let version = json!({"name": "v1", "served": true, "referenceable": true, "schema": {"openAPIV3Schema": schema}});
        let defining = |kind, name, spec| json!({"apiVersion": "apiextensions.crossplane.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
        let name = format!("{}.{group}", text(&shape["names"]["plural"]));
        let composition = defining(
            "Composition",
            name.clone(),
            json!({
                "compositeTypeRef": {"apiVersion": format!("{group}/v1"), "kind": shape["names"]["kind"]},
                "pipeline": [{"step": "render", "functionRef": {"name": "any"}}],
            }),
        );
        let xrd = defining(
            "CompositeResourceDefinition",
            name,
            with(shape, json!({"group": group, "versions": [version]})),
        );
        fs::write(
            self.folder.path().join(format!("{plural}.json")),
            format!("{xrd}\n{composition}"),
        )
        .unwrap();
        join_all(crds_of(&xrd).iter().map(|crd| self.world.cluster.install(crd))).await;
    }

    pub fn group(&self, kind: &str) -> String {
        let prefix = match kind {
            "Secret" | "ConfigMap" => return String::new(),
            "Object" => "kubernetes.",
            "Key" => "vault.",
            _ if COMPOSITES.contains(&kind) => "",
            _ => "cloud.",
        };
        format!("{prefix}{}.example.com", self.world.namespace)
    }

    pub fn reference(&self, It(kind, name): It) -> Value {
        json!({"apiVersion": format!("{}/v1", self.group(kind)).trim_start_matches('/'), "kind": kind, "name": name})
    }

    pub fn path(&self, it @ It(kind, name): It) -> String {
        let api = if self.group(kind).is_empty() { "api" } else { "apis" };
        let scope = if CLUSTER_SCOPED.contains(&kind) {
            String::new()
        } else {
            format!("/namespaces/{}", self.world.namespace)
        };
        format!("/{api}/{}{scope}/{}/{name}", text(&self.reference(it)["apiVersion"]), plural(kind))
    }

    /// Where the service shows it.
    pub fn route(&self, It(kind, name): It, rest: &str) -> String {
        format!("/v1/resources/{kind}/{}/{name}{rest}", self.world.namespace)
    }

    /// Applies these fields as this field manager.
    pub async fn write(&self, manager: &str, it: It, fields: Value) {
        self.apply(&self.path(it), manager, it, fields).await;
    }

    pub async fn apply(&self, path: &str, manager: &str, it: It, fields: Value) {
        let head = json!({"apiVersion": self.reference(it)["apiVersion"], "kind": it.0, "metadata": {"name": it.1}});
        let path = format!("{path}?fieldManager={manager}&force=true");
        let (status, reply) =
            self.world.cluster.call(Method::PATCH, &path, Some(&with(head, fields))).await;
        assert!(status < 300, "could not apply {path}: {reply}");
    }

    /// Has a Store refer to these parts, and call itself ready.
    pub async fn compose(&self, store: It, parts: &[It]) {
        let parts: Value = parts.iter().map(|it| self.reference(*it)).collect();
        self.write("crossplane", store, json!({"spec": {"crossplane": {"resourceRefs": parts}}}))
            .await;
        self.report(store, None, json!({})).await;
    }

    /// Makes a managed resource that is ready, and that a finalizer holds.
    pub async fn provide(&self, it: It, settings: Value) {
        let fields = json!({"metadata": {"finalizers": ["finalizer.managedresource.crossplane.io"]}, "spec": {"forProvider": settings}});
        self.write("crossplane", it, fields).await;
        self.report(it, None, json!({"atProvider": settings})).await;
    }

    /// Writes a status that is Ready, and Synced unless there is an error.
    pub async fn report(&self, it: It, error: Option<&str>, more: Value) {
        let (_, live) = self.world.cluster.call(Method::GET, &self.path(it), None).await;
        let condition = |kind, error: Option<&str>| {
            json!({
                "type": kind, "status": if error.is_some() { "False" } else { "True" }, "reason": "Reconciled",
                "message": error.unwrap_or_default(), "observedGeneration": live["metadata"]["generation"],
                "lastTransitionTime": format!("{:.0}", jiff::Timestamp::now()),
            })
        };
        let status = with(
            more,
            json!({"conditions": [condition("Synced", error), condition("Ready", None)]}),
        );
        self.apply(&format!("{}/status", self.path(it)), "provider", it, json!({"status": status}))
            .await;
    }

    /// Has it say that its conditions have been as they are since then.
    pub async fn backdate(&self, it: It, since: jiff::Timestamp) {
        let (_, mut live) = self.world.cluster.call(Method::GET, &self.path(it), None).await;
        for condition in live["status"]["conditions"].as_array_mut().unwrap() {
            condition["lastTransitionTime"] = format!("{since:.0}").into();
        }
        let status = json!({"status": live["status"]});
        self.apply(&format!("{}/status", self.path(it)), "provider", it, status).await;
    }

    pub async fn delete(&self, it: It) {
        assert_eq!(self.world.cluster.call(Method::DELETE, &self.path(it), None).await.0, 200);
    }

    /// Lets a managed resource go that is being deleted.
    pub async fn release(&self, it: It) {
        self.write("crossplane", it, json!({"spec": {"forProvider": {}}})).await;
    }

    /// Submits a request for a Store, and gives its record once the pull request is open.
    pub async fn ask(&self, app: &App, store: It, more: Value) -> Value {
        app.open(&with(
            json!({"product": "store", "namespace": self.world.namespace, "name": store.1}),
            more,
        ))
        .await
    }

    /// Takes a new Store of size 1 from its request to `ready`. Its parts have to exist.
    pub async fn provision(&self, app: &App, store: It, parts: &[It]) {
        let request = app.approve(&self.ask(app, store, json!({"spec": {"size": 1}})).await).await;
        self.sync(&app.until_phase(&request, "syncing").await, store).await;
        self.compose(store, parts).await;
        app.until_phase(&request, "ready").await;
    }

    /// Applies the manifest of a request.
    pub async fn sync(&self, request: &Value, root: It) {
        self.write("argocd", root, request["changes"][0]["manifest"].clone()).await;
    }
}

fn plural(kind: &str) -> String {
    format!("{}s", kind.to_lowercase())
}

/// A node of a tree and those below it, one line each.
pub fn outline(node: &Value) -> Vec<String> {
    let words = ["kind", "name", "relation", "presence", "health"]
        .map(|it| node[it].as_str().unwrap_or("?"));
    let below = node["children"].as_array().unwrap().iter().flat_map(outline);
    std::iter::once(words.join(" ")).chain(below.map(|it| format!("  {it}"))).collect()
}
