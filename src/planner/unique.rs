//! The values that no two resources of a product may share on one control plane.

use std::collections::HashMap;

use crate::catalog::Product;
use crate::inventory::Inventory;
use crate::model::{
    Change, Code, ControlPlaneId, Digest, Fault, ProductId, ResourceId, Scope, UniqueValue,
};

/// Who has each value: in Git, on the cluster, or earlier in the same request. A product's
/// resources are read once, however many changes ask.
#[derive(Default)]
pub(super) struct Holders(HashMap<(ControlPlaneId, ProductId), ByValue>);

type ByValue = HashMap<Digest, Vec<(ResourceId, Scope)>>;

impl Holders {
    /// Fills in the values that the change newly claims, and gives a fault for each that is not
    /// free. The rival is named only where `readable` allows.
    pub fn claim(
        &mut self,
        inventory: &Inventory,
        product: &Product,
        change: &mut Change,
        readable: impl Fn(&Scope) -> bool,
    ) -> Vec<Fault> {
        let Change { resource: id, old, new, source, .. } = &*change;
        let values =
            product.new_unique_values(new, old.as_ref(), id.namespace.as_deref(), &source.unknown);
        let mut faults = Vec::new();
        for UniqueValue { field, digest } in &values {
            let key = (id.control_plane.clone(), product.offered_as().clone());
            let by_value = self.0.entry(key).or_insert_with(|| in_use(inventory, product, id));
            let holders = by_value.entry(digest.clone()).or_default();
            if let Some((rival, scope)) = holders.iter().find(|(holder, _)| holder != id) {
                let who = match readable(scope) {
                    true => rival.to_string(),
                    false => "another resource".to_owned(),
                };
                let message = format!("must be unique, and {who} has this value");
                let hint = "choose another, or wait until that resource is gone";
                faults.push(Fault::new(field.clone(), Code::NotUnique, message).with_hint(hint));
            }
            holders.push((id.clone(), change.scope()));
        }
        change.unique = values;
        faults
    }
}

/// What is being deleted keeps its values until its last part is gone.
fn in_use(inventory: &Inventory, product: &Product, own: &ResourceId) -> ByValue {
    let mut by_value = ByValue::new();
    let Some(plane) = inventory.planes.get(&own.control_plane) else { return by_value };
    let catalog = plane.catalog().unwrap_or_default();
    for kind in catalog.kinds().filter(|it| it.offered_as() == product.offered_as()) {
        let names = inventory.names_of(plane, &kind.id);
        // A claim stands for the composite that was made for it.
        let resources = names.iter().filter_map(|id| inventory.resource(id));
        for resource in resources.filter(|it| kind.claim.is_none() || !it.is_composed()) {
            let namespace = resource.id.namespace.as_deref();
            let in_git = (resource.manifest.iter())
                .flat_map(|it| kind.unique_values(it.value(), namespace, &it.object.unknown));
            let live = (resource.report.iter())
                .flat_map(|it| kind.unique_values(&it.root.unpack(), namespace, &[]));
            for UniqueValue { digest, .. } in in_git.chain(live) {
                by_value.entry(digest).or_default().push((resource.id.clone(), resource.scope()));
            }
        }
    }
    by_value
}
