//! What a request remembers of its resources' trees, since the cluster forgets.
//!
//! A root goes at once and takes the references to its parts with it, perhaps while we are down.
//! So the parts are saved from a request's first step on.

use std::collections::HashSet;
use std::sync::Arc;

use crate::cluster::Report;
use crate::health::{Found, Link};
use crate::inventory::Inventory;
use crate::model::{Action, Change, KnownParts, Phase, Request, RequestFilter};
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
                Some(None) => notes.extend(dropped(&known, &report)),
                None => {}
            }
            known.parts = report.tree.parts().map(|it| (*it.id).clone()).collect();
        }
        remembered.push(known);
    }
    (remembered, notes)
}

/// Has this replica, too, show as `deleting` what is gone but for its parts.
pub async fn recall_deletions(backend: &Backend) -> store::Result<()> {
    const MOST: usize = 1000;
    for phase in [Phase::Syncing, Phase::Deleting] {
        let filter = RequestFilter { phase: Some(phase), ..RequestFilter::default() };
        for request in backend.store.requests(&filter, |_| true, None, MOST).await?.0 {
            let deletions = request.changes.iter().filter(|it| it.action() == Action::Delete);
            deletions.for_each(|change| recall(&backend.inventory, &request, change));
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
        plane.trees.recall(resource, old, &known.parts);
    }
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
