//! The real Crossplane and GitOps tool. The test plays the provider and the operator.

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};

use super::objects::{self, MANAGED, apply, group, list, object, path, set_status, until};
use super::programs::Programs;
use super::recording::Recorder;
use super::story::{Act, CLOUD_ERROR, Cast, Tool};
use super::{argo_cd, crossplane, flux};
use crate::servers::world::World;
use crate::support::app::{text, with};
use crate::support::eventually;

const ADMISSION: &str = "admissionregistration.k8s.io/v1";

pub struct Real<'a> {
    world: &'a World,
    tool: Tool,
    settings: Settings,
    recorder: Option<Recorder>,
    _programs: Programs,
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub is_suspended: bool,
    pub prunes: bool,
    pub allows_empty: bool,
}

impl<'a> Real<'a> {
    pub async fn start(world: &'a World, tool: Tool) -> Self {
        let mut programs = Programs::new();
        let public = json!({"private": false});
        world.gitea.on_repository(Method::PATCH, "", public).await.expect(200);
        start_crossplane(world, &mut programs).await;
        limit_sizes(world).await;
        match tool {
            Tool::Flux => flux::start(world, &mut programs).await,
            Tool::ArgoCd => argo_cd::start(world, &mut programs).await,
        }
        let settings = Settings { is_suspended: false, prunes: true, allows_empty: false };
        let recorder =
            std::env::var_os("CONTROLLER_RECORD").map(|_| Recorder::new(programs.folder()));
        Self { world, tool, settings, recorder, _programs: programs }
    }

    pub fn save_recording(&self) {
        if let Some(recorder) = &self.recorder {
            recorder.save(self.tool);
        }
    }

    async fn act(&mut self, act: Act) {
        let (world, settings) = (self.world, self.settings);
        match (act, self.tool) {
            (Act::Suspend(is_suspended), _) => {
                self.set(Settings { is_suspended, ..settings }).await
            }
            (Act::Prune(prunes), _) => self.set(Settings { prunes, ..settings }).await,
            (Act::AllowEmpty, _) => self.set(Settings { allows_empty: true, ..settings }).await,
            (Act::Fetch, Tool::Flux) => flux::fetch(world, settings).await,
            (Act::Fetch, Tool::ArgoCd) => argo_cd::fetch(world, settings).await,
            (Act::Retry, Tool::Flux) => flux::retry(world, settings).await,
            (Act::Retry, Tool::ArgoCd) => argo_cd::retry(world, settings).await,
            (Act::Provide, _) => provide(world, None).await,
            (Act::FailUpdates, _) => provide(world, Some(CLOUD_ERROR)).await,
            (Act::Release(kind), _) => release(world, kind).await,
            (Act::DeleteClaim, _) => {
                world.delete(&path(&object(world, "KeyStore", "cart", json!({})))).await
            }
            (Act::Lock(is_locked), _) => lock(world, is_locked).await,
        }
    }

    async fn set(&mut self, settings: Settings) {
        self.settings = settings;
        match self.tool {
            Tool::Flux => flux::configure(self.world, settings).await,
            Tool::ArgoCd => argo_cd::configure(self.world, settings).await,
        }
    }
}

impl Cast for Real<'_> {
    async fn play(&mut self, scene: &str, acts: &[Act]) {
        for act in acts {
            self.act(*act).await;
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.record(self.world, scene).await;
        }
    }
}

async fn start_crossplane(world: &World, programs: &mut Programs) {
    let certificate = crossplane::start(world, programs).await;
    for kind in MANAGED {
        world.cluster.install(&objects::stand_in(world, kind)).await;
    }
    let webhook = json!({
        "name": "nousages.protection.crossplane.io", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": {"url": "https://127.0.0.1:9443/validate-no-usages", "caBundle": BASE64_STANDARD.encode(certificate)},
        "objectSelector": {"matchLabels": {"crossplane.io/in-use": "true"}},
        "rules": [{"apiGroups": [group(world)], "apiVersions": ["*"], "operations": ["DELETE"], "resources": ["*"]}],
    });
    apply(
        world,
        &admission(world, "ValidatingWebhookConfiguration", json!({"webhooks": [webhook]})),
    )
    .await;

    crossplane::define(world, objects::platform(world)).await;
}

