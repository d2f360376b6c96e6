//! Fills an object in as the API server does before it validates.

use serde_json::Value;

use super::node::Node;
use crate::manifest::Size;

/// A default takes the place of a missing field, and of a `null` that the schema does not allow.
///
/// Each item of a long list may get many, so it stops once they are more than a request may have,
/// and says what was too much.
pub fn fill(node: &Node, value: &mut Value) -> Result<(), String> {
    fill_within(node, value, &mut Size::default())
}

fn fill_within(node: &Node, value: &mut Value, added: &mut Size) -> Result<(), String> {
    let mut copy = |default: &Value| {
        *added = *added + Size::of(default);
        added.excess().map_or_else(|| Ok(default.clone()), Err)
    };
    if let (true, false, Some(default)) = (value.is_null(), node.nullable, &node.default) {
        *value = copy(default)?;
    }
    match (value, &node.items) {
        (Value::Object(fields), _) => {
            for (key, property) in &node.properties {
                if let Some(default) = &property.default
                    && !fields.contains_key(key)
                {
                    fields.insert(key.clone(), copy(default)?);
                }
            }
            fields.iter_mut().try_for_each(|(key, value)| {
                node.field(key).map_or(Ok(()), |field| fill_within(field, value, added))
            })
        }
        (Value::Array(items), Some(schema)) => {
            items.iter_mut().try_for_each(|item| fill_within(schema, item, added))
        }
        _ => Ok(()),
    }
}

/// Makes `2.0` the integer 2, as the conversion from YAML to JSON on the way to the server does.
pub fn with_plain_numbers(value: &Value) -> Value {
    let mut value = value.clone();
    normalize_numbers(&mut value);
    value
}

fn normalize_numbers(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(normalize_numbers),
        Value::Array(items) => items.iter_mut().for_each(normalize_numbers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().and_then(|it| it.to_string().parse::<i64>().ok()) {
                *number = whole.into();
            }
        }
        _ => {}
    }
}
