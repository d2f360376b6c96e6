//! A base branch while it is being edited.

use super::editor::Files;
use crate::inventory::{Inventory, Manifest, Snapshot};
use crate::model::{Fault, Problem, ResourceId, Scope, Target};

/// A branch with the edits that have been proved so far.
#[derive(Clone)]
pub struct BranchEdit<'a> {
    pub(super) inventory: &'a Inventory,
    pub(super) target: &'a Target,
    pub(super) reader: &'a Reader<'a>,
    pub(super) base: Snapshot,
    pub(super) snapshot: Snapshot,
    pub(super) written: Files,
    /// Each calls for a review.
    pub warnings: Vec<Fault>,
}

impl<'a> BranchEdit<'a> {
    /// Its methods block while kustomize or Helm runs.
    pub fn new(
        inventory: &'a Inventory,
        target: &'a Target,
        reader: &'a Reader<'a>,
    ) -> Result<Self, Problem> {
        let base = Snapshot::clone(&inventory.branch(target)?.snapshot());
        let (written, warnings) = Default::default();
        Ok(Self { inventory, target, reader, snapshot: base.clone(), base, written, warnings })
    }

    /// Whether the branch, with these edits, has a delivery make the namespace.
    pub fn makes_namespace(&self, name: &str) -> bool {
        self.snapshot.makes_namespace(name)
    }

    pub(super) fn manifest(&self, id: &ResourceId) -> Option<Manifest> {
        self.inventory.manifests_in(self.target, &self.snapshot, id).into_iter().next()
    }
}

/// Who is told of a refusal. It names nothing that they may not see.
pub struct Reader<'a> {
    pub sees: &'a dyn Fn(&Scope) -> bool,
    /// Also what is no resource, and any file.
    pub sees_all: bool,
}
