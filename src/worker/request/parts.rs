//! What a request remembers of its resources' trees, since the cluster forgets.
//!
//! A root goes at once and takes the references to its parts with it, perhaps while we are down.
//! So the parts are saved from a request's first step on.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use crate::cluster::{Report, Update};
use crate::health::{Found, Link, Tree, unverified_fields};
use crate::inventory::Inventory;
use crate::model::{
    Action, Change, Diagnosis, FieldPath, Health, KnownParts, Phase, Request, RequestFilter,
    Status, WhoActs,
};
use crate::service::Backend;
use crate::store::{self};

/// The parts of each resource that exists already, and notes on those that an update has dropped.
pub(super) fn known_parts(
    inventory: &Inventory,
    request: &Request,
) -> (Vec<KnownParts>, Vec<String>) {
    let (mut remembered, mut notes) = (Vec::new(), Vec::new());
    for (index, change) in request.changes.iter().enumerate().filter(|(_, it)| it.old.is_some()) {
        let mut known = request
            .known_parts_of(&change.resource)
            .cloned()
            .unwrap_or_else(|| KnownParts::of(&change.resource));
        if let Ok(Some(report)) = look(inventory, request, change) {
            let wanted = request
                .state
                .merged()
                .and_then(|merged| merged.manifests.get(index))
                .unwrap_or(&change.new);
            let is_update = change.action() == Action::Update;
            match report
                .live()
                .filter(|_| is_update)
                .map(|it| inventory.behind_change(change, wanted, &it.unpack()))
            {
                Some(Some(_)) => known.baselines.extend(report.tree.baselines()),
                Some(None) => {
                    notes.extend(dropped(&known, &report));
                    known.unverified = unverified(inventory, change, wanted, &report, &known);
                }
                None => {}
            }
            known.parts = report.tree.parts().map(|it| (*it.id).clone()).collect();
            note_identities(&mut known, &report);
        }
        remembered.push(known);
    }
    (remembered, notes)
}

/// Has this replica, too, wait for the parts and the fields that merged requests wait for.
pub async fn recall_rollouts(backend: &Backend) -> store::Result<()> {
    const MOST: usize = 1000;
    for phase in [Phase::Syncing, Phase::Provisioning, Phase::Deleting] {
        let filter = RequestFilter { phase: Some(phase), ..RequestFilter::default() };
        for request in backend.store.requests(&filter, |_| true, None, MOST).await?.0 {
            request.changes.iter().for_each(|change| recall(&backend.inventory, &request, change));
        }
    }
    Ok(())
}

/// A resource's tree with the parts that the request remembers, or why it cannot be trusted.
pub(super) fn look(
    inventory: &Inventory,
    request: &Request,
    change: &Change,
) -> Result<Option<Arc<Report>>, String> {
    let is_current = || inventory.watch_state(&change.resource).stale_reason().map_or(Ok(()), Err);
    is_current()?;
    recall(inventory, request, change);
    let report = inventory.report(&change.resource);
    is_current()?;
    report.as_ref().and_then(|it| it.stale.clone()).map_or(Ok(report), Err)
}

fn recall(inventory: &Inventory, request: &Request, Change { resource, old, .. }: &Change) {
    let plane = inventory.planes.get(&resource.control_plane);
    if let (Some(plane), Some(old), Some(known)) = (plane, old, request.known_parts_of(resource)) {
        let is_awaited = request.state.merged().is_some() && !known.baselines.is_empty();
        let update = is_awaited.then(|| Update {
            baselines: known.baselines.clone(),
            since: request.entered(Phase::Provisioning).unwrap_or_else(Timestamp::now),
        });
        plane.trees.recall(resource, old, &known.parts, update);
    }
}

fn unverified(
    inventory: &Inventory,
    Change { resource, old, .. }: &Change,
    wanted: &Value,
    report: &Report,
    known: &KnownParts,
) -> Vec<FieldPath> {
    let catalog = inventory.require_loaded(&resource.control_plane).unwrap_or_default();
    let (Some(product), Some(old)) = (catalog.get(&resource.product), old) else {
        return Vec::new();
    };
    unverified_fields(
        &product.defaulted(old),
        &product.defaulted(wanted),
        &report.tree,
        &known.baselines,
    )
}

fn note_identities(known: &mut KnownParts, Report { tree, .. }: &Report) {
    for node in tree.nodes.iter().filter(|it| it.link != Link::Wrapped && it.object().is_some()) {
        match node.identity().filter(|_| !node.is_orphaned_on_delete()) {
            Some(identity) => known.identities.insert(node.id.key(), identity),
            None => known.identities.remove(&node.id.key()),
        };
    }
}

/// The status of a tree with a part whose cloud resource this request deletes through another.
/// The part itself stays `Ready` until its provider looks again, and then makes an empty one.
pub(super) fn undermined(request: &Request, tree: &Tree) -> Option<Status> {
    let mut gone = HashMap::new();
    for change in &request.changes {
        let Some(known) = request.known_parts_of(&change.resource) else { continue };
        let stays = known.parts.iter().filter(|_| change.action() != Action::Delete);
        let stays: HashSet<_> = stays.map(|it| it.key()).collect();
        let went = known.identities.iter().filter(|(key, _)| !stays.contains(*key));
        gone.extend(went.map(|(key, identity)| (*identity, key)));
    }
    let part = tree.nodes.iter().filter(|it| it.link == Link::Part).find(|part| {
        let mut identities = part.identity().into_iter().chain(part.likely_identity());
        identities.any(|it| gone.get(&it).is_some_and(|key| **key != part.id.key()))
    })?;
    let state = format!(
        "stands for the cloud resource {:?}, and so does a part that this request removes, which \
         deletes it. Its data may be lost, even if the provider makes it anew",
        part.external_name()?
    );
    let diagnosis = Diagnosis::of(&part.id, Diagnosis::NAME_CONFLICT, WhoActs::Platform, &state);
    Some(Status { health: Health::Failing, diagnosis: Some(diagnosis.into()) })
}

/// Crossplane deletes what a Composition no longer renders, and says so nowhere.
fn dropped(before: &KnownParts, Report { tree, .. }: &Report) -> Vec<String> {
    if tree.nodes.iter().any(|it| matches!(it.found, Found::Loading | Found::Unreadable(_))) {
        return Vec::new();
    }
    let current: HashSet<_> =
        tree.nodes.iter().filter(|it| it.link == Link::Part).map(|it| it.id.key()).collect();
    let gone = before.parts.iter().filter(|it| !current.contains(&it.key()));
    gone.map(|it| match it.namespace.is_none() || it.namespace == before.resource.namespace {
        true => format!("The update removes {it}"),
        false => format!("The update removes a {} in another namespace", it.kind),
    })
    .collect()
}
