//! Getting around in objects and their schemas.

use serde_json::{Map, Value};

use crate::model::{FieldPath, Step};

/// The part of an OpenAPI schema that describes the value at `path`.
pub fn schema_at<'a>(root: &'a Value, path: &FieldPath) -> Option<&'a Value> {
    path.steps().iter().try_fold(root, schema_below)
}

pub fn schema_below<'a>(schema: &'a Value, step: &Step) -> Option<&'a Value> {
    let below = match step {
        Step::Key(key) => schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]),
        Step::Index(_) => &schema["items"],
    };
    below.is_object().then_some(below)
}

/// Every value in a document, parents first, each with its path.
pub fn values(root: &Value) -> impl Iterator<Item = (FieldPath, &Value)> {
    let mut pending = vec![(FieldPath::root(), root)];
    std::iter::from_fn(move || {
        let (path, value) = pending.pop()?;
        match value {
            Value::Object(fields) => {
                pending.extend(fields.iter().rev().map(|(key, it)| (path.key(key), it)));
            }
            Value::Array(items) => {
                pending.extend(items.iter().enumerate().rev().map(|(at, it)| (path.index(at), it)));
            }
            _ => {}
        }
        Some((path, value))
    })
}

/// The keys along a path, innermost first.
pub fn keys_upward(path: &FieldPath) -> impl Iterator<Item = &str> {
    path.steps().iter().rev().filter_map(|step| match step {
        Step::Key(key) => Some(key.as_str()),
        Step::Index(_) => None,
    })
}

/// The fields of the object under `key`, which is made if it is absent. `None` if something else
/// is there: that is the caller's text, for the schema to refuse.
pub fn fields_under<'a>(
    parent: &'a mut Map<String, Value>,
    key: &str,
) -> Option<&'a mut Map<String, Value>> {
    let value = parent.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = Map::new().into();
    }
    value.as_object_mut()
}

pub fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
