//! Whether a change fits Git and the cluster as they are now. It is asked at the submit, and again
//! before the pull request is opened and before it is merged.

use super::{Draft, ranges};
use crate::cluster::{NamespaceState, Sight};
use crate::model::{Change, Fault, Problem, ProblemKind, Request, ResourceId, Target};
use crate::service::Estate;
use crate::service::estate::Manifest;

impl Estate {
    /// Checks a stored request again, and applies it to the base branch as it stands.
    pub fn redraft(&self, request: &Request) -> Result<Draft, Problem> {
        let mut changes = request.changes.clone();
        for change in &mut changes {
            let catalog = self.require_loaded(&change.resource.control_plane)?;
            let product = catalog.product_of(&change.new)?;
            if change.old.is_some() {
                // The file may have been moved.
                change.path = only_manifest(&change.resource, self.manifests(&change.resource))?
                    .entry
                    .path
                    .clone();
            }
            if let Some(misfit) =
                self.misfits(&request.target, change, &mut Vec::new()).into_iter().next()
            {
                return Err(misfit);
            }
            let mut faults = product.check(&change.new, change.old.as_ref()).errors;
            // The timeline has many readers, so the other resource goes unnamed.
            faults.extend(ranges::claim(self, product, change, &mut Vec::new(), |_| false));
            if !faults.is_empty() {
                return Err(Problem::invalid(faults));
            }
        }
        Draft::new(&self.branch(&request.target)?.index(), &changes)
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
                "stale_view",
                format!("{what} may be out of date: {why}"),
            ));
        };
        if let Some(why) = self.branches.get(target).and_then(|branch| branch.trouble()) {
            doubt("what we know of Git", &why);
        }
        let (live, sight) = self.live(id);
        match &sight {
            Sight::Current => {}
            Sight::Stale(why) => doubt("what we know of the cluster", why),
            Sight::NotServed => {
                let message = format!("{} is not installed on {}", id.product, id.control_plane);
                problems.push(Fault::new("product", "not_installed", message).into());
            }
            Sight::Loading | Sight::Blind(_) => {
                let why = sight.trouble().unwrap_or_default();
                problems.push(Problem::unavailable(format!(
                    "the cluster cannot be asked about {id}: {why}"
                )));
            }
        }

        if let (Some(namespace), Some(plane)) = (&id.namespace, self.planes.get(&id.control_plane))
        {
            let fault = |code, state| {
                Fault::new("metadata.namespace", code, format!("the namespace {namespace} {state}"))
            };
            match plane.namespace_state(namespace) {
                NamespaceState::Usable => {}
                NamespaceState::Missing => problems
                    .push(fault("namespace_missing", "does not exist on the cluster").into()),
                NamespaceState::Terminating => {
                    problems.push(fault("namespace_terminating", "is being deleted").into())
                }
                NamespaceState::Unknown(why) => doubt("what we know of the namespaces", &why),
            }
        }

        let holder = match (&change.old, self.manifests(id).first(), live) {
            (None, Some(found), _) => Some(format!("in Git, in {}", found.entry.path)),
            (None, None, Some(_)) => Some("on the cluster, though not in Git".to_owned()),
            _ => None,
        };
        problems.extend(holder.map(|holder| {
            let fault =
                Fault::new("metadata.name", "name_taken", format!("{id} already exists {holder}"));
            Problem::about(ProblemKind::Conflict, fault.with_hint("choose another name"))
        }));
        problems
    }
}

/// The one manifest that an update is to edit.
pub fn only_manifest(id: &ResourceId, found: Vec<Manifest>) -> Result<Manifest, Problem> {
    let problem = |kind, code, message: String| {
        Problem::about(kind, Fault::new("metadata.name", code, message))
    };
    match <[Manifest; 1]>::try_from(found) {
        Ok([only]) => Ok(only),
        Err(none) if none.is_empty() => {
            Err(problem(ProblemKind::NotFound, "not_found", format!("Git has no manifest of {id}")))
        }
        Err(several) => {
            let paths: Vec<_> = several.iter().map(|it| it.entry.path.as_str()).collect();
            let message = format!("{id} is in Git more than once: {}", paths.join(", "));
            Err(problem(ProblemKind::Conflict, "ambiguous_manifest", message))
        }
    }
}
