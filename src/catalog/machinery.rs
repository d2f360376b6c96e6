//! The fields that Crossplane adds to a spec, and where each shape keeps them.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::review::Review;
use super::walk::{entries, fields_under, items};
use crate::model::{Code, Fault, FieldPath};

/// The fields that steer the choice of a Composition. Every shape but `Plain` has them.
const COMPOSITION_FIELDS: [&str; 5] = [
    "compositionRef",
    "compositionSelector",
    "compositionRevisionRef",
    "compositionRevisionSelector",
    "compositionUpdatePolicy",
];

/// What kind of object a product is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// A namespaced claim, as in Crossplane 1.
    Claim,
    /// A cluster-scoped composite, as in Crossplane 1.
    LegacyComposite,
    /// A namespaced composite of Crossplane 2.
    NamespacedComposite,
    /// A cluster-scoped composite of Crossplane 2.
    ClusterComposite,
    /// Any other custom resource, such as a managed resource.
    Plain,
}

impl Shape {
    /// Whether the machinery is under `spec.crossplane`, not directly in `spec`.
    pub(super) fn nests_machinery(self) -> bool {
        matches!(self, Self::NamespacedComposite | Self::ClusterComposite)
    }

    pub fn machinery_path(self) -> FieldPath {
        if self.nests_machinery() { "spec.crossplane" } else { "spec" }.into()
    }

    /// `None` removes the field.
    pub(super) fn write_machinery(self, object: &mut Value, key: &str, value: Option<Value>) {
        let is_present = self.machinery_path().key(key).find(object).is_some();
        if (is_present || value.is_some())
            && let Some(fields) = self.machinery_mut(object)
        {
            match value {
                Some(value) => fields.insert(key.to_owned(), value),
                None => fields.shift_remove(key),
            };
        }
    }

    fn machinery_mut(self, object: &mut Value) -> Option<&mut Map<String, Value>> {
        let spec = fields_under(object.as_object_mut()?, "spec")?;
        if self.nests_machinery() { fields_under(spec, "crossplane") } else { Some(spec) }
    }

    pub fn is_machinery(self, spec_field: &str) -> bool {
        let own: &[&str] = match self {
            Self::Plain => return false,
            Self::NamespacedComposite | Self::ClusterComposite => {
                return spec_field == "crossplane";
            }
            Self::Claim => &["resourceRef", "compositeDeletePolicy"],
            Self::LegacyComposite => &["resourceRefs", "claimRef"],
        };
        let secrets = ["writeConnectionSecretToRef", "publishConnectionDetailsTo"];
        [own, &secrets, &COMPOSITION_FIELDS].iter().any(|it| it.contains(&spec_field))
    }

    /// A spec's schema as a form should show it. Machinery that the author requires stays.
    pub(super) fn without_machinery(self, spec: &Value) -> Value {
        let mut form = if spec.is_object() { spec.clone() } else { json!({"type": "object"}) };
        if let Some(fields) = form.get_mut("properties").and_then(Value::as_object_mut) {
            let is_required = |name: &str| items(&spec["required"]).any(|it| it == name);
            fields.retain(|name, _| !self.is_machinery(name) || is_required(name));
        }
        form
    }

    /// Says where each misplaced machinery field belongs. An open spec accepts such a field and
    /// Crossplane then ignores it, so there the hint comes with a warning of its own.
    pub(super) fn point_out_misplaced(self, object: &Value, open_api: &Value, review: &mut Review) {
        let declared = &open_api["properties"]["spec"]["properties"];
        for (name, _) in entries(&object["spec"]).filter(|(name, _)| declared.get(name).is_none()) {
            let Some(hint) = self.rightful_place(name) else { continue };
            let field = FieldPath::from("spec").key(name);
            if let Some(error) = review.errors.iter_mut().find(|it| it.field == field) {
                error.hint = Some(hint);
            } else if self != Self::Plain {
                let warning =
                    Fault::new(field, Code::MisplacedField, "Crossplane ignores this field here");
                review.warnings.push(warning.with_hint(hint));
            }
        }
    }

    fn rightful_place(self, name: &str) -> Option<String> {
        let steers_composition = COMPOSITION_FIELDS.contains(&name);
        let hint = match name {
            _ if self == Self::Plain && (steers_composition || name == "crossplane") => {
                "this kind is not a composite, so it has no Composition"
            }
            _ if self == Self::Plain => return None,
            _ if steers_composition => {
                return Some(format!(
                    "a Crossplane 2 composite keeps it at spec.crossplane.{name}"
                ));
            }
            "crossplane" => "claims and legacy composites keep these fields directly in spec",
            "compositeDeletePolicy" => "only claims have this field",
            "writeConnectionSecretToRef" => {
                "a Crossplane 2 composite has no connection secret unless its Composition makes one"
            }
            "publishConnectionDetailsTo" => "Crossplane 2 removed this field",
            _ => return None,
        };
        Some(hint.to_owned())
    }
}
