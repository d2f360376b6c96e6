//! The fields by which a product takes over a cloud resource, or lets go of one.

use serde_json::{Value, json};

use crate::model::{FieldPath, Step};

const EXTERNAL_NAME: &str = "crossplane.io/external-name";

/// Its Compositions pass each on to their managed resources.
#[derive(Debug, Default)]
pub struct HandoverFields {
    pub(super) external_name: Option<FieldPath>,
    pub(super) management_policies: Option<FieldPath>,
    pub(super) deletion_policy: Option<FieldPath>,
}

impl HandoverFields {
    pub fn can_take_over(&self) -> bool {
        self.external_name.is_some() && self.management_policies.is_some()
    }

    pub fn can_orphan(&self) -> bool {
        self.deletion_policy.is_some() || self.management_policies.is_some()
    }

    /// Those that only the steps of a takeover write.
    pub fn guarded(&self) -> impl Iterator<Item = &FieldPath> {
        let fields = self.external_name.iter().chain(&self.management_policies);
        fields.filter(|_| self.can_take_over())
    }

    /// A spec's schema without the fields that no form may offer.
    pub(super) fn without_guarded(&self, mut schema: Value) -> Value {
        for field in self.guarded() {
            let below = |step: &Step| [Step::Key("properties".to_owned()), step.clone()];
            field
                .steps()
                .iter()
                .skip(1)
                .flat_map(below)
                .collect::<FieldPath>()
                .set(&mut schema, None);
        }
        schema
    }

    /// Gives `object` the guarded fields as `other` has them.
    pub fn copy(&self, other: &Value, object: &mut Value) {
        self.guarded().for_each(|field| field.set(object, field.find(other).cloned()));
    }

    pub fn is_observing(&self, object: &Value) -> bool {
        let policies = self.management_policies.as_ref().and_then(|it| it.find(object));
        self.can_take_over() && policies.is_some_and(|it| *it == json!(["Observe"]))
    }

    pub fn observe(&self, object: &mut Value, external_name: &str) {
        set(self.external_name.as_ref(), object, json!(external_name));
        set(self.management_policies.as_ref(), object, json!(["Observe"]));
    }

    pub fn manage(&self, object: &mut Value) {
        set(self.management_policies.as_ref(), object, json!(["*"]));
    }

    pub fn clear(&self, object: &mut Value) {
        let all = [&self.external_name, &self.management_policies, &self.deletion_policy];
        all.into_iter().flatten().for_each(|field| field.set(object, None));
    }

    /// Does for one managed resource what the product's Compositions are to do.
    pub fn pass_on(&self, object: &Value, part: &mut Value) {
        let places = [
            (&self.external_name, FieldPath::from("metadata.annotations").key(EXTERNAL_NAME)),
            (&self.management_policies, "spec.managementPolicies".into()),
            (&self.deletion_policy, "spec.deletionPolicy".into()),
        ];
        for (field, place) in places {
            if let Some(value) = field.as_ref().and_then(|it| it.find(object)) {
                place.set(part, Some(value.clone()));
            }
        }
    }

    /// Has the object leave its cloud resources behind. Says whether its XRD has a field for that.
    pub fn orphan(&self, object: &mut Value) -> bool {
        let but_delete = json!(["Observe", "Create", "Update", "LateInitialize"]);
        set(self.deletion_policy.as_ref(), object, json!("Orphan"))
            || set(self.management_policies.as_ref(), object, but_delete)
    }
}

fn set(field: Option<&FieldPath>, object: &mut Value, value: Value) -> bool {
    field.map(|it| it.set(object, Some(value))).is_some()
}
