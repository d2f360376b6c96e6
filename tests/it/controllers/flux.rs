//! The real source-controller, kustomize-controller and helm-controller.

use serde_json::{Value, json};

use super::objects::{apply, condition, object, until};
use super::programs::{Programs, install_crds, until_listening};
use super::real::Settings;
use crate::servers::world::World;

const QUIET: &str = "--metrics-addr=0 --health-addr=0 --watch-all-namespaces=false";

pub async fn start(world: &World, programs: &mut Programs) {
    install_crds(world, "flux").await;
    let namespace = [("RUNTIME_NAMESPACE", world.namespace.as_str())];
    let storage =
        format!("--storage-addr=127.0.0.1:9090 --storage-path={}", programs.folder().display());
    programs.start("source-controller", &format!("{QUIET} {storage}"), &namespace);
    programs.start("kustomize-controller", QUIET, &namespace);
    until_listening(9090).await;
}

/// After [`start`], which installs its CRD.
pub fn start_helm(world: &World, programs: &mut Programs) {
    programs.start("helm-controller", QUIET, &[("RUNTIME_NAMESPACE", &world.namespace)]);
}

pub async fn configure(world: &World, settings: Settings) {
    apply(world, &kustomization(world, settings)).await;
}

pub async fn fetch(world: &World, settings: Settings) {
    fetch_source(world).await;
    retry(world, settings).await;
}

pub async fn fetch_source(world: &World) {
    // Under another name than the service has for the forge.
    let host = world.gitea.url.replace("127.0.0.1", "localhost");
    let url = format!("{host}/{}.git", world.gitea.repository);
    let spec = json!({"url": url, "ref": {"branch": "main"}, "interval": "1h"});
    reconcile(world, object(world, "GitRepository", "claims", json!({"spec": spec}))).await;
}

pub async fn retry(world: &World, settings: Settings) {
    reconcile(world, kustomization(world, settings)).await;
}

async fn reconcile(world: &World, mut object: Value) {
    let now = jiff::Timestamp::now().to_string();
    object["metadata"]["annotations"] = json!({"reconcile.fluxcd.io/requestedAt": now});
    apply(world, &object).await;
    let is_done = |live: &Value| {
        live["status"]["lastHandledReconcileAt"] == now
            && condition(live, "Ready")["status"] != "Unknown"
    };
    until(world, &object, is_done).await;
}

fn kustomization(world: &World, settings: Settings) -> Value {
    let spec = json!({
        "sourceRef": {"kind": "GitRepository", "name": "claims"}, "path": "./claims",
        "interval": "1h", "suspend": settings.is_suspended, "prune": settings.prunes,
    });
    object(world, "Kustomization", "claims", json!({"spec": spec}))
}
