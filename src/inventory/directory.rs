//! The inventory, sorted so that a page or a total costs the same however many resources there are.
//!
//! Resources that every filter and grant treats alike form a cohort, which is tested once. Each
//! read first takes in what has changed, so it sees what a read of one resource would.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::sync::Arc;

use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use tokio::sync::Mutex;
use tokio::task::unconstrained;

use super::Resource;
use super::sources::Inventory;
use crate::health::DriftState;
use crate::model::{Changed, Health, ResourceId, Scope};
use crate::tasks;

pub struct Directory {
    inventory: Arc<Inventory>,
    state: Mutex<State>,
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

struct State {
    cohorts: Cohorts,
    by_id: HashMap<ResourceId, Arc<Resource>>,
    /// Those with a flipping field. They come to rest with no change that would tell of it.
    flipping: BTreeSet<ResourceId>,
    /// What was amiss with each branch when all were last filed. None until they first are.
    stale_reasons: Option<Vec<Option<String>>>,
    feeds: Vec<BoxStream<'static, Changed>>,
}

impl Directory {
    pub fn new(inventory: Arc<Inventory>) -> Self {
        let (cohorts, by_id, feeds) = (Cohorts::new(), HashMap::new(), inventory.feeds());
        let state = State { cohorts, by_id, flipping: BTreeSet::new(), stale_reasons: None, feeds };
        Self { inventory, state: Mutex::new(state) }
    }

    pub async fn read<T>(&self, look: impl FnOnce(&Cohorts) -> T) -> T {
        let mut state = self.state.lock().await;
        state.catch_up(&self.inventory);
        look(&state.cohorts)
    }

    pub fn blocking_read<T>(&self, look: impl FnOnce(&Cohorts) -> T) -> T {
        let mut state = self.state.blocking_lock();
        state.catch_up(&self.inventory);
        look(&state.cohorts)
    }
}

impl State {
    fn catch_up(&mut self, inventory: &Inventory) {
        let stale_reasons = Some(inventory.branches.values().map(|it| it.stale_reason()).collect());
        let ids = match self.changed().filter(|_| stale_reasons == self.stale_reasons) {
            Some(ids) => ids,
            None => {
                (self.cohorts, self.by_id, self.stale_reasons) =
                    (Cohorts::new(), HashMap::new(), stale_reasons);
                let planes = inventory.planes.values();
                tokio::task::block_in_place(|| {
                    planes.flat_map(|plane| inventory.names(plane)).collect()
                })
            }
        };
        tasks::scanning(ids.len(), || {
            for id in ids {
                self.remove(&id);
                if let Some(resource) = inventory.root(&id) {
                    self.add(Resource { report: None, ..resource });
                }
            }
        });
    }

    /// The resources that may have changed, or none if all may have.
    fn changed(&mut self) -> Option<BTreeSet<ResourceId>> {
        let (mut ids, mut everything) = (std::mem::take(&mut self.flipping), false);
        for changed in self.feeds.iter_mut().flat_map(drain) {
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
                Changed::Everything => everything = true,
            }
        }
        (!everything).then_some(ids)
    }

    fn add(&mut self, resource: Resource) {
        let resource = Arc::new(resource);
        self.flipping.extend(resource.is_flipping.then(|| resource.id.clone()));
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
