//! The rules, on objects written here in the shapes of `tests/fixtures/controllers`.

mod argo;
mod assess;
mod flux;
mod leftovers;
mod matching;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::*;
use crate::delivery::path::inside;
use crate::health::Rules;
use crate::model::{Diagnosis, ResourceId, WhoActs};

const URL: &str = "https://git.example.com/platform/claims.git";
const PATH: &str = "claims/payments/cart.yaml";

/// Three commits of the branch in their order, and one that we do not have.
const BEFORE: &str = "1111111111111111111111111111111111111111";
const MERGE: &str = "2222222222222222222222222222222222222222";
const AFTER: &str = "3333333333333333333333333333333333333333";
const STRANGE: &str = "4444444444444444444444444444444444444444";

/// The cache payments/cart has just been merged.
struct Scene {
    objects: Vec<Value>,
    files: BTreeMap<&'static str, &'static str>,
    manifest: Value,
    live: Option<Value>,
    minutes: i64,
    is_whole: bool,
    last_diagnosis: Option<Diagnosis>,
}

impl Files for Scene {
    fn text(&self, path: &str) -> Option<&str> {
        self.files.get(path).copied()
    }

    fn below(&self, folder: &str) -> Vec<String> {
        let paths = self.files.keys().filter(|it| inside(folder, it).is_some());
        paths.map(|it| (*it).to_owned()).collect()
    }

    fn has_folder(&self, folder: &str) -> bool {
        !self.below(folder).is_empty()
    }
}

impl Scene {
    fn of(objects: impl IntoIterator<Item = Value>) -> Self {
        Self {
            objects: objects.into_iter().collect(),
            files: [(PATH, ""), ("claims/.gitkeep", "")].into(),
            manifest: json!({"spec": {"size": 70}}),
            live: None,
            minutes: 0,
            is_whole: true,
            last_diagnosis: None,
        }
    }

    fn file(mut self, path: &'static str, text: &'static str) -> Self {
        self.files.insert(path, text);
        self
    }

    fn deleting(mut self) -> Self {
        self.files.remove(PATH);
        Self { manifest: Value::Null, ..self }
    }

    fn annotated(self, key: &str, value: &str) -> Self {
        Self { live: Some(json!({"metadata": {"annotations": {key: value}}})), ..self }
    }

    fn much_later(self) -> Self {
        Self { minutes: 11, ..self }
    }

    fn gitops_objects(&self) -> GitOpsObjects {
        let all = |kind: &str| {
            self.objects.iter().filter(|it| it["kind"] == kind).cloned().map(Arc::new).collect()
        };
        GitOpsObjects {
            helm_releases: Vec::new(),
            applications: all("Application"),
            kustomizations: all("Kustomization"),
            git_repositories: all("GitRepository"),
            is_whole: self.is_whole,
        }
    }

    fn sync_delay(&self) -> Option<SyncDelay> {
        let objects = self.gitops_objects();
        let merged = MergedChange {
            resource: &ResourceId::from_segments(
                &"prod".into(),
                &"cache.example.com".into(),
                "payments",
                "cart",
            ),
            manifest: &self.manifest,
            live: self.live.as_ref(),
            url: URL,
            branch: "main",
            path: PATH,
            commit: MERGE,
            since_merge: SignedDuration::from_mins(self.minutes),
            last_diagnosis: self.last_diagnosis.as_ref(),
        };
        let check = SyncCheck::new(&objects, &merged, self);
        let within = |tip: &str| (tip.to_owned(), (tip != STRANGE).then_some(tip != BEFORE));
        check.sync_delay(&check.commits().into_iter().map(within).collect(), &rules())
    }

    #[track_caller]
    fn is_silent(&self) {
        assert_eq!(self.sync_delay().map(|it| it.waiting_for), None);
    }

    #[track_caller]
    fn waits(&self, words: &str) {
        let sync_delay = self.sync_delay().unwrap();
        assert!(
            sync_delay.diagnosis.is_none() && sync_delay.waiting_for.contains(words),
            "{sync_delay:?}"
        );
    }

    #[track_caller]
    fn fails(&self, rule: &str, words: &str) -> Diagnosis {
        let sync_delay = self.sync_delay().unwrap();
        let fits = |it: &Diagnosis| {
            it.rule == Some(format!("gitops-{rule}")) && it.summary.contains(words)
        };
        assert!(sync_delay.diagnosis.as_deref().is_some_and(fits), "{sync_delay:?}");
        *sync_delay.diagnosis.unwrap()
    }

    /// The tool's words are in the message, which can be withheld, and not in the summary.
    #[track_caller]
    fn quotes(&self, rule: &str, summary: &str, words: &str) -> Diagnosis {
        let told = self.fails(rule, summary);
        assert!(told.message.contains(words) && !told.summary.contains(words), "{told:?}");
        told
    }
}

fn rules() -> Rules {
    Rules::new(&[]).unwrap()
}

fn with(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

/// A sound Application that has not seen the merge yet, with a patch.
fn application(patch: Value) -> Value {
    let application = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
        "metadata": {"namespace": "argocd", "name": "claims"},
        "spec": {
            "source": {"repoURL": URL, "targetRevision": "main", "path": "claims", "directory": {"recurse": true}},
            "destination": {"server": "https://kubernetes.default.svc"},
            "syncPolicy": {"automated": {"prune": true}},
        },
        "status": {"sync": {"status": "Synced", "revision": BEFORE}, "health": {"status": "Healthy"}},
    });
    with(application, patch)
}

fn sourced(source: Value) -> Value {
    application(json!({"spec": {"source": source}}))
}

fn git_repository(commit: &str, patch: Value) -> Value {
    let repository = json!({
        "apiVersion": "source.toolkit.fluxcd.io/v1", "kind": "GitRepository",
        "metadata": {"namespace": "flux-system", "name": "claims"},
        "spec": {"url": URL, "ref": {"branch": "main"}},
        "status": {"artifact": {"revision": format!("main@sha1:{commit}")}},
    });
    with(repository, patch)
}

/// One that has applied `commit`, with the cache in it.
fn kustomization(commit: &str, patch: Value) -> Value {
    let kustomization = json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"namespace": "flux-system", "name": "claims"},
        "spec": {"sourceRef": {"kind": "GitRepository", "name": "claims"}, "path": "./claims", "prune": true},
        "status": {"lastAttemptedRevision": format!("main@sha1:{commit}")},
    });
    let entries = json!([{"id": "payments_cart_example.com_Cache", "v": "v1"}]);
    let inventory = json!({"status": {"inventory": {"entries": entries}}});
    [inventory, ready("True", "ReconciliationSucceeded", ""), patch]
        .into_iter()
        .fold(kustomization, with)
}

fn ready(status: &str, reason: &str, message: &str) -> Value {
    let condition =
        json!({"type": "Ready", "status": status, "reason": reason, "message": message});
    json!({"status": {"conditions": [condition]}})
}

fn no_inventory() -> Value {
    json!({"status": {"inventory": null}})
}

fn entry(name: &str, status: &str, message: &str) -> Value {
    json!({"group": "example.com", "kind": "Cache", "namespace": "payments", "name": name, "status": status, "message": message})
}

fn erring(kind: &str, message: &str) -> Value {
    json!({"status": {"conditions": [{"type": kind, "message": message}]}})
}
