//! What a GitOps object is called in messages. A change records its delivery by this name, and the
//! live object is later found by it.

use serde_json::Value;

use super::settings::given;
use crate::model::text;

/// Such as "Kustomization flux-system/apps".
pub(super) fn title(kind: &str, namespace: Option<&str>, name: &str) -> String {
    namespace.map_or(format!("{kind} {name}"), |namespace| format!("{kind} {namespace}/{name}"))
}

/// The title of an object, in the namespace that it names itself.
pub fn title_of(object: &Value) -> String {
    let metadata = &object["metadata"];
    title(text(&object["kind"]), given(&metadata["namespace"]), text(&metadata["name"]))
}
