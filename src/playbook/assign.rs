//! Writes one field of a manifest without losing the defaults around it.

use serde_json::Value;

use crate::model::{FieldPath, Step};

/// Sets a field that the manifest may so far have left to a default, as `effective` shows it.
pub fn set(manifest: &mut Value, effective: &Value, field: &FieldPath, value: Value) {
    let (mut own, mut defaulted) = (manifest, effective);
    for step in field.steps() {
        (own, defaulted) = match step {
            Step::Key(key) if own.is_object() || own.is_null() => (&mut own[key], &defaulted[key]),
            Step::Index(at) if defaulted.get(at).is_some() => {
                if own.get(at).is_none() {
                    own.clone_from(defaulted);
                }
                (&mut own[at], &defaulted[at])
            }
            _ => return,
        };
        // An object that is written loses the default that it had as a whole.
        if own.is_null() {
            own.clone_from(defaulted);
        }
    }
    *own = value;
}
