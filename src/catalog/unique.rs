//! The values that no two resources of a product may share.

use serde_json::{Value, json};

use super::Product;
use crate::model::{FieldPath, ProductId, UniqueValue, digest_of};

/// These may be unique, or be part of a combination, though no schema describes them.
pub(super) const NAME: &str = "metadata.name";
pub(super) const NAMESPACE: &str = "metadata.namespace";

impl Product {
    pub fn has_unique_fields(&self) -> bool {
        !self.unique.is_empty()
    }

    /// The same for a claim and for its composite, which are made into the same things.
    pub fn offered_as(&self) -> &ProductId {
        self.claim.as_ref().unwrap_or(&self.id)
    }

    /// Those of an object in `namespace`, with its defaults. There is none where a field is
    /// `unknown`, unset or empty.
    pub fn unique_values(
        &self,
        object: &Value,
        namespace: Option<&str>,
        unknown: &[FieldPath],
    ) -> Vec<UniqueValue> {
        if !self.has_unique_fields() {
            return Vec::new();
        }
        let mut object = self.defaulted(object);
        FieldPath::from(NAMESPACE).set(&mut object, namespace.map(Value::from));
        let value_of = |field: &FieldPath| {
            let is_known = unknown.iter().all(|it| !field.is_within(it));
            field.find(&object).filter(|it| is_known && !it.is_null() && **it != "")
        };
        let unique_value = |fields: &Vec<FieldPath>| {
            let values: Vec<_> = fields.iter().map(value_of).collect::<Option<_>>()?;
            let digest = digest_of(json!([self.offered_as(), fields, values]));
            Some(UniqueValue { field: fields.first()?.clone(), digest })
        };
        self.unique.iter().filter_map(unique_value).collect()
    }

    /// Those of `object` that `old` had not. What two share already blocks no other change.
    pub fn new_unique_values(
        &self,
        object: &Value,
        old: Option<&Value>,
        namespace: Option<&str>,
        unknown: &[FieldPath],
    ) -> Vec<UniqueValue> {
        let held = old.map(|old| self.unique_values(old, namespace, &[])).unwrap_or_default();
        let mut values = self.unique_values(object, namespace, unknown);
        values.retain(|it| !held.contains(it));
        values
    }
}
