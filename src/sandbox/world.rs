//! All that the sandbox holds, and what a commit and a round of work do to it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::desired::{DesiredObject, Revision};
use super::failure::{Failure, SyncFault};
use super::flux::{self, Flux, Item};
use super::objects::Objects;
use super::resource::{CLOUD, Resource};
use super::tree::Tree;
use crate::model::{ObjectRef, ResourceId, Target};

pub struct World {
    pub objects: Objects,
    resources: BTreeMap<ResourceId, Resource>,
    /// Manifests that Flux does not apply.
    held: BTreeMap<ResourceId, (ObjectRef, DesiredObject, SyncFault)>,
    /// Resources that have left Git, and that Flux did not prune.
    orphans: BTreeSet<ResourceId>,
    /// Resources that the next round may change.
    busy: BTreeSet<ResourceId>,
    flux: Flux,
    /// What Flux has applied and will report in the next round.
    unreported: Option<BTreeMap<Target, Revision>>,
}

impl World {
    pub fn new() -> Self {
        Self {
            objects: Objects::new(),
            resources: BTreeMap::new(),
            held: BTreeMap::new(),
            orphans: BTreeSet::new(),
            busy: BTreeSet::new(),
            flux: Flux::default(),
            unreported: None,
        }
    }

    /// Applies these manifests and prunes all others. At the start everything is taken to have
    /// been there for long, since a real cluster would not have started over when we did.
    pub fn sync(
        &mut self,
        revisions: BTreeMap<Target, Revision>,
        manifests: BTreeMap<ResourceId, DesiredObject>,
        is_start: bool,
    ) {
        let mut touched = self.prune(&manifests);
        let mut added = Vec::new();
        self.held.clear();
        for (id, wanted) in manifests {
            let sync_fault = sync_fault_of(&wanted);
            let root = || Tree::of(&id, wanted.product.shape, &wanted.object).root;
            if let Some(sync_fault) = sync_fault.filter(|it| *it != SyncFault::PruneOff) {
                self.held.insert(id.clone(), (root(), wanted, sync_fault));
                continue;
            }
            let applied_by = || flux::name(&wanted.target, sync_fault.map(|_| root()).as_ref());
            match self.resources.get_mut(&id).filter(|it| !it.is_deleted()) {
                Some(it) if it.wanted == wanted => continue,
                Some(it) => {
                    let applied_by = applied_by();
                    it.change(&id, wanted, applied_by);
                }
                None => {
                    let applied_by = applied_by();
                    added.push((id.clone(), wanted.object.clone()));
                    let mut resource = Resource::new(&id, wanted, applied_by);
                    resource.round = if is_start { CLOUD } else { 0 };
                    if let Some(remains) = self.resources.insert(id.clone(), resource) {
                        remains.clear(&mut self.objects);
                    }
                }
            }
            touched.insert(id);
        }
        touched.extend(self.introduce(&added));
        touched.into_iter().for_each(|id| self.act(id));
        self.unreported = Some(revisions);
        if is_start {
            self.report();
        }
    }

    /// One round of every controller. Says whether there is more to do.
    pub fn advance(&mut self) -> bool {
        self.report();
        for id in std::mem::take(&mut self.busy) {
            if let Some(resource) = self.resources.get_mut(&id) {
                resource.round += 1;
                self.act(id);
            }
        }
        !self.busy.is_empty()
    }

    fn prune(&mut self, manifests: &BTreeMap<ResourceId, DesiredObject>) -> BTreeSet<ResourceId> {
        let mut pruned = BTreeSet::new();
        self.orphans.clear();
        let left = self.resources.iter_mut().filter(|(id, _)| !manifests.contains_key(id));
        for (id, resource) in left.filter(|(_, it)| !it.is_deleted()) {
            if sync_fault_of(&resource.wanted) == Some(SyncFault::PruneOff) {
                self.orphans.insert(id.clone());
            } else {
                resource.delete();
                pruned.insert(id.clone());
            }
        }
        pruned
    }

    /// Shows new manifests to the failures that a companion would end. Returns those that ended.
    fn introduce(&mut self, added: &[(ResourceId, Arc<Value>)]) -> Vec<ResourceId> {
        let mut cured = Vec::new();
        for (id, resource) in &mut self.resources {
            let Some(failure) = resource.failure.as_mut().filter(|it| it.awaits_companion()) else {
                continue;
            };
            let beside = added.iter().filter(|(it, _)| it != id && it.namespace == id.namespace);
            beside.for_each(|(_, object)| failure.meet(&id.name, object));
            cured.extend((!failure.awaits_companion()).then(|| id.clone()));
        }
        cured
    }

    fn act(&mut self, id: ResourceId) {
        let Some(resource) = self.resources.get_mut(&id) else { return };
        if resource.act(&mut self.objects) {
            self.busy.insert(id);
        } else if resource.is_gone(&self.objects)
            && let Some(gone) = self.resources.remove(&id)
        {
            gone.clear(&mut self.objects);
        }
    }

    fn report(&mut self) {
        let Some(revisions) = self.unreported.take() else { return };
        let is_live = |id| self.resources.get(id).is_some_and(|it| !it.is_deleted());
        let held = self.held.iter().map(|(id, (at, wanted, sync_fault))| {
            (at, wanted, Some(*sync_fault), is_live(id) && *sync_fault != SyncFault::NotCovered)
        });
        let live =
            self.resources.iter().filter(|(id, _)| is_live(id) && !self.held.contains_key(id));
        let live = live.map(|(id, it)| {
            (
                &it.tree.root,
                &it.wanted,
                it.failure.as_ref().and_then(Failure::sync_fault),
                !self.orphans.contains(id),
            )
        });
        let items = held.chain(live).map(|(at, wanted, sync_fault, is_applied)| Item {
            at,
            target: &wanted.target,
            path: &wanted.path,
            sync_fault,
            is_applied,
        });
        self.flux.report(&mut self.objects, &revisions, &items.collect::<Vec<_>>());
    }
}

fn sync_fault_of(wanted: &DesiredObject) -> Option<SyncFault> {
    Failure::of(&wanted.object, None)?.sync_fault()
}
