//! The group that a resource belongs to.

use serde::Deserialize;
use serde_json::Value;

/// The annotation, or label, that names an owner.
#[derive(Debug, Clone, Deserialize)]
pub struct OwnerKey(String);

impl OwnerKey {
    pub fn read<'a>(&self, object: &'a Value) -> Option<&'a str> {
        let metadata = &object["metadata"];
        metadata["annotations"][&self.0].as_str().or_else(|| metadata["labels"][&self.0].as_str())
    }

    /// Writes an annotation, since group names such as `group:default/payments` fit no label.
    pub fn write(&self, object: &mut Value, owner: &str) {
        // Annotations of the wrong shape are left for the schema to refuse.
        if let Some(metadata) = object.get_mut("metadata").filter(|it| it.is_object())
            && let annotations @ (Value::Null | Value::Object(_)) = &mut metadata["annotations"]
        {
            annotations[&self.0] = owner.into();
        }
    }
}

impl Default for OwnerKey {
    fn default() -> Self {
        Self("claimdesk.io/owner".to_owned())
    }
}

impl From<String> for OwnerKey {
    fn from(key: String) -> Self {
        Self(key)
    }
}
