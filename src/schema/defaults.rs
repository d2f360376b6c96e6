//! Fills an object in as the API server does before it validates.

use serde_json::Value;

use super::node::Node;

/// A default takes the place of a missing field, and of a `null` that the schema does not allow.
pub fn fill(node: &Node, value: &mut Value) {
    if let (true, false, Some(default)) = (value.is_null(), node.nullable, &node.default) {
        *value = default.clone();
    }
    match value {
        Value::Object(fields) => {
            for (key, property) in &node.properties {
                if let Some(default) = &property.default {
                    fields.entry(key).or_insert_with(|| default.clone());
                }
            }
            for (key, value) in fields {
                if let Some(field) = node.field(key) {
                    fill(field, value);
                }
            }
        }
        Value::Array(items) => {
            if let Some(schema) = &node.items {
                items.iter_mut().for_each(|item| fill(schema, item));
            }
        }
        _ => {}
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
