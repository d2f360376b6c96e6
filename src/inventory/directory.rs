//! The inventory, sorted so that a page or a total costs the same however many resources there are.
//!
//! Resources that every filter and grant treats alike form a cohort, which is tested once. Each
//! read first takes in what has changed, so it sees what a read of one resource would.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::TryRecvError;

use super::Resource;
use super::branch::Touched;
use super::sources::Inventory;
use crate::model::{Changed, Health, ResourceId, Scope};

pub struct Directory(Mutex<State>);

/// Cohorts sort as the ids of their members do, up to the name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cohort {
    pub scope: Scope,
    pub region: Option<String>,
    pub health: Health,
}

/// In the order of their ids, and without their trees.
#[derive(Default)]
pub struct Members(BTreeMap<ResourceId, Arc<Resource>>);

pub type Cohorts = BTreeMap<Cohort, Members>;

struct State {
    cohorts: Cohorts,
    by_id: HashMap<ResourceId, Arc<Resource>>,
    /// What was amiss with each branch when all were last filed. None until they first are.
    troubles: Option<Vec<Option<String>>>,
    planes: Vec<Receiver<Changed>>,
    branches: Vec<Receiver<Touched>>,
}

impl Directory {
    pub fn new(inventory: &Inventory) -> Self {
        Self(Mutex::new(State {
            cohorts: Cohorts::new(),
            by_id: HashMap::new(),
            troubles: None,
            planes: inventory.planes.values().map(|it| it.changes()).collect(),
            branches: inventory.branches.values().map(|it| it.changes()).collect(),
        }))
    }

    pub fn read<T>(&self, inventory: &Inventory, look: impl FnOnce(&Cohorts) -> T) -> T {
        let mut state = self.0.lock();
        state.catch_up(inventory);
        look(&state.cohorts)
    }
}

impl State {
    fn catch_up(&mut self, inventory: &Inventory) {
        let troubles = Some(inventory.branches.values().map(|it| it.trouble()).collect());
        let ids = match self.news(inventory).filter(|_| troubles == self.troubles) {
            Some(ids) => ids,
            None => {
                (self.cohorts, self.by_id, self.troubles) =
                    (Cohorts::new(), HashMap::new(), troubles);
                inventory.planes.values().flat_map(|it| inventory.names(it)).collect()
            }
        };
        for id in ids {
            self.remove(&id);
            if let Some(resource) = inventory.root(&id) {
                self.add(Resource { report: None, ..resource });
            }
        }
    }

    /// The resources that may have changed, or none if all may have.
    fn news(&mut self, inventory: &Inventory) -> Option<BTreeSet<ResourceId>> {
        let (mut ids, mut everything) = (BTreeSet::new(), false);
        for changed in self.planes.iter_mut().flat_map(drain) {
            match changed {
                Some(Changed::Resource(id)) => _ = ids.insert(id),
                Some(Changed::Namespace(name)) => {
                    let there = self
                        .cohorts
                        .iter()
                        .filter(|(it, _)| it.scope.namespace.as_ref() == Some(&name));
                    ids.extend(there.flat_map(|(_, it)| it.after(None)).map(|it| it.id.clone()));
                }
                Some(Changed::Delivery) => {}
                Some(Changed::Everything) | None => everything = true,
            }
        }
        for (receiver, target) in self.branches.iter_mut().zip(inventory.branches.keys()) {
            for touched in drain(receiver).map(Option::unwrap_or_default) {
                everything |= touched.is_empty();
                ids.extend(touched.iter().filter_map(|it| inventory.locate(target, it)));
            }
        }
        (!everything).then_some(ids)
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

/// The messages that are there now, with `None` where some were missed.
fn drain<T: Clone>(receiver: &mut Receiver<T>) -> impl Iterator<Item = Option<T>> {
    std::iter::from_fn(|| match receiver.try_recv() {
        Err(TryRecvError::Empty | TryRecvError::Closed) => None,
        message => Some(message.ok()),
    })
}

impl Cohort {
    fn of(resource: &Resource) -> Self {
        Self {
            scope: resource.scope(),
            region: resource.region.clone(),
            health: resource.status.health,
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
