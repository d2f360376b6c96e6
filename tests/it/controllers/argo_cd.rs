//! The real application controller and repository server.

use serde_json::{Value, json};

use super::objects::{apply, object, repository_url, until};
use super::programs::{Programs, install_crds, until_listening};
use super::real::Settings;
use crate::servers::world::World;
use crate::support::app::with;

const REFRESH: &str = "argocd.argoproj.io/refresh";

pub async fn start(world: &World, programs: &mut Programs) {
    install_crds(world, "argocd").await;
    let part = json!({"metadata": {"labels": {"app.kubernetes.io/part-of": "argocd"}}});
    let key = json!({"stringData": {"server.secretkey": uuid::Uuid::new_v4().to_string()}});
    let project = json!({"spec": {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}});
    apply(world, &object(world, "ConfigMap", "argocd-cm", part.clone())).await;
    apply(world, &object(world, "Secret", "argocd-secret", with(part, key))).await;
    apply(world, &object(world, "AppProject", "default", project)).await;

    let folder = programs.folder().display().to_string();
    let variables = [
        ("ARGOCD_FAKE_IN_CLUSTER", "true"),
        ("ARGOCD_GPG_ENABLED", "false"),
        ("ARGOCD_APP_CONF_PATH", &folder),
        ("ARGOCD_PLUGINSOCKFILEPATH", &folder),
        ("ARGOCD_ASK_PASS_SOCK", "ask-pass.sock"),
        ("REDIS_SERVER", "127.0.0.1:6379"),
    ];
    programs.start("valkey-server", "--bind 127.0.0.1", &[]);
    let listening = "--address=127.0.0.1 --port=8181 --metrics-address=127.0.0.1 --disable-tls --client-ca-path=";
    programs.start("argocd-repo-server", listening, &variables);
    until_listening(6379).await;
    until_listening(8181).await;
    let arguments = format!(
        "--namespace={} --repo-server=127.0.0.1:8181 --repo-server-plaintext --app-resync=3600",
        world.namespace
    );
    programs.start("argocd-application-controller", &arguments, &variables);
}

pub async fn configure(world: &World, settings: Settings) {
    apply(world, &application(world, settings)).await;
}

pub async fn fetch(world: &World, settings: Settings) {
    refresh(world, application(world, settings)).await;
}

pub async fn refresh(world: &World, application: Value) {
    let wish = json!({"metadata": {"annotations": {REFRESH: "normal"}}});
    let application = apply(world, &with(application, wish)).await;
    until(world, &application, |live| live["metadata"]["annotations"][REFRESH].is_null()).await;
}

/// Argo CD does not try a commit again once its retries are used up, so a person syncs.
pub async fn retry(world: &World, settings: Settings) {
    until(world, &application(world, settings), |live| live["operation"].is_null()).await;
    let operation = json!({"operation": {"sync": {"prune": true}}});
    apply(world, &with(application(world, settings), operation)).await;
}

fn application(world: &World, settings: Settings) -> Value {
    let url = repository_url(world);
    let automated = json!({"enabled": !settings.is_suspended, "prune": settings.prunes, "allowEmpty": settings.allows_empty});
    let spec = json!({
        "project": "default",
        "source": {"repoURL": url, "targetRevision": "main", "path": "claims", "directory": {"recurse": true}},
        "destination": {"server": "https://kubernetes.default.svc"},
        "syncPolicy": {"automated": automated, "retry": {"limit": 1, "backoff": {"duration": "1s"}}},
    });
    object(world, "Application", "claims", json!({"spec": spec}))
}
