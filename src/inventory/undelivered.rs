//! Asking Argo CD and Flux about each resource in which the cluster differs from Git, whether or
//! not a request has changed it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::StreamExt;
use jiff::SignedDuration;
use serde_json::Value;

use super::directory::{Cohorts, Directory};
use super::resource::Resource;
use super::snapshot::Snapshot;
use super::sources::Inventory;
use super::sync::Ancestry;
use super::sync_faults::SyncFault;
use crate::delivery::path;
use crate::health::{DriftState, GitOpsObjects, Leftovers, MergedChange};
use crate::model::{ControlPlaneId, Diagnosis, ResourceId, Target};
use crate::tasks;

const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// Some faults arise with nothing but time.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// After a round, it rests for this many times as long as that took.
const REST: u32 = 9;
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);

struct Follower {
    inventory: Arc<Inventory>,
    lagging: HashMap<ResourceId, Lag>,
    /// The branches as they were before the last round, which still have what has left them since.
    before: BTreeMap<Target, Arc<Snapshot>>,
}

/// One resource that the cluster does not have as Git wants it.
struct Lag {
    /// None if Git does not have it.
    wanted: Option<Arc<Value>>,
    since: Instant,
    /// None for a resource that is on the cluster only, until it is known to have left Git.
    place: Option<Place>,
    /// The Kustomization that has applied it.
    applier: Option<[String; 2]>,
    /// What the last round found. A fault counts once it has been found twice.
    found: Option<Diagnosis>,
}

struct Place {
    target: Target,
    path: String,
    delivery: Option<String>,
    /// One at which the branch wanted this.
    commit: String,
}

/// Keeps the inventory's sync faults current, for ever.
pub async fn follow_undelivered(inventory: Arc<Inventory>, directory: Arc<Directory>) {
    let mut changes = inventory.changes().ready_chunks(usize::from(u16::MAX));
    let mut follower = Follower { inventory, lagging: HashMap::new(), before: BTreeMap::new() };
    let mut is_settled = true;
    loop {
        let patience = if is_settled { LONGEST_PAUSE } else { Duration::ZERO };
        let _ = tokio::time::timeout(patience, changes.next()).await;
        let mut rest = SHORTEST_PAUSE;
        if follower.inventory.unreadiness().is_none() {
            let branches = follower.inventory.branches.iter();
            let now = branches.map(|(target, it)| (target.clone(), it.snapshot())).collect();
            let resources = directory.read(lagging).await;
            let began = Instant::now();
            let new = tasks::scanning(resources.len(), || follower.take_in(resources));
            follower.before = now;
            let suspects = follower.examine(&new).await;
            rest = rest.max(began.elapsed() * REST);
            is_settled = new.is_empty() && suspects.is_empty();
            follower.fetch(suspects).await;
        }
        tokio::time::sleep(rest).await;
    }
}

fn lagging(cohorts: &Cohorts) -> Vec<Arc<Resource>> {
    let apart =
        cohorts.iter().filter(|(it, _)| it.drift.is_some_and(|it| it != DriftState::InSync));
    let resources = apart.flat_map(|(_, members)| members.after(None));
    resources.filter(|it| it.awaits_sync()).cloned().collect()
}

impl Follower {
    /// Forgets those that no longer lag, and gives those that are new.
    fn take_in(&mut self, resources: Vec<Arc<Resource>>) -> BTreeSet<ResourceId> {
        let (mut earlier, mut new) = (std::mem::take(&mut self.lagging), BTreeSet::new());
        for resource in resources {
            let wanted = resource.manifest.as_ref().map(|it| &it.object.value);
            let same = earlier.remove(&resource.id).filter(|it| it.wanted.as_ref() == wanted);
            let lag = same.unwrap_or_else(|| {
                self.inventory.sync_faults.set(&resource.id, None);
                new.insert(resource.id.clone());
                self.lag_of(&resource)
            });
            self.lagging.insert(resource.id.clone(), lag);
        }
        earlier.keys().for_each(|id| self.inventory.sync_faults.set(id, None));
        new
    }

    fn lag_of(&self, Resource { id, manifest, live, .. }: &Resource) -> Lag {
        let inventory = &self.inventory;
        let last = manifest.clone().or_else(|| {
            let mut branches = self.before.iter();
            branches
                .find_map(|(target, it)| inventory.manifests_in(target, it, id).into_iter().next())
        });
        let place = last.and_then(|it| {
            let delivery = it.object.delivery().map(|it| it.name.clone());
            Place::now(inventory, &it.target, it.object.path.to_string(), delivery)
        });
        Lag {
            wanted: manifest.as_ref().map(|it| it.object.value.clone()),
            since: Instant::now(),
            place,
            applier: live.as_ref().and_then(|it| Leftovers::applier_of(&it.unpack())),
            found: None,
        }
    }

