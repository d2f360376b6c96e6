//! The resources that a change names, which must not go while it waits for its merge.

use itertools::Itertools;
use serde_json::Value;

use crate::catalog::Product;
use crate::inventory::Inventory;
use crate::model::{Change, Code, Fault, Reference, ResourceId, Scope};

/// Those that the change newly names, and that exist. What does not exist may be yet to come, and
/// what Git names already cannot be deleted.
pub(super) fn existing(
    inventory: &Inventory,
    product: &Product,
    change: &Change,
) -> Vec<Reference> {
    let id = &change.resource;
    let Some(catalog) = inventory.planes.get(&id.control_plane).and_then(|it| it.catalog().ok())
    else {
        return Vec::new();
    };
    let named = |object: &Value| product.named_resources(object, id, &catalog);
    let before = change.old.as_ref().map(named).unwrap_or_default();
    let new = named(&change.new).into_iter().unique().filter(|it| !before.contains(it));
    new.filter_map(|resource| {
        let is_in_git = !inventory.manifests(&resource).is_empty();
        (is_in_git || is_live(inventory, &resource)).then_some(Reference { resource, is_in_git })
    })
    .collect()
}

/// A fault for each that has gone since. It is named only where `readable` allows.
pub(super) fn gone(
    inventory: &Inventory,
    change: &Change,
    readable: impl Fn(&Scope) -> bool,
) -> Vec<Fault> {
    // One that has left Git is as good as gone, though the cluster may still have it.
    let is_gone = |Reference { resource, is_in_git }: &&Reference| {
        inventory.manifests(resource).is_empty() && (*is_in_git || !is_live(inventory, resource))
    };
    let fault = |Reference { resource, .. }: &Reference| {
        let named = match readable(&resource.scope(None)) {
            true => resource.to_string(),
            false => "a resource".to_owned(),
        };
        let message = format!("{} names {named}, which has been deleted", change.resource);
        Fault::new("", Code::ReferenceGone, message).with_hint("bring that back, or name another")
    };
    change.references.iter().filter(is_gone).map(fault).collect()
}

fn is_live(inventory: &Inventory, id: &ResourceId) -> bool {
    inventory.live(id).is_some_and(|it| it["metadata"]["deletionTimestamp"].is_null())
}
