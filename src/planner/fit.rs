//! Whether a change fits Git and the cluster as they are now. It is asked at the submit, and again
//! before the pull request is opened and before it is merged.

use crate::cluster::{NamespaceState, WatchState};
use crate::inventory::Inventory;
use crate::model::{Action, Change, Code, Fault, HandoverStep, Problem, ProblemKind, Target};
use crate::planner::edit::{BranchEdit, Reader};
use crate::planner::handover;

/// The delivery may be one that only the change brings about, as with an ApplicationSet.
fn brings_namespace(
    inventory: &Inventory,
    target: &Target,
    change: &Change,
    namespace: &str,
) -> bool {
    let reader = Reader { sees: &|_| false, sees_all: false };
    BranchEdit::new(inventory, target, &reader).is_ok_and(|mut planner| {
        planner.makes_namespace(namespace)
            || (planner.apply(change).is_ok() && planner.makes_namespace(namespace))
    })
}

/// What speaks against the change. Where a view is old, it adds a warning and goes by that view.
pub(super) fn misfits(
    inventory: &Inventory,
    target: &Target,
    change: &Change,
    warnings: &mut Vec<Fault>,
) -> Vec<Problem> {
    let id = &change.resource;
    let mut problems = Vec::new();
    let mut doubt = |what: &str, why: &str| {
        warnings.push(Fault::new("", Code::StaleView, format!("{what} may be out of date: {why}")));
    };
    if let Some(why) = inventory.branches.get(target).and_then(|branch| branch.stale_reason()) {
        doubt("what we know of Git", &why);
    }
    let plane = inventory.planes.get(&id.control_plane);
    let is_deletion = change.action() == Action::Delete;
    if is_deletion && let Some(why) = plane.and_then(|it| it.usages.stale_reason()) {
        doubt("what we know of Usages", &why);
    }
    let (watch_state, live) = (inventory.watch_state(id), inventory.live(id));
    match &watch_state {
        WatchState::Current => {}
        WatchState::Stale(why) => doubt("what we know of the cluster", why),
        WatchState::NotServed if is_deletion => {}
        WatchState::NotServed => {
            let message = format!("{} is not installed on {}", id.product, id.control_plane);
            problems.push(Fault::new("product", Code::NotInstalled, message).into());
        }
        WatchState::Loading | WatchState::Unreadable(_) => {
            let why = watch_state.stale_reason().unwrap_or_default();
            problems.push(Problem::unavailable(format!(
                "the cluster cannot be asked about {id}: {why}"
            )));
        }
    }

    if let (Some(namespace), Some(plane), false) = (&id.namespace, plane, is_deletion) {
        let fault = |code, state| {
            Fault::new("metadata.namespace", code, format!("the namespace {namespace} {state}"))
        };
        match plane.namespace_state(namespace) {
            NamespaceState::Usable => {}
            NamespaceState::Missing if brings_namespace(inventory, target, change, namespace) => {}
            NamespaceState::Missing => {
                problems.push(fault(Code::NamespaceMissing, "does not exist on the cluster").into())
            }
            NamespaceState::Terminating => {
                problems.push(fault(Code::NamespaceTerminating, "is being deleted").into())
            }
            NamespaceState::Unknown(why) => doubt("what we know of the namespaces", &why),
        }
    }

    match handover::check(inventory, change) {
        Ok(found) => warnings.extend(found),
        Err(fault) => problems.push(Problem::about(ProblemKind::Conflict, fault)),
    }

    if let Some(old) = &change.old {
        let catalog = plane.filter(|_| is_deletion).and_then(|it| it.catalog().ok());
        let refusal =
            catalog.and_then(|it| it.get(&id.product)?.deletion_refusal(old, live.as_ref()));
        problems.extend(refusal.map(|fault| Problem::about(ProblemKind::Conflict, fault)));
        return problems;
    }
    // What nothing applies gives way to what a delivery will.
    let in_git = inventory
        .manifests(id)
        .pop()
        .filter(|it| it.object.delivery().is_some() || !change.source.shares_file);
    let mut hint = "choose another name";
    let holder = match in_git {
        // Outside namespaces it may be another owner's.
        Some(_) if id.namespace.is_none() => Some("in Git".to_owned()),
        Some(found) => Some(format!("in Git, in {}", found.object.path)),
        None if change.step() == Some(HandoverStep::Adopt) => None,
        None if live.is_some() => {
            hint = "choose another name, or adopt it";
            Some("on the cluster, though not in Git".to_owned())
        }
        // A namesake would collide with what is left in the cloud.
        None => inventory.report(id).map(|_| "in parts that are still being deleted".to_owned()),
    };
    problems.extend(holder.map(|holder| {
        let fault =
            Fault::new("metadata.name", Code::NameTaken, format!("{id} already exists {holder}"));
        Problem::about(ProblemKind::Conflict, fault.with_hint(hint))
    }));
    problems
}
