//! Whether the cluster is ready for a step of an adoption, a takeover or a move. It is asked at the
//! submit, and again before the pull request is opened and before it is merged.

use std::sync::Arc;

use itertools::Itertools;

use crate::cluster::Report;
use crate::health::{self, CloudDifference, Found, Node};
use crate::inventory::Inventory;
use crate::manifest;
use crate::model::{
    Change, Code, Fault, FieldPath, Handover, HandoverStep, Health, ResourceId, some_of,
};

const MOST_NAMED: usize = 20;

/// What a reviewer has to know of the step, or why it is not safe now.
pub(super) fn check(inventory: &Inventory, change: &Change) -> Result<Vec<Fault>, Fault> {
    let (id, mut warnings) = (&change.resource, Vec::new());
    let Some(Handover { step, counterpart }) = &change.handover else { return Ok(warnings) };
    let told = match (step, counterpart) {
        (HandoverStep::Adopt, _) => return require_unchanged(inventory, change).map(|()| warnings),
        (HandoverStep::Orphan, _) => {
            format!("{id} is to leave its cloud resources behind, as the first step of a move")
        }
        (HandoverStep::Observe, claim) => {
            claim.as_ref().map(|it| orphaning(inventory, it)).transpose()?;
            format!("{id} reads a cloud resource that exists; check that this team may have it")
        }
        (HandoverStep::Retire, successor) => {
            let successor = successor.as_ref().unwrap_or(id);
            let (claim, observer) = (orphaning(inventory, id)?, observing(inventory, successor)?);
            warnings.extend(not_taken(id, &claim, successor, &observer)?);
            warnings.extend(differences(inventory, successor, &observer));
            format!("{id} makes way for {successor}. Its connection Secret goes with it")
        }
        (HandoverStep::Manage, _) => {
            let observer = observing(inventory, id)?;
            require_no_other_manager(inventory, id, &observer)?;
            warnings.extend(differences(inventory, id, &observer));
            format!(
                "from now on {id} changes its cloud resources to fit its spec, and can delete them"
            )
        }
    };
    warnings.insert(0, Fault::new("", Code::Handover, told));
    Ok(warnings)
}

/// The tree of a claim that can be deleted with no harm to the cloud.
pub(super) fn orphaning(inventory: &Inventory, id: &ResourceId) -> Result<Arc<Report>, Fault> {
    let report = whole_tree(inventory, id)?;
    match names(report.tree.managed_resources().filter(|it| !it.is_orphaned_on_delete()), id) {
        Some(parts) => {
            Err(not_yet(format!("deleting {id} would still delete these in the cloud: {parts}"))
                .with_hint(
                    "wait for the cluster, or see that its Composition passes the policy on",
                ))
        }
        None => Ok(report),
    }
}

/// The tree of a resource that has found its cloud resources, and only reads them.
fn observing(inventory: &Inventory, id: &ResourceId) -> Result<Arc<Report>, Fault> {
    let report = whole_tree(inventory, id)?;
    if let Some(parts) = names(report.tree.managed_resources().filter(|it| !it.is_observed()), id) {
        return Err(not_yet(format!("these parts of {id} do more than observe: {parts}")));
    }
    match inventory.resource(id).filter(|it| it.manifest.is_some()).map(|it| it.status.health) {
        Some(Health::Ready) => Ok(report),
        _ => {
            Err(not_yet(format!("{id} is not ready, so it may not have found its cloud resource")))
        }
    }
}

/// As the cluster has it now, with a managed resource and with no part that cannot be seen.
fn whole_tree(inventory: &Inventory, id: &ResourceId) -> Result<Arc<Report>, Fault> {
    let report = inventory.report(id).filter(|it| it.live().is_some());
    let report = report.ok_or_else(|| not_yet(format!("{id} is not on the cluster")))?;
    let is_unseen = |it: &Node| !matches!(it.found, Found::Object(_) | Found::NotInspected);
    let is_stale = report.stale.is_some() || inventory.watch_state(id).stale_reason().is_some();
    if is_stale || report.tree.nodes.iter().any(is_unseen) {
        return Err(not_yet(format!("not all parts of {id} can be seen on the cluster")));
    }
    if report.tree.managed_resources().next().is_none() {
        return Err(not_yet(format!("{id} has no managed resource")));
    }
    Ok(report)
}

