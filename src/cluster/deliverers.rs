//! The objects of Argo CD and Flux that bring Git to a cluster.

use std::sync::Arc;

use serde_json::{Map, Value};
use tokio::sync::broadcast;

use super::mirror::Kept;
use super::{Kind, Mirror, Sight, Source};
use crate::health::Tools;
use crate::model::Changed;

const KINDS: [(&str, &str); 3] = [
    ("argoproj.io/v1alpha1", "Application"),
    ("kustomize.toolkit.fluxcd.io/v1", "Kustomization"),
    ("source.toolkit.fluxcd.io/v1", "GitRepository"),
];

/// The fields that `health::gitops` reads. The rest holds histories, patches and chart values.
const USED: &str = "
    apiVersion kind
    metadata/name metadata/namespace metadata/ownerReferences
    metadata/annotations/argocd.argoproj.io~1skip-reconcile
    spec/source spec/sources spec/sourceHydrator spec/destination spec/syncPolicy
    status/sync/revision status/sync/revisions status/resources status/conditions
    status/operationState/phase status/operationState/message status/operationState/retryCount
    status/operationState/syncResult/revision status/operationState/syncResult/revisions
    status/operationState/syncResult/resources
    spec/sourceRef spec/path spec/prune spec/suspend spec/kubeConfig spec/postBuild
    spec/targetNamespace spec/namePrefix spec/nameSuffix
    status/inventory status/lastAttemptedRevision status/lastAppliedOriginRevision
    spec/url spec/ref status/artifact/revision";

pub struct Deliverers([Mirror<Trimmed>; 3]);

struct Trimmed(Arc<Value>);

impl Deliverers {
    pub(super) fn start(source: &Arc<dyn Source>, changes: &broadcast::Sender<Changed>) -> Self {
        // Asking discovery first tells a tool that is absent from one that we may not read.
        let start = |(api_version, kind)| {
            let changes = changes.clone();
            let changed = move |_| drop(changes.send(Changed::Delivery));
            Mirror::keeping(source.clone(), Kind::new(api_version, kind, ""), changed)
        };
        Self(KINDS.map(start))
    }

    /// What is current of them. A word on a stale view would be worse than none.
    pub fn tools(&self) -> Option<Tools> {
        let Self(mirrors) = self;
        let sights = mirrors.each_ref().map(Mirror::sight);
        let [applications, kustomizations, git_repositories] = mirrors.each_ref().map(|mirror| {
            let objects = if mirror.sight() == Sight::Current { mirror.all() } else { Vec::new() };
            objects.into_iter().map(|(_, trimmed)| trimmed.0.clone()).collect()
        });
        let is_whole = sights.iter().all(|it| it.trouble().is_none());
        let tools = Tools { applications, kustomizations, git_repositories, is_whole };
        sights.contains(&Sight::Current).then_some(tools)
    }
}

impl Kept for Trimmed {
    fn keep(mut object: Value, _: Option<&Self>) -> Option<Self> {
        let mut kept = Value::Object(Map::new());
        for path in USED.split_whitespace() {
            if let Some(found) = object.pointer_mut(&format!("/{path}")) {
                let keys = path.split('/').map(|key| key.replace("~1", "/"));
                *keys.fold(&mut kept, |place, key| &mut place[key]) = found.take();
            }
        }
        Some(Self(Arc::new(kept)))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_fields_that_are_used_are_kept() {
        let skip = "argocd.argoproj.io/skip-reconcile";
        let object = json!({
            "metadata": {"name": "claims", "annotations": {skip: "true", "note": "long"}},
            "status": {"history": [1], "sync": {"revision": "abc", "comparedTo": {}}},
        });
        let kept = json!({
            "metadata": {"name": "claims", "annotations": {skip: "true"}},
            "status": {"sync": {"revision": "abc"}},
        });
        assert_eq!(*Trimmed::keep(object, None).unwrap().0, kept);
    }
}