async fn limit_sizes(world: &World) {
    let rule = json!({"apiGroups": [group(world)], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["sqlstores"]});
    let validation =
        json!({"expression": "object.spec.size <= 50", "message": "spec.size may be at most 50"});
    let policy =
        json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]});
    let binding = json!({"policyName": world.namespace, "validationActions": ["Deny"]});
    apply(world, &admission(world, "ValidatingAdmissionPolicy", json!({"spec": policy}))).await;
    apply(world, &admission(world, "ValidatingAdmissionPolicyBinding", json!({"spec": binding})))
        .await;
}

fn admission(world: &World, kind: &str, fields: Value) -> Value {
    with(
        json!({"apiVersion": ADMISSION, "kind": kind, "metadata": {"name": world.namespace}}),
        fields,
    )
}

/// Writes what an upjet provider writes. A failed update leaves the resource Ready.
async fn provide(world: &World, failure: Option<&str>) {
    let leaves = eventually("all managed resources", async || {
        let leaves = list(world, &MANAGED).await;
        if leaves.len() == MANAGED.len() { Ok(leaves) } else { Err(format!("{leaves:?}")) }
    });
    for leaf in leaves.await {
        let (wanted, had) = (&leaf["spec"]["forProvider"], &leaf["status"]["atProvider"]);
        let failure = failure.filter(|_| wanted != had);
        let condition = |kind, [good, bad]: [&str; 2], failure: Option<&str>| {
            let now = jiff::Timestamp::now().round(jiff::Unit::Second).unwrap();
            let common = json!({"type": kind, "lastTransitionTime": now});
            with(
                common,
                match failure {
                    None => json!({"status": "True", "reason": good}),
                    Some(message) => json!({"status": "False", "reason": bad, "message": message}),
                },
            )
        };
        let generation = json!({"observedGeneration": leaf["metadata"]["generation"]});
        let conditions = [
            condition("Ready", ["Available", "Unavailable"], None),
            with(condition("Synced", ["ReconcileSuccess", "ReconcileError"], None), generation),
            condition("LastAsyncOperation", ["Success", "AsyncUpdateFailure"], failure),
        ];
        set_finalizers(world, &leaf, &["finalizer.managedresource.crossplane.io"]).await;
        let at_provider = if failure.is_some() { had } else { wanted };
        set_status(world, &leaf, json!({"conditions": conditions, "atProvider": at_provider}))
            .await;
    }
}

async fn release(world: &World, kind: &str) {
    let leaf = list(world, &[kind]).await.remove(0);
    until(world, &leaf, |live| live["metadata"]["deletionTimestamp"].is_string()).await;
    set_finalizers(world, &leaf, &[]).await;
}

async fn set_finalizers(world: &World, leaf: &Value, finalizers: &[&str]) {
    let (kind, name) = (text(&leaf["kind"]), text(&leaf["metadata"]["name"]));
    apply(world, &object(world, kind, name, json!({"metadata": {"finalizers": finalizers}}))).await;
}

async fn lock(world: &World, is_locked: bool) {
    let ledger = object(world, "SqlStore", "ledger", json!({}));
    let of = json!({"apiVersion": ledger["apiVersion"], "kind": "SqlStore", "resourceRef": {"name": "ledger"}});
    let usage =
        object(world, "Usage", "audit", json!({"spec": {"of": of, "reason": "Under audit"}}));
    match is_locked {
        true => drop(apply(world, &usage).await),
        false => world.delete(&path(&usage)).await,
    }
    let is_marked = |live: &Value| live["metadata"]["labels"]["crossplane.io/in-use"] == "true";
    until(world, &ledger, |live| is_marked(live) == is_locked).await;
}
