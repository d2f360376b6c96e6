//! One control plane: starts its watches, and answers from what they have seen.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use serde_json::Value;
use tokio::sync::broadcast;

use super::gitops::GitOpsWatches;
use super::mirror::{Mirror, Mirrors, WatchState};
use super::source::{Kind, Source, Watches};
use super::trees::Trees;
use super::usages::Usages;
use crate::catalog::{Catalog, Product};
use crate::health::HealthSettings;
use crate::model::{Changed, ControlPlaneId, Packed, ProductId, ResourceId};
use crate::tasks::Tasks;

#[derive(Debug, PartialEq, Eq)]
pub enum NamespaceState {
    Usable,
    Missing,
    Terminating,
    Unknown(String),
}

pub struct ControlPlane {
    pub name: ControlPlaneId,
    pub gitops: GitOpsWatches,
    pub usages: Usages,
    pub trees: Arc<Trees>,
    pub(super) watches: Watches,
    /// The catalog, or why there is none yet.
    pub(super) catalog: RwLock<Result<Arc<Catalog>, String>>,
    /// How the kinds that have been read directly are served, by API version and kind.
    pub(super) served: Mutex<HashMap<(String, String), Kind>>,
    mirrors: Mirrors,
    /// None on the sandbox, where every namespace exists.
    namespaces: Option<Mirror>,
    changes: broadcast::Sender<Changed>,
}

impl ControlPlane {
    pub fn start(
        name: ControlPlaneId,
        source: Arc<dyn Source>,
        health_settings: Arc<HealthSettings>,
        tasks: &Tasks,
    ) -> Arc<Self> {
        let watches = Watches { source, tasks: tasks.clone() };
        let changes = broadcast::channel(4096).0;
        let namespaces = (!watches.source.is_simulated()).then(|| {
            // Its first list may be the last thing that this control plane was waiting for.
            let changes = changes.clone();
            let changed = move |key: Option<_>| {
                let _ = changes
                    .send(key.map_or(Changed::Everything, |(_, name)| Changed::Namespace(name)));
            };
            Mirror::start(watches.clone(), Kind::new("v1", "Namespace", "namespaces"), changed)
        });
        let mirrors = Mirrors::default();
        Arc::new(Self {
            trees: Trees::start(&name, &watches, &mirrors, &changes, health_settings),
            name,
            gitops: GitOpsWatches::start(&watches, &changes),
            usages: Usages::start(&watches),
            watches,
            catalog: RwLock::new(Err("it is still being read".to_owned())),
            served: Mutex::default(),
            mirrors,
            namespaces,
            changes,
        })
    }

    pub fn is_simulated(&self) -> bool {
        self.watches.source.is_simulated()
    }

    pub fn changes(&self) -> broadcast::Receiver<Changed> {
        self.changes.subscribe()
    }

    pub fn catalog(&self) -> Result<Arc<Catalog>, String> {
        self.catalog.read().clone()
    }

    /// Takes a new catalog, and from now on watches exactly its kinds.
    pub fn set_catalog(&self, catalog: Catalog) {
        for broken in catalog.broken() {
            tracing::warn!(
                control_plane = self.name.as_str(),
                "{}: {}",
                broken.origin,
                broken.message
            );
        }
        // Before their first lists arrive.
        let claimed = catalog.kinds().filter(|it| it.claim.is_some());
        self.trees.set_claimed_kinds(claimed.map(|it| it.id.clone()).collect());
        let mut mirrors = self.mirrors.write();
        let kept_or_new = catalog.kinds().map(|product| {
            let running = mirrors.get(&product.id).filter(|it| it.kind == Kind::of(product));
            (product.id.clone(), running.cloned().unwrap_or_else(|| self.start_mirror(product)))
        });
        *mirrors = kept_or_new.collect();
        *self.catalog.write() = Ok(Arc::new(catalog));
        drop(mirrors);
        self.trees.catalog_changed();
        let _ = self.changes.send(Changed::Everything);
    }

    fn start_mirror(&self, product: &Product) -> Arc<Mirror<Packed>> {
        let (control_plane, id) = (self.name.clone(), product.id.clone());
        let (changes, trees) = (self.changes.clone(), Arc::downgrade(&self.trees));
        Arc::new(Mirror::keeping(self.watches.clone(), Kind::of(product), move |key| {
            let changed = key.map_or(Changed::Everything, |(namespace, name)| {
                let (control_plane, product) = (control_plane.clone(), id.clone());
                Changed::Resource(ResourceId { control_plane, product, namespace, name })
            });
            match (trees.upgrade(), &changed) {
                (Some(trees), Changed::Resource(root)) => trees.root_changed(root),
                (Some(trees), _) => trees.product_listed(&id),
                (None, _) => {}
            }
            let _ = changes.send(changed);
        }))
    }

    pub fn mirror(&self, product: &ProductId) -> Option<Arc<Mirror<Packed>>> {
        self.mirrors.read().get(product).cloned()
    }

    /// Whether the catalog and the first list of each kind have been answered, well or badly.
    pub fn is_loaded(&self) -> bool {
        let has_begun = self.catalog.read().is_ok() && self.trees.have_loaded();
        let mirrors = self.mirrors.read();
        let products = mirrors.values().map(|it| it.watch_state());
        let mut watch_states = products.chain(self.namespaces.as_ref().map(Mirror::watch_state));
        has_begun && watch_states.all(|it| it != WatchState::Loading)
    }

    /// Whether a first list has only failed so far, and is being tried again.
    pub fn awaits_lists(&self) -> bool {
        self.mirrors.read().values().any(|it| it.awaits_list())
            || self.namespaces.as_ref().is_some_and(Mirror::awaits_list)
    }

    pub fn namespace(&self, name: &str) -> Option<Arc<Value>> {
        self.namespaces.as_ref()?.get(None, name)
    }

    pub fn namespace_names(&self) -> impl Iterator<Item = String> {
        self.namespaces.iter().flat_map(Mirror::all).map(|((_, name), _)| name)
    }

    pub fn namespace_state(&self, name: &str) -> NamespaceState {
        let Some(namespaces) = &self.namespaces else {
            return NamespaceState::Usable;
        };
        match (namespaces.get(None, name), namespaces.watch_state().stale_reason()) {
            (Some(it), _) if it["status"]["phase"] == "Terminating" => NamespaceState::Terminating,
            (Some(_), _) => NamespaceState::Usable,
            (None, None) => NamespaceState::Missing,
            (None, Some(reason)) => NamespaceState::Unknown(reason),
        }
    }
}