    /// Passes over the `new`, most of which arrive in a moment. Gives the branches of those whose
    /// fault has been found for the first time.
    async fn examine(&mut self, new: &BTreeSet<ResourceId>) -> BTreeSet<Target> {
        let (inventory, mut suspects) = (&*self.inventory, BTreeSet::new());
        if self.lagging.len() == new.len() {
            return suspects;
        }
        let planes = inventory.planes.iter();
        let tools = planes.filter_map(|(name, plane)| Some((name, plane.gitops.objects()?)));
        let tools = BTreeMap::from_iter(tools);
        let unplaced = self.lagging.iter_mut().filter(|(_, lag)| lag.place.is_none());
        let unplaced = Vec::from_iter(unplaced);
        if !unplaced.is_empty() {
            tokio::task::block_in_place(|| place_leftovers(inventory, &tools, unplaced));
        }

        let mut ancestry = Ancestry::new();
        for (id, lag) in self.lagging.iter_mut().filter(|(id, _)| !new.contains(id)) {
            let Some(Place { target, .. }) = &lag.place else { continue };
            let found = match tools.get(&id.control_plane) {
                Some(objects) => lag.diagnose(inventory, objects, id, &mut ancestry).await,
                None => None,
            };
            let [was, is] = [&lag.found, &found].map(|it| it.as_ref().map(|it| &it.rule));
            if is.is_none() || is == was {
                let fault = |diagnosis| SyncFault { target: target.clone(), diagnosis };
                inventory.sync_faults.set(id, found.clone().map(fault));
            } else {
                suspects.insert(target.clone());
            }
            lag.found = found;
            tokio::task::yield_now().await;
        }
        suspects
    }

    /// What looks like a fault may be a tool that has a commit which we have yet to fetch.
    async fn fetch(&self, targets: BTreeSet<Target>) {
        for branch in targets.iter().filter_map(|it| self.inventory.branches.get(it)) {
            if branch.stale_reason().is_none() {
                let _ = tokio::time::timeout(FETCH_TIMEOUT, branch.refresh()).await;
            }
        }
    }
}

/// For those that left Git before this process could see it.
fn place_leftovers(
    inventory: &Inventory,
    tools: &BTreeMap<&ControlPlaneId, GitOpsObjects>,
    mut unplaced: Vec<(&ResourceId, &mut Lag)>,
) {
    for (plane, objects) in tools {
        for (target, branch) in &inventory.branches {
            let leftovers = Leftovers::of(objects, &branch.git.url);
            for (id, lag) in unplaced.iter_mut().filter(|(id, _)| id.control_plane == **plane) {
                if let Some(folder) = leftovers.folder_of(id, lag.applier.as_ref()) {
                    // Any file there stands for the one that it was in.
                    let path = path::child(&folder, &format!("{}.yaml", id.name));
                    lag.place = lag.place.take().or(Place::now(inventory, target, path, None));
                }
            }
        }
    }
}

impl Place {
    fn now(
        inventory: &Inventory,
        target: &Target,
        path: String,
        delivery: Option<String>,
    ) -> Option<Self> {
        let commit = inventory.branches.get(target)?.snapshot().commit?.to_string();
        Some(Self { target: target.clone(), path, delivery, commit })
    }
}

impl Lag {
    async fn diagnose(
        &self,
        inventory: &Inventory,
        objects: &GitOpsObjects,
        id: &ResourceId,
        ancestry: &mut Ancestry,
    ) -> Option<Diagnosis> {
        let Place { target, path, delivery, commit } = self.place.as_ref()?;
        let branch = inventory.branches.get(target)?;
        // Read after the tools, which may have delivered or pruned it since the round began.
        let resource = inventory.resource(id).filter(Resource::awaits_sync)?;
        let live = resource.live.map(|it| it.unpack());
        // A verdict from a stale view would be worse than none.
        let stale = branch.stale_reason().or_else(|| inventory.watch_state(id).stale_reason());
        if resource.manifest.is_some() != self.wanted.is_some() || stale.is_some() {
            return None;
        }
        let change = MergedChange {
            resource: id,
            manifest: self.wanted.as_deref().unwrap_or_default(),
            live: live.as_ref(),
            url: &branch.git.url,
            branch: &target.branch,
            path,
            commit,
            since_merge: SignedDuration::try_from(self.since.elapsed()).unwrap_or_default(),
            last_diagnosis: self.found.as_ref(),
        };
        let delay = inventory.ask_tools(objects, branch, &change, delivery.as_deref(), ancestry);
        delay.await?.diagnosis.map(|it| *it)
    }
}
