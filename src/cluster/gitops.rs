//! The objects of Argo CD and Flux that bring Git to a cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::Stream;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::{broadcast, watch};
use tokio_stream::wrappers::WatchStream;

use super::mirror::Cached;
use super::source::Watches;
use super::{Kind, Mirror, WatchState};
use crate::delivery::LiveObjects;
use crate::health::GitOpsObjects;
use crate::model::Changed;

const KINDS: [(&str, &str); 5] = [
    ("argoproj.io/v1alpha1", "Application"),
    ("kustomize.toolkit.fluxcd.io/v1", "Kustomization"),
    ("source.toolkit.fluxcd.io/v1", "GitRepository"),
    ("helm.toolkit.fluxcd.io/v2", "HelmRelease"),
    ("argoproj.io/v1alpha1", "ApplicationSet"),
];

/// The fields that deliveries are worked out from.
const DEFINITION: &str = "apiVersion kind metadata/name metadata/namespace spec data";

/// The fields that `health::gitops` reads. The rest holds histories, patches and chart values.
const USED: &str = "
    apiVersion kind
    metadata/name metadata/namespace metadata/ownerReferences metadata/generation
    metadata/annotations/argocd.argoproj.io~1skip-reconcile
    spec/source spec/sources spec/sourceHydrator spec/destination spec/syncPolicy
    status/sync/revision status/sync/revisions status/resources status/conditions
    status/operationState/phase status/operationState/message status/operationState/retryCount
    status/operationState/syncResult/revision status/operationState/syncResult/revisions
    status/operationState/syncResult/resources
    spec/sourceRef spec/path spec/prune spec/suspend spec/kubeConfig
    spec/targetNamespace spec/namePrefix spec/nameSuffix
    status/inventory status/lastAttemptedRevision status/lastAppliedOriginRevision
    spec/url spec/ref status/artifact/revision";

pub struct GitOpsWatches {
    mirrors: [Mirror<Trimmed>; 5],
    /// By name, which is how a role can grant just these.
    config_maps: Mutex<BTreeMap<String, Mirror<Trimmed>>>,
    watches: Watches,
    updates: watch::Sender<()>,
}

struct Trimmed {
    /// It stays the very same while only the status changes.
    definition: Arc<Value>,
    state: Arc<Value>,
}

impl GitOpsWatches {
    pub(super) fn start(watches: &Watches, changes: &broadcast::Sender<Changed>) -> Self {
        let updates = watch::Sender::new(());
        // Asking discovery first tells a tool that is absent from one that we may not read.
        let start = |(api_version, kind)| {
            let (changes, updates) = (changes.clone(), updates.clone());
            Mirror::keeping(watches.clone(), Kind::new(api_version, kind, ""), move |_| {
                updates.send_replace(());
                drop(changes.send(Changed::Delivery));
            })
        };
        Self {
            mirrors: KINDS.map(start),
            config_maps: Mutex::default(),
            watches: watches.clone(),
            updates,
        }
    }

    /// What is current of them. A verdict from a stale view would be worse than none.
    pub fn objects(&self) -> Option<GitOpsObjects> {
        let [applications, kustomizations, git_repositories, helm_releases, _] =
            self.mirrors.each_ref().map(|mirror| {
                let objects = if mirror.watch_state() == WatchState::Current {
                    mirror.all()
                } else {
                    Vec::new()
                };
                objects.into_iter().map(|(_, it)| it.state.clone()).collect()
            });
        let watch_states = Vec::from_iter(self.mirrors.iter().take(3).map(Mirror::watch_state));
        let is_whole = watch_states.iter().all(|it| it.stale_reason().is_none());
        let objects = GitOpsObjects {
            applications,
            kustomizations,
            git_repositories,
            helm_releases,
            is_whole,
        };
        watch_states.contains(&WatchState::Current).then_some(objects)
    }

    /// Their definitions as last seen, with the ConfigMaps of these names, which are watched from
    /// now on. Also says whether each first list has been answered, well or badly.
    pub fn shown(&self, config_maps: &BTreeSet<String>) -> (LiveObjects, bool) {
        let mut watched = self.config_maps.lock();
        for name in config_maps {
            watched.entry(name.clone()).or_insert_with(|| {
                let kind =
                    Kind { only: Some(name.clone()), ..Kind::new("v1", "ConfigMap", "configmaps") };
                let updates = self.updates.clone();
                Mirror::keeping(self.watches.clone(), kind, move |_| updates.send_replace(()))
            });
        }
        let wanted = || watched.iter().filter(|(name, _)| config_maps.contains(*name));
        let mirrors = || self.mirrors.iter().chain(wanted().map(|(_, it)| it));
        let is_listed = mirrors().all(|it| it.watch_state() != WatchState::Loading);
        let config_maps = wanted()
            .filter(|(_, it)| it.watch_state().has_list())
            .map(|(name, _)| name.clone())
            .collect();
        let objects =
            mirrors().flat_map(Mirror::all).map(|(_, it)| it.definition.clone()).collect();
        (LiveObjects { objects, config_maps }, is_listed)
    }

    /// Ticks whenever [`Self::shown`] may have changed.
    pub fn changes(&self) -> impl Stream<Item = ()> + use<> {
        WatchStream::from_changes(self.updates.subscribe())
    }
}

impl Cached for Trimmed {
    fn keep(object: Value, before: Option<&Self>) -> Option<Self> {
        let definition = Arc::new(fields(&object, DEFINITION));
        let unchanged = before.map(|it| it.definition.clone()).filter(|it| *it == definition);
        Some(Self {
            definition: unchanged.unwrap_or(definition),
            state: Arc::new(fields(&object, USED)),
        })
    }
}

fn fields(object: &Value, paths: &str) -> Value {
    let mut kept = Value::Object(Map::new());
    for path in paths.split_whitespace() {
        if let Some(found) = object.pointer(&format!("/{path}")) {
            let keys = path.split('/').map(|key| key.replace("~1", "/"));
            *keys.fold(&mut kept, |place, key| &mut place[key]) = found.clone();
        }
    }
    kept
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
        let trimmed = Trimmed::keep(object, None).unwrap();
        assert_eq!(
            (&*trimmed.state, &*trimmed.definition),
            (&kept, &json!({"metadata": {"name": "claims"}}))
        );
    }
}
