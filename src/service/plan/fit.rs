//! Whether a change fits Git and the cluster as they are now. It is asked at the submit, and again
//! before the pull request is opened and before it is merged.

use super::{existing, ranges, unknown};
use crate::cluster::{NamespaceState, WatchState};
use crate::git::Draft;
use crate::inventory::Inventory;
use crate::model::{Action, Change, Code, Fault, Problem, ProblemKind, Request, Scope, Target};
use crate::planner::edit::{BranchEdit, Reader};
use crate::policy::Access;

impl Inventory {
    /// Checks a stored request again, and proves it on the base branch as it stands. It blocks.
    pub fn redraft(&self, request: &Request, access: &Access) -> Result<Draft, Problem> {
        let mut changes = request.changes.clone();
        for change in &mut changes {
            let catalog = self.require_loaded(&change.resource.control_plane)?;
            if change.old.is_some() {
                // The file may have been moved.
                change.path =
                    existing::only_manifest(self, &change.resource, |_| true, |_, _| false)?
                        .object
                        .path
                        .to_string();
            }
            if let Some(misfit) =
                self.misfits(&request.target, change, &mut Vec::new()).into_iter().next()
            {
                return Err(misfit);
            }
            // The timeline has many readers, so another team's resource goes unnamed.
            let mut faults = self.dependents(change, &request.changes, |it| {
                access.shares_readers(&change.scope(), it)
            });
            if change.action() != Action::Delete {
                let product = catalog.product_of_existing(&change.new)?;
                faults.extend(
                    unknown::check(
                        product,
                        &change.new,
                        change.old.as_ref(),
                        &change.source.unknown,
                    )
                    .errors,
                );
                faults.extend(ranges::claim(self, product, change, &mut Vec::new(), |_| false));
            }
            if !faults.is_empty() {
                return Err(Problem::invalid(faults));
            }
        }
        let sees =
            |scope: &Scope| changes.iter().all(|it| access.shares_readers(&it.scope(), scope));
        let reader = Reader { sees: &sees, sees_all: false };
        let mut planner = BranchEdit::new(self, &request.target, &reader)?;
        changes.iter().try_for_each(|it| planner.apply(it))?;
        let (draft, warnings) = planner.finish(&changes)?;
        // An approval covers only the warnings that its revision had.
        match warnings.into_iter().find(|it| !request.revision.warnings.contains(it)) {
            Some(new) => Err(Problem::about(
                ProblemKind::Conflict,
                new.with_hint("amend the request to accept that"),
            )),
            None => Ok(draft),
        }
    }

    /// The delivery may be one that only the change brings about, as with an ApplicationSet.
    fn brings_namespace(&self, target: &Target, change: &Change, namespace: &str) -> bool {
        let reader = Reader { sees: &|_| false, sees_all: false };
        BranchEdit::new(self, target, &reader).is_ok_and(|mut planner| {
            planner.makes_namespace(namespace)
                || (planner.apply(change).is_ok() && planner.makes_namespace(namespace))
        })
    }

    /// What speaks against the change. Where a view is old, it adds a warning and goes by that view.
    pub(super) fn misfits(
        &self,
        target: &Target,
        change: &Change,
        warnings: &mut Vec<Fault>,
    ) -> Vec<Problem> {
        let id = &change.resource;
        let mut problems = Vec::new();
        let mut doubt = |what: &str, why: &str| {
            warnings.push(Fault::new(
                "",
                Code::StaleView,
                format!("{what} may be out of date: {why}"),
            ));
        };
        if let Some(why) = self.branches.get(target).and_then(|branch| branch.trouble()) {
            doubt("what we know of Git", &why);
        }
        let plane = self.planes.get(&id.control_plane);
        let is_deletion = change.action() == Action::Delete;
        if is_deletion && let Some(why) = plane.and_then(|it| it.usages.trouble()) {
            doubt("what we know of Usages", &why);
        }
        let (watch_state, live) = (self.watch_state(id), self.live(id));
        match &watch_state {
            WatchState::Current => {}
            WatchState::Stale(why) => doubt("what we know of the cluster", why),
            WatchState::NotServed if is_deletion => {}
            WatchState::NotServed => {
                let message = format!("{} is not installed on {}", id.product, id.control_plane);
                problems.push(Fault::new("product", Code::NotInstalled, message).into());
            }
            WatchState::Loading | WatchState::Unreadable(_) => {
                let why = watch_state.trouble().unwrap_or_default();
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
                NamespaceState::Missing if self.brings_namespace(target, change, namespace) => {}
                NamespaceState::Missing => problems
                    .push(fault(Code::NamespaceMissing, "does not exist on the cluster").into()),
                NamespaceState::Terminating => {
                    problems.push(fault(Code::NamespaceTerminating, "is being deleted").into())
                }
                NamespaceState::Unknown(why) => doubt("what we know of the namespaces", &why),
            }
        }

        if change.old.is_some() {
            return problems;
        }
        // What nothing applies gives way to what a delivery will.
        let in_git = self
            .manifests(id)
            .pop()
            .filter(|it| it.object.delivery().is_some() || !change.source.shares_file);
        let holder = match in_git {
            // Outside namespaces it may be another owner's.
            Some(_) if id.namespace.is_none() => Some("in Git".to_owned()),
            Some(found) => Some(format!("in Git, in {}", found.object.path)),
            None => live.map(|_| "on the cluster, though not in Git".to_owned()),
        };
        problems.extend(holder.map(|holder| {
            let fault = Fault::new(
                "metadata.name",
                Code::NameTaken,
                format!("{id} already exists {holder}"),
            );
            Problem::about(ProblemKind::Conflict, fault.with_hint("choose another name"))
        }));
        problems
    }
}