/// An adoption would undo whatever has changed since it was planned.
fn require_unchanged(inventory: &Inventory, change: &Change) -> Result<(), Fault> {
    let id = &change.resource;
    let live = inventory.live(id).filter(|it| it["metadata"]["deletionTimestamp"].is_null());
    let mut live = live.ok_or_else(|| not_yet(format!("{id} is no longer on the cluster")))?;
    manifest::strip_server_fields(&mut live);
    let in_spec = |field: &FieldPath| field.is_within(&"spec".into());
    if let Some(field) = health::first_difference(change.asked(), &live).filter(in_spec) {
        return Err(not_yet(format!("{field} of {id} has changed on the cluster"))
            .with_hint("amend the request, which reads it again"));
    }
    let added = manifest::differences(change.asked(), &change.new).into_iter().map(|it| it.field);
    match added.into_iter().find(in_spec) {
        Some(field) => {
            let message = format!("its place in Git would change {field} of {id}");
            Err(Fault::new("", Code::CannotAdopt, message)
                .with_hint("set that on the cluster first"))
        }
        None => Ok(()),
    }
}

/// The other is not named, since it may be another team's.
fn require_no_other_manager(
    inventory: &Inventory,
    id: &ResourceId,
    own: &Report,
) -> Result<(), Fault> {
    let trees = &inventory.plane(Some(&id.control_plane))?.trees;
    let taken = own.tree.managed_resources().filter(|it| trees.manager_of(it).is_some());
    names(taken, id).map_or(Ok(()), |parts| {
        Err(not_yet(format!("another resource still manages what these observe: {parts}")))
    })
}

/// A warning about the claim's parts that its successor does not observe.
fn not_taken(
    id: &ResourceId,
    claim: &Report,
    successor: &ResourceId,
    observer: &Report,
) -> Result<Option<Fault>, Fault> {
    let is_taken =
        |part: &&Node| observer.tree.managed_resources().any(|it| it.is_namesake_of(part));
    let (taken, left): (Vec<_>, Vec<_>) = claim.tree.managed_resources().partition(is_taken);
    if taken.is_empty() {
        return Err(not_yet(format!("{successor} observes none of the cloud resources of {id}")));
    }
    Ok(names(left.into_iter(), id).map(|parts| {
        Fault::new("", Code::CloudDiffers, format!("nothing takes these over: {parts}"))
    }))
}

fn differences(inventory: &Inventory, id: &ResourceId, observer: &Report) -> Vec<Fault> {
    let catalog = inventory.require_loaded(&id.control_plane).unwrap_or_default();
    let seen = observer.tree.observation();
    let line =
        |it: &CloudDifference| match catalog.immutable_fields().has(&it.part, &it.mismatch.field) {
            true => format!("{it}, which the provider will refuse"),
            false => it.to_string(),
        };
    let changed = some_of(MOST_NAMED, seen.differences.iter().map(line)).map(|fields| {
        Fault::new("", Code::CloudDiffers, format!("managing {id} changes {fields}"))
            .with_hint("to keep the cloud's values, update the spec first")
    });
    let unknown = some_of(MOST_NAMED, seen.uncompared.into_iter()).map(|parts| {
        let message =
            format!("not all settings of these can be compared, and all will be enforced: {parts}");
        Fault::new("", Code::CloudDiffers, message).with_hint("check them in the cloud itself")
    });
    changed.into_iter().chain(unknown).collect()
}

fn names<'a>(parts: impl Iterator<Item = &'a Node>, of: &ResourceId) -> Option<String> {
    some_of(MOST_NAMED, parts.map(|it| it.name_for(of)).unique())
}

fn not_yet(message: String) -> Fault {
    Fault::new("", Code::NotReadyForStep, message)
}
