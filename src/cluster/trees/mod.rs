//! Keeps the tree of each resource judged, so that a read costs one look-up.
//!
//! A change marks the trees that it concerns. Whoever comes first judges them again: a reader, or
//! the task that tells the rest of the service.

mod judging;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{Notify, broadcast};

use super::parts::{Parts, Topic};
use super::{Mirrors, Source};
use crate::health::{FlippingField, Flips, Standards, Tree};
use crate::model::{Changed, ObjectRef, Packed, ResourceId};

/// The sandbox writes a whole round at once, so only our own watches have to catch up.
const SANDBOX_SETTLING: SignedDuration = SignedDuration::from_millis(200);

/// How a resource was doing when it was last judged.
#[derive(Debug)]
pub struct Report {
    pub tree: Tree,
    /// The root as it was last seen.
    pub root: Arc<Packed>,
    /// Why a part may be out of date.
    pub stale: Option<String>,
    /// The root is in the tree of another resource too, which made it or has claimed it.
    pub is_part: bool,
    /// Since when it has been ready with these very objects.
    steady_since: Option<Timestamp>,
}

impl Report {
    /// The root, unless only parts are left.
    pub fn live(&self) -> Option<&Arc<Packed>> {
        self.tree.root().object().map(|_| &self.root)
    }

    /// Whether nobody who follows the resource would see a difference.
    fn says_the_same_as(&self, other: &Self) -> bool {
        let (one, two) = (&self.tree, &other.tree);
        let mismatches = |tree: &Tree| {
            tree.nodes
                .iter()
                .filter_map(|it| it.object())
                .map(|it| it.cloud.mismatches.len())
                .sum::<usize>()
        };
        (&one.status, &self.stale, self.is_part, one.is_loading(), mismatches(one))
            == (&two.status, &other.stale, other.is_part, two.is_loading(), mismatches(two))
            && one.has_shape_of(two)
            && one.nodes.iter().zip(&two.nodes).all(|(one, two)| one.status == two.status)
    }
}

pub struct Trees {
    plane: String,
    mirrors: Mirrors,
    changes: broadcast::Sender<Changed>,
    standards: Arc<Standards>,
    settling: SignedDuration,
    state: Mutex<State>,
    work: Arc<Notify>,
}

struct State {
    parts: Parts,
    entries: HashMap<Arc<ResourceId>, Entry>,
    marked: BTreeSet<Arc<ResourceId>>,
    timers: BTreeSet<(Timestamp, Arc<ResourceId>)>,
    /// Those of which only parts are left.
    remains: BTreeSet<Arc<ResourceId>>,
    /// The products whose first list has been answered.
    listed: HashSet<String>,
    /// The composite kinds that have a claim. Most of their objects are parts, and get no entry.
    claimed_kinds: HashSet<String>,
    has_catalog: bool,
    have_loaded: bool,
}

struct Entry {
    /// The newest version of the root, which the report may not have seen.
    root: Arc<Packed>,
    is_live: bool,
    report: Option<Arc<Report>>,
    recalled: Vec<ObjectRef>,
    flips: Flips,
}

impl Trees {
    pub(super) fn start(
        plane: &str,
        source: &Arc<dyn Source>,
        mirrors: &Mirrors,
        changes: &broadcast::Sender<Changed>,
        standards: Arc<Standards>,
    ) -> Arc<Self> {
        let settling = standards.patience.settling;
        let trees = Arc::new_cyclic(|trees| Self {
            plane: plane.to_owned(),
            mirrors: mirrors.clone(),
            changes: changes.clone(),
            settling: if source.is_simulated() { settling.min(SANDBOX_SETTLING) } else { settling },
            standards,
            state: Mutex::new(State {
                parts: Parts::new(source.clone(), trees.clone()),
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
        tokio::spawn(Self::keep_judged(Arc::downgrade(&trees), trees.work.clone()));
        trees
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
            // A root that is out of sight cannot be judged.
            mirror
                .watch_state()
                .has_list()
                .then(|| self.follow(&mut self.state.lock(), id, live))?;
            self.report(id)
        })
    }

    /// Has a resource's tree include these parts while they exist, for one who remembers them from
    /// before we started. `manifest` stands in for a root that we have never seen.
    pub fn recall(&self, id: &ResourceId, manifest: &Value, parts: &[ObjectRef]) {
        let (mut state, id) = (self.state.lock(), Arc::new(id.clone()));
        let entry = state
            .entries
            .entry(id.clone())
            .or_insert_with(|| Entry::of(Arc::new(Packed::of(manifest))));
        entry.recalled = parts.to_vec();
        self.mark(&mut state, [id]);
    }

    pub fn flipping(&self, id: &ResourceId) -> Vec<FlippingField> {
        self.state
            .lock()
            .entries
            .get(id)
            .map(|it| it.flips.flipping(Timestamp::now()))
            .unwrap_or_default()
    }

    /// The resources of a product whose root is gone, and whose parts are not.
    pub fn remains_of(&self, product: &str) -> Vec<ResourceId> {
        let state = self.state.lock();
        state.remains.iter().filter(|it| it.product == product).map(|it| (**it).clone()).collect()
    }

    /// Why there may be Warning events that no tree has.
    pub fn trouble_with_warnings(&self) -> Option<String> {
        self.state.lock().parts.trouble_with_warnings()
    }

    /// Whether the trees that were there at the start have been seen whole.
    pub(super) fn have_loaded(&self) -> bool {
        self.state.lock().have_loaded
    }

    pub(super) fn set_claimed_kinds(&self, ids: HashSet<String>) {
        self.state.lock().claimed_kinds = ids;
    }

    pub(super) fn catalog_changed(&self) {
        self.state.lock().has_catalog = true;
        self.all_changed();
    }

    pub(super) fn product_listed(&self, product: &str) {
        let mirror = self.mirrors.read().get(product).cloned();
        let mut state = self.state.lock();
        let known: Vec<_> =
            state.entries.keys().filter(|it| it.product == product).cloned().collect();
        let listed = mirror.iter().flat_map(|it| it.all()).map(|((namespace, name), _)| {
            Arc::new(ResourceId {
                control_plane: self.plane.clone(),
                product: product.to_owned(),
                namespace,
                name,
            })
        });
        self.mark(&mut state, known.into_iter().chain(listed));
        state.listed.insert(product.to_owned());
    }

    pub(super) fn root_changed(&self, id: &ResourceId) {
        self.take_root(&mut self.state.lock(), id);
    }

    pub(super) fn part_changed(&self, topic: &Topic) {
        let mut state = self.state.lock();
        let readers: Vec<_> = state.parts.readers(topic).cloned().collect();
        self.mark(&mut state, readers);
    }

    pub(super) fn all_changed(&self) {
        let mut state = self.state.lock();
        let all: Vec<_> = state.entries.keys().cloned().collect();
        self.mark(&mut state, all);
    }

    fn mark(&self, state: &mut State, ids: impl IntoIterator<Item = Arc<ResourceId>>) {
        state.marked.extend(ids);
        self.work.notify_one();
    }
}
