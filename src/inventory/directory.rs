//! The inventory, sorted so that a page or a total costs the same however many resources there are.
//!
//! Resources that every filter and grant treats alike form a cohort, which is tested once. Each
//! read first takes in what has changed, so it sees what a read of one resource would.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::take;
use std::ops::Bound;
use std::sync::Arc;

use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use tokio::sync::RwLock;
use tokio::task::{block_in_place, unconstrained};

use super::Resource;
use super::sources::Inventory;
use crate::health::DriftState;
use crate::model::{Changed, Health, ResourceId, Scope};
use crate::tasks;

pub struct Directory {
    inventory: Arc<Inventory>,
    /// Held only for a moment. Readers that find it empty do not wait for each other.
    backlog: Mutex<Backlog>,
    state: RwLock<State>,
}

/// Cohorts sort as the ids of their members do, up to the name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cohort {
    pub scope: Scope,
    pub region: Option<String>,
    pub health: Health,
    pub drift: Option<DriftState>,
}

/// In the order of their ids, and without their trees.
#[derive(Default)]
pub struct Members(BTreeMap<ResourceId, Arc<Resource>>);

pub type Cohorts = BTreeMap<Cohort, Members>;

#[derive(Default)]
struct State {
    cohorts: Cohorts,
    by_id: HashMap<ResourceId, Arc<Resource>>,
}

/// What has changed and is not filed yet.
struct Backlog {
    feeds: Vec<BoxStream<'static, Changed>>,
    changes: Vec<Changed>,
    /// What was amiss with each branch when it was last looked at.
    stale_reasons: Vec<Option<String>>,
}

impl Directory {
    pub fn new(inventory: Arc<Inventory>) -> Self {
        let (feeds, changes) = (inventory.feeds(), vec![Changed::Everything]);
        let backlog = Mutex::new(Backlog { feeds, changes, stale_reasons: Vec::new() });
        Self { inventory, backlog, state: RwLock::default() }
    }

    pub async fn read<T>(&self, look: impl FnOnce(&Cohorts) -> T) -> T {
        if self.is_behind() {
            self.catch_up(&mut *self.state.write().await);
        }
        look(&self.state.read().await.cohorts)
    }

    pub fn blocking_read<T>(&self, look: impl FnOnce(&Cohorts) -> T) -> T {
        if self.is_behind() {
            self.catch_up(&mut self.state.blocking_write());
        }
        look(&self.state.blocking_read().cohorts)
    }

    fn is_behind(&self) -> bool {
        let stale_reasons = self.inventory.branches.values().map(|it| it.stale_reason()).collect();
        let backlog = &mut *self.backlog.lock();
        backlog.changes.extend(backlog.feeds.iter_mut().flat_map(drain));
        if backlog.stale_reasons != stale_reasons {
            backlog.stale_reasons = stale_reasons;
            backlog.changes.push(Changed::Everything);
        }
        !backlog.changes.is_empty()
    }

    /// The backlog is emptied under the write lock, so a reader that finds it empty waits for this.
    fn catch_up(&self, state: &mut State) {
        let (inventory, changes) = (&self.inventory, take(&mut self.backlog.lock().changes));
        let ids = state.affected_by(changes).unwrap_or_else(|| {
            *state = State::default();
            let planes = inventory.planes.values();
            block_in_place(|| planes.flat_map(|plane| inventory.names(plane)).collect())
        });
        let mut flipping = Vec::new();
        tasks::scanning(ids.len(), || {
            for id in ids {
                state.remove(&id);
                if let Some(resource) = inventory.root(&id) {
                    flipping.extend(resource.is_flipping.then_some(Changed::Resource(id)));
                    state.add(Resource { report: None, ..resource });
                }
            }
        });
        // A flipping field comes to rest with no change that would tell of it.
        self.backlog.lock().changes.extend(flipping);
    }
}

impl State {
    /// The resources that may have changed, or none if all may have.
    fn affected_by(&self, changes: Vec<Changed>) -> Option<BTreeSet<ResourceId>> {
        let mut ids = BTreeSet::new();
        for changed in changes {
            match changed {
                Changed::Resource(id) => _ = ids.insert(id),
                Changed::Namespace(name) => {
                    let there = self
                        .cohorts
                        .iter()
                        .filter(|(it, _)| it.scope.namespace.as_ref() == Some(&name));
                    ids.extend(there.flat_map(|(_, it)| it.after(None)).map(|it| it.id.clone()));
                }
                Changed::Delivery | Changed::Commit => {}
                Changed::Everything => return None,
            }
        }
        Some(ids)
    }

    fn add(&mut self, resource: Resource) {
        let resource = Arc::new(resource);
        self.by_id.insert(resource.id.clone(), resource.clone());
        self.cohorts
            .entry(Cohort::of(&resource))
            .or_default()
            .0
            .insert(resource.id.clone(), resource);
    }

    fn remove(&mut self, id: &ResourceId) -> Option<()> {
        let cohort = Cohort::of(&*self.by_id.remove(id)?);
        let members = self.cohorts.get_mut(&cohort)?;
        members.0.remove(id);
        if members.0.is_empty() {
            self.cohorts.remove(&cohort);
        }
        Some(())
    }
}

/// The changes that are there now.
fn drain(feed: &mut BoxStream<'static, Changed>) -> impl Iterator<Item = Changed> {
    // Tokio would otherwise hold some back from a task that has used up its budget.
    std::iter::from_fn(|| unconstrained(feed.next()).now_or_never().flatten())
}

impl Cohort {
    fn of(resource: &Resource) -> Self {
        Self {
            scope: resource.scope(),
            region: resource.region.clone(),
            health: resource.status.health,
            drift: resource.drift,
        }
    }
}

impl Members {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn after<'a>(
        &'a self,
        id: Option<&ResourceId>,
    ) -> impl Iterator<Item = &'a Arc<Resource>> + use<'a> {
        let from = id.map_or(Bound::Unbounded, Bound::Excluded);
        self.0.range((from, Bound::Unbounded)).map(|(_, it)| it)
    }
}
