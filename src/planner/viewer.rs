//! What one caller may know of the inventory and its files.

use crate::inventory::Inventory;
use crate::model::{Caller, ResourceId, Scope, Target};
use crate::policy::{Access, Right};

#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    pub inventory: &'a Inventory,
    pub access: &'a Access,
    pub caller: &'a Caller,
}

impl Viewer<'_> {
    pub fn sees(&self, scope: &Scope) -> bool {
        self.access.allows(self.caller, Right::Read, scope)
    }

    pub fn sees_all_of(&self, target: &Target) -> bool {
        self.has_on_all_of(Right::Read, target)
    }

    /// Any file may hold anything, so this takes every control plane that the branch serves.
    pub fn has_on_all_of(&self, right: Right, target: &Target) -> bool {
        let all = self.inventory.placements.0.iter();
        let mut placements = all.filter(|placement| placement.target == *target).peekable();
        placements.peek().is_some()
            && placements
                .all(|it| self.access.allows_everywhere(self.caller, right, &it.control_plane))
    }

    /// Whether the caller may be told of a file that does not parse, and may hold the resource.
    pub fn may_know_of(&self, target: &Target, path: &str, id: &ResourceId) -> bool {
        self.sees_all_of(target) || is_in_folder_of(path, id)
    }
}

/// Nothing else tells whose a file is that does not parse.
pub fn is_in_folder_of(path: &str, id: &ResourceId) -> bool {
    let mut folders = path.rsplit('/').skip(1).skip_while(|it| it.starts_with(id.kind()));
    id.namespace.is_some() && folders.next() == id.namespace.as_deref()
}
