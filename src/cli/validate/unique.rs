//! The values that no two resources may share, among the manifests and in their repositories.

use std::collections::HashMap;

use super::check::Checker;
use super::policies::CheckedChange;
use crate::catalog::Product;
use crate::inventory::Snapshot;
use crate::model::{Code, ControlPlaneId, Digest, Fault, ProductId, UniqueValue};

#[derive(Default)]
pub struct Holders(HashMap<Digest, Vec<Holder>>);

#[derive(Clone)]
struct Holder {
    product: ProductId,
    namespace: Option<String>,
    name: String,
    control_plane: Option<ControlPlaneId>,
    file: String,
}

impl Holders {
    /// A manifest can collide with one that is not being checked.
    pub fn remember(&mut self, checker: &Checker, snapshot: &Snapshot) {
        for product in checker.catalog().kinds().filter(|it| it.has_unique_fields()) {
            for object in snapshot.of_kind(&product.id) {
                let holder = Holder::of(product, &CheckedChange::of(object, None), &object.path);
                let namespace = holder.namespace.as_deref();
                for value in product.unique_values(&object.value, namespace, &object.unknown) {
                    self.0.entry(value.digest).or_default().push(holder.clone());
                }
            }
        }
    }

    /// A fault for each value that the change newly claims, and another resource has.
    pub fn claim(&mut self, product: &Product, change: &CheckedChange, file: &str) -> Vec<Fault> {
        let Some(new) = change.new.filter(|_| product.has_unique_fields()) else {
            return Vec::new();
        };
        let own = Holder::of(product, change, file);
        let namespace = own.namespace.as_deref();
        let claimed = product.new_unique_values(new, change.old, namespace, &change.unknown);
        let fault = |UniqueValue { field, digest }| {
            let Holder { name, file, .. } =
                self.0.get(&digest)?.iter().find(|it| own.rivals(it))?;
            let message = format!("must be unique, and {name} in {file} has this value");
            Some(Fault::new(field, Code::NotUnique, message))
        };
        let faults = claimed.into_iter().filter_map(fault).collect();
        for value in product.unique_values(new, namespace, &change.unknown) {
            self.0.entry(value.digest).or_default().push(own.clone());
        }
        faults
    }
}

impl Holder {
    fn of(product: &Product, change: &CheckedChange, file: &str) -> Self {
        Self {
            product: product.id.clone(),
            namespace: change.namespace.filter(|_| product.namespaced).map(str::to_owned),
            name: change.name.to_owned(),
            control_plane: change.control_plane.cloned(),
            file: file.to_owned(),
        }
    }

    /// Whether they are sure to be two resources, and may be on one control plane.
    fn rivals(&self, other: &Self) -> bool {
        fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.zip(b).is_some_and(|(a, b)| a != b)
        }
        let is_another = (&self.product, &self.name) != (&other.product, &other.name)
            || differ(self.namespace.as_ref(), other.namespace.as_ref());
        is_another && !differ(self.control_plane.as_ref(), other.control_plane.as_ref())
    }
}
