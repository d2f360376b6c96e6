//! One part: what Crossplane adds to it, and what of it is compared.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::model::{FieldPath, ObjectRef, items, text};

pub(super) const NAME_IN_COMPOSITION: &str = "crossplane.io/composition-resource-name";
pub(super) const EXTERNAL_NAME: &str = "crossplane.io/external-name";
pub(super) const COMPOSITE_LABEL: &str = "crossplane.io/composite";
pub(super) const CLAIM_LABELS: [&str; 2] =
    ["crossplane.io/claim-name", "crossplane.io/claim-namespace"];
/// An existing part keeps these, whatever a function says.
const FIXED_METADATA: [&str; 3] = ["name", "generateName", "namespace"];

pub(super) fn is_fixed(field: &FieldPath) -> bool {
    FIXED_METADATA.iter().any(|key| *field == FieldPath::from("metadata").key(key))
}

pub(super) fn set_metadata(object: &mut Value, section: &str, key: &str, value: impl Into<Value>) {
    FieldPath::from("metadata").key(section).key(key).set(object, Some(value.into()));
}

/// What Crossplane sends to the API server for a part that a function has asked for.
pub(super) fn applied(
    name: &str,
    desired: &Value,
    composite: &Value,
    existing: Option<&Value>,
) -> Value {
    let (mut part, owner) = (desired.clone(), &composite["metadata"]);
    let field = |key| FieldPath::from("metadata").key(key);
    for key in FIXED_METADATA.into_iter().filter(|_| existing.is_some()) {
        field(key).set(&mut part, existing.and_then(|it| field(key).find(it)).cloned());
    }
    if let Some(namespace) = owner.get("namespace") {
        field("namespace").set(&mut part, Some(namespace.clone()));
    }
    set_metadata(&mut part, "annotations", NAME_IN_COMPOSITION, name);
    for key in CLAIM_LABELS.into_iter().chain([COMPOSITE_LABEL]) {
        if let Some(value) = owner["labels"].get(key) {
            set_metadata(&mut part, "labels", key, value.clone());
        }
    }
    let reference = json!({
        "apiVersion": composite["apiVersion"], "kind": composite["kind"], "name": owner["name"],
        "uid": owner["uid"], "controller": true, "blockOwnerDeletion": true,
    });
    let metadata = &mut part["metadata"];
    metadata["ownerReferences"] =
        items(&metadata["ownerReferences"]).cloned().chain([reference]).collect();
    if text(&metadata["name"]).is_empty() {
        if text(&metadata["generateName"]).is_empty() {
            metadata["generateName"] =
                format!("{}-", text(&owner["labels"][COMPOSITE_LABEL])).into();
        }
        metadata["name"] =
            generated_name(text(&metadata["generateName"]), text(&owner["uid"]), name).into();
    }
    part
}

/// The prefix, and a hash that keeps the whole within 63 characters.
fn generated_name(prefix: &str, owner_uid: &str, part: &str) -> String {
    let stem = prefix.strip_suffix('-').unwrap_or(prefix);
    let stem: String = stem.chars().take(50).collect();
    format!("{stem}-{}", &hex::encode(Sha256::digest(format!("{owner_uid}{part}")))[..12])
}

/// What a change of it can mean to an existing part.
pub(super) fn settings(part: &Value) -> Value {
    let mut settings = part.clone();
    for field in ["apiVersion", "kind", "status"] {
        FieldPath::from(field).set(&mut settings, None);
    }
    for key in FIXED_METADATA.into_iter().chain(["creationTimestamp"]) {
        FieldPath::from("metadata").key(key).set(&mut settings, None);
    }
    // Having no labels is no setting.
    let is_set = |it: &Value| it.as_object().is_none_or(|it| !it.is_empty());
    if let Some(Value::Object(metadata)) = settings.get_mut("metadata") {
        metadata.retain(|_, it| is_set(it));
    }
    if let Value::Object(fields) = &mut settings {
        fields.retain(|key, it| key != "metadata" || is_set(it));
    }
    settings
}

/// Under one name, another kind is another object.
pub(super) fn is_same_kind(one: &Value, other: &Value) -> bool {
    let [one, other] = [one, other].map(ObjectRef::of);
    (one.group(), &one.kind) == (other.group(), &other.kind)
}

pub(super) fn is_secret(part: &Value) -> bool {
    ObjectRef::of(part).is_secret()
}

pub(super) fn is_managed(part: &Value) -> bool {
    part["spec"]["forProvider"].is_object()
}
