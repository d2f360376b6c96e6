//! Plays Flux: a GitRepository and a Kustomization for each base branch.
//!
//! A manifest that asks Flux to fail gets a pair of its own, so that no other is held up.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::desired::Revision;
use super::failure::SyncFault;
use super::objects::{Objects, condition, group, named, uid};
use crate::model::{ObjectRef, Target};

pub const NAMESPACE: &str = "flux-system";

/// An object that Flux has applied, or is asked to.
pub struct Item<'a> {
    pub at: &'a ObjectRef,
    pub target: &'a Target,
    pub path: &'a str,
    pub sync_fault: Option<SyncFault>,
    /// It is live, and still in Git.
    pub is_applied: bool,
}

#[derive(Default)]
pub struct Flux {
    names: BTreeSet<String>,
}

/// The name of the pair for a branch, or for one object with a sync fault.
pub fn name(target: &Target, faulty: Option<&ObjectRef>) -> String {
    let own = faulty.map(|it| format!("-{}-{}", it.name, &uid(it)[..5])).unwrap_or_default();
    let name = format!("simulated-{}-{}{own}", target.repository, target.branch);
    name.to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric(), "-")
}

impl Flux {
    pub fn report(
        &mut self,
        objects: &mut Objects,
        revisions: &BTreeMap<Target, Revision>,
        items: &[Item],
    ) {
        let mut names = BTreeSet::new();
        for (target, revision) in revisions {
            let here = items.iter().filter(|it| it.target == target);
            let (faulty, usual): (Vec<_>, Vec<_>) = here.partition(|it| it.sync_fault.is_some());
            let pair =
                Pair { name: name(target, None), target, revision, folder: "", sync_fault: None };
            names.insert(pair.write(objects, &usual));
            for item in faulty.into_iter().filter(|it| it.sync_fault != Some(SyncFault::NotCovered))
            {
                let name = name(target, Some(item.at));
                let folder = item.path.rsplit_once('/').map_or("", |(folder, _)| folder);
                let pair = Pair { name, target, revision, folder, sync_fault: item.sync_fault };
                names.insert(pair.write(objects, &[item]));
            }
        }
        for name in self.names.difference(&names) {
            objects.remove(&kustomization(name));
            objects.remove(&git_repository(name));
        }
        self.names = names;
    }
}

struct Pair<'a> {
    name: String,
    target: &'a Target,
    revision: &'a Revision,
    folder: &'a str,
    sync_fault: Option<SyncFault>,
}

impl Pair<'_> {
    fn write(self, objects: &mut Objects, items: &[&Item]) -> String {
        objects.put(&git_repository(&self.name), self.source());
        let spec = json!({
            "interval": "1m",
            "path": format!("./{}", self.folder),
            "prune": self.sync_fault != Some(SyncFault::PruneOff),
            "suspend": self.sync_fault == Some(SyncFault::Suspended),
            "sourceRef": {"kind": "GitRepository", "name": self.name},
        });
        let (at, mut status) = (kustomization(&self.name), self.status(items));
        let old = objects.get(&at).unwrap_or_default();
        let generation = old["metadata"]["generation"].as_i64().unwrap_or_default();
        status["observedGeneration"] = json!(generation + i64::from(old["spec"] != spec));
        objects.put(&at, json!({"spec": spec, "status": status}));
        self.name
    }

    fn revision(&self) -> String {
        format!("{}@sha1:{}", self.target.branch, self.revision.commit)
    }

    fn source(&self) -> Value {
        let spec = json!({"interval": "1m", "url": self.revision.url, "ref": {"branch": self.target.branch}});
        if self.sync_fault == Some(SyncFault::NotFetched) {
            return json!({"spec": spec, "status": {"observedGeneration": -1}});
        }
        let message = format!("stored artifact for revision '{}'", self.revision());
        let conditions =
            ["Ready", "ArtifactInStorage"].map(|it| condition(it, true, "Succeeded", &message));
        let artifact = json!({"revision": self.revision()});
        json!({"spec": spec, "status": {"observedGeneration": 1, "artifact": artifact, "conditions": conditions}})
    }

    fn status(&self, items: &[&Item]) -> Value {
        let entries = items.iter().filter(|it| it.is_applied).map(|Item { at, .. }| {
            let (namespace, group) =
                (at.namespace.as_deref().unwrap_or_default(), group(&at.api_version));
            let version = at.api_version.rsplit('/').next();
            json!({"id": format!("{namespace}_{}_{group}_{}", at.name, at.kind), "v": version})
        });
        let mut status = json!({"inventory": {"entries": entries.collect::<Value>()}});
        let (reason, message) = match self.sync_fault {
            Some(SyncFault::Suspended | SyncFault::NotFetched) => return status,
            Some(SyncFault::BuildFailed) => {
                let fault = "MalformedYAMLError: yaml: line 3: did not find expected key";
                (
                    "BuildFailed",
                    format!(
                        "failed to decode Kubernetes YAML from /tmp/kustomization-1/someone-elses.yaml: {fault}"
                    ),
                )
            }
            Some(SyncFault::ApplyFailed) => {
                let fault =
                    r#"ConfigMap "someone-elses" is invalid: data: Invalid value: "simulated""#;
                (
                    "ReconciliationFailed",
                    format!("ConfigMap/default/someone-elses dry-run failed (Invalid): {fault}"),
                )
            }
            _ => {
                status["lastAppliedRevision"] = json!(self.revision());
                ("ReconciliationSucceeded", format!("Applied revision: {}", self.revision()))
            }
        };
        status["lastAttemptedRevision"] = json!(self.revision());
        let is_ready = status.get("lastAppliedRevision").is_some();
        let retrying = condition("Reconciling", true, "ProgressingWithRetry", "Trying again");
        let conditions = (!is_ready).then_some(retrying).into_iter();
        status["conditions"] =
            conditions.chain([condition("Ready", is_ready, reason, &message)]).collect();
        status
    }
}

fn git_repository(name: &str) -> ObjectRef {
    named("source.toolkit.fluxcd.io/v1", "GitRepository", Some(NAMESPACE), name)
}

fn kustomization(name: &str) -> ObjectRef {
    named("kustomize.toolkit.fluxcd.io/v1", "Kustomization", Some(NAMESPACE), name)
}
