//! Starting the trees, reading them, and telling them what has changed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Weak};

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::broadcast;

use super::parts::{Parts, Topic};
use super::report::Report;
use super::sharing::Identities;
use super::state::{Entry, State, Trees, Update};
use crate::cluster::mirror::Mirrors;
use crate::cluster::source::Watches;
use crate::health::{FlippingField, HealthSettings, Node};
use crate::model::{Changed, ControlPlaneId, ObjectRef, Packed, ProductId, ResourceId};

/// The sandbox writes a whole round at once, so only our own watches have to catch up.
const SANDBOX_SETTLING: SignedDuration = SignedDuration::from_millis(200);
/// It tries again four times a second, and its conditions give their time in whole seconds.
const SANDBOX_PASSING: SignedDuration = SignedDuration::from_secs(2);

impl Trees {
    pub(in crate::cluster) fn start(
        plane: &ControlPlaneId,
        watches: &Watches,
        mirrors: &Mirrors,
        changes: &broadcast::Sender<Changed>,
        health_settings: Arc<HealthSettings>,
    ) -> Arc<Self> {
        let (mut timeouts, is_simulated) =
            (health_settings.timeouts, watches.source.is_simulated());
        if is_simulated {
            timeouts.settling = timeouts.settling.min(SANDBOX_SETTLING);
            timeouts.passing = timeouts.passing.min(SANDBOX_PASSING);
        }
        let trees = Arc::new_cyclic(|trees| Self {
            plane: plane.clone(),
            mirrors: mirrors.clone(),
            changes: changes.clone(),
            timeouts,
            is_simulated,
            health_settings,
            state: Mutex::new(State {
                parts: Self::watch_parts(watches, trees.clone()),
                identities: Identities::default(),
                entries: HashMap::new(),
                marked: BTreeSet::new(),
                timers: BTreeSet::new(),
                remains: BTreeSet::new(),
                listed: HashSet::new(),
                claimed_kinds: HashSet::new(),
                has_catalog: false,
                have_loaded: false,
            }),
            work: Arc::default(),
        });
        let judging = Self::keep_judged(Arc::downgrade(&trees), trees.work.clone());
        watches.tasks.spawn_once(format!("judge the resources of {plane}"), judging);
        trees
    }

    fn watch_parts(watches: &Watches, trees: Weak<Self>) -> Parts {
        let on_change = move |topic: Option<Topic>| match (trees.upgrade(), topic) {
            (Some(trees), Some(topic)) => trees.part_changed(&topic),
            (Some(trees), None) => trees.all_changed(),
            (None, _) => {}
        };
        Parts::new(watches.clone(), Arc::new(on_change))
    }

    /// None when nothing of the resource is on the cluster.
    pub fn report(&self, id: &ResourceId) -> Option<Arc<Report>> {
        let mut state = self.state.lock();
        self.take_root(&mut state, id);
        if let Some(id) = state.marked.take(id) {
            self.judge(&mut state, &id);
        }
        state.entries.get(id)?.report.clone()
    }

    /// As [`Self::report`], for one who can tell whether Git has the resource. A composite that it
    /// has needs a tree of its own even after a claim has been bound to it.
    pub fn report_of_resource(
        &self,
        id: &ResourceId,
        is_written: impl FnOnce() -> bool,
    ) -> Option<Arc<Report>> {
        self.report(id).or_else(|| {
            let mirror = self.mirrors.read().get(&id.product).cloned()?;
            let live = mirror.get(id.namespace.as_deref(), &id.name).filter(|_| is_written())?;
            // Without a list of its kind, a root cannot be judged.
            mirror
                .watch_state()
                .has_list()
                .then(|| self.follow(&mut self.state.lock(), id, live))?;
            self.report(id)
        })
    }

    /// Has a resource's tree include these parts while they exist, for one who remembers them from
    /// before we started. `manifest` stands in for a root that we have never seen.
    pub fn recall(
        &self,
        id: &ResourceId,
        manifest: &Value,
        parts: &[ObjectRef],
        update: Option<Update>,
    ) {
        let (mut state, id) = (self.state.lock(), Arc::new(id.clone()));
        let entry = state
            .entries
            .entry(id.clone())
            .or_insert_with(|| Entry::of(Arc::new(Packed::of(manifest))));
        entry.recalled = parts.to_vec();
        entry.update = update.map(Box::new).or(entry.update.take());
        self.mark(&mut state, [id]);
    }

    pub fn flipping(&self, id: &ResourceId, since: Option<Timestamp>) -> Vec<FlippingField> {
        self.state
            .lock()
            .entries
            .get(id)
            .map(|it| it.flips.flipping(since, Timestamp::now()))
            .unwrap_or_default()
    }

    /// A resource that manages the cloud resource which this part stands for.
    pub fn manager_of(&self, part: &Node) -> Option<ResourceId> {
        let state = self.state.lock();
        part.possible_identities().find_map(|it| state.identities.managers(it).next().cloned())
    }

    /// The resources of a product whose root is gone, and whose parts are not.
    pub fn remains_of(&self, product: &ProductId) -> Vec<ResourceId> {
        let state = self.state.lock();
        state.remains.iter().filter(|it| it.product == *product).map(|it| (**it).clone()).collect()
    }

    /// Why there may be Warning events that no tree has.
    pub fn warnings_stale_reason(&self) -> Option<String> {
        self.state.lock().parts.warnings_stale_reason()
    }

    /// Whether the trees that were there at the start have been seen whole.
    pub(in crate::cluster) fn have_loaded(&self) -> bool {
        self.state.lock().have_loaded
    }

    pub(in crate::cluster) fn set_claimed_kinds(&self, ids: HashSet<ProductId>) {
        self.state.lock().claimed_kinds = ids;
    }

    pub(in crate::cluster) fn catalog_changed(&self) {
        self.state.lock().has_catalog = true;
        self.all_changed();
    }

    pub(in crate::cluster) fn product_listed(&self, product: &ProductId) {
        let mirror = self.mirrors.read().get(product).cloned();
        let mut state = self.state.lock();
        let known: Vec<_> =
            state.entries.keys().filter(|it| it.product == *product).cloned().collect();
        let listed = mirror.iter().flat_map(|it| it.all()).map(|((namespace, name), _)| {
            Arc::new(ResourceId {
                control_plane: self.plane.clone(),
                product: product.clone(),
                namespace,
                name,
            })
        });
        self.mark(&mut state, known.into_iter().chain(listed));
        state.listed.insert(product.clone());
    }

    pub(in crate::cluster) fn root_changed(&self, id: &ResourceId) {
        self.take_root(&mut self.state.lock(), id);
    }

    fn part_changed(&self, topic: &Topic) {
        let mut state = self.state.lock();
        let readers: Vec<_> = state.parts.readers(topic).cloned().collect();
        self.mark(&mut state, readers);
    }

    fn all_changed(&self) {
        let mut state = self.state.lock();
        let all: Vec<_> = state.entries.keys().cloned().collect();
        self.mark(&mut state, all);
    }
}
