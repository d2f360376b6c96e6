//! What is kept of each tree, and which trees are due to be judged again.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{Notify, broadcast};

use super::parts::Parts;
use super::report::Report;
use super::sharing::Identities;
use crate::cluster::mirror::Mirrors;
use crate::health::{Flips, HealthSettings, Timeouts};
use crate::model::{
    Baseline, Changed, ControlPlaneId, ObjectRef, Packed, ProductId, ResourceId, items,
};

pub struct Trees {
    pub(super) plane: ControlPlaneId,
    pub(super) mirrors: Mirrors,
    pub(super) changes: broadcast::Sender<Changed>,
    pub(super) health_settings: Arc<HealthSettings>,
    /// Those of the settings, or shorter ones on the sandbox.
    pub(super) timeouts: Timeouts,
    pub(super) is_simulated: bool,
    pub(super) state: Mutex<State>,
    pub(super) work: Arc<Notify>,
}

pub(super) struct State {
    pub(super) parts: Parts,
    pub(super) identities: Identities,
    pub(super) entries: HashMap<Arc<ResourceId>, Entry>,
    pub(super) marked: BTreeSet<Arc<ResourceId>>,
    pub(super) timers: BTreeSet<(Timestamp, Arc<ResourceId>)>,
    /// Those of which only parts are left.
    pub(super) remains: BTreeSet<Arc<ResourceId>>,
    /// The products whose first list has been answered.
    pub(super) listed: HashSet<ProductId>,
    /// The composite kinds that have a claim. Most of their objects are parts, and get no entry.
    pub(super) claimed_kinds: HashSet<ProductId>,
    pub(super) has_catalog: bool,
    pub(super) have_loaded: bool,
}

pub(super) struct Entry {
    /// The newest version of the root, which the report may not have seen.
    pub(super) root: Arc<Packed>,
    pub(super) is_live: bool,
    pub(super) report: Option<Arc<Report>>,
    pub(super) recalled: Vec<ObjectRef>,
    pub(super) update: Option<Box<Update>>,
    pub(super) flips: Flips,
}

/// An update that has reached the cluster, as its request remembers it. Only who has seen a spec
/// change can tell a field that lags from one that the cloud always writes its own way.
pub struct Update {
    pub baselines: BTreeMap<String, Baseline>,
    pub since: Timestamp,
}

impl Entry {
    pub(super) fn of(root: Arc<Packed>) -> Self {
        Self {
            root,
            is_live: false,
            report: None,
            recalled: Vec::new(),
            update: None,
            flips: Flips::default(),
        }
    }
}

impl State {
    pub(super) fn is_part(&self, id: &ResourceId, root: &Value) -> bool {
        items(&root["metadata"]["ownerReferences"]).any(|owner| owner["controller"] == true)
            || self.claimed_kinds.contains(&id.product) && root["spec"]["claimRef"].is_object()
    }
}

impl Trees {
    pub(super) fn mark(&self, state: &mut State, ids: impl IntoIterator<Item = Arc<ResourceId>>) {
        state.marked.extend(ids);
        self.work.notify_one();
    }
}
