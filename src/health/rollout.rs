//! Whether a live object holds what Git wants. Crossplane adds to the live spec, so what is
//! wanted need only be a part of it.

use serde_json::Value;

use crate::model::FieldPath;

/// Crossplane overwrites these with its own choice.
const REWRITTEN: [&str; 2] = ["compositionRef", "compositionRevisionRef"];
const COMPARED: [&str; 3] = ["spec", "metadata.labels", "metadata.annotations"];

/// The first field that `wanted` sets and `live` does not have so.
pub fn first_difference(wanted: &Value, live: &Value) -> Option<FieldPath> {
    compared(wanted, live).find_map(|at| difference(at.find(wanted)?, or_null(at.find(live)), &at))
}

/// The first field that was dropped between `before` and `wanted`, and that `live` still has.
pub fn first_leftover(before: &Value, wanted: &Value, live: &Value) -> Option<FieldPath> {
    compared(wanted, live)
        .find_map(|at| leftover(at.find(before)?, or_null(at.find(wanted)), at.find(live)?, &at))
}

/// Another API version may spell its spec differently, so then only metadata is compared.
fn compared(wanted: &Value, live: &Value) -> impl Iterator<Item = FieldPath> {
    let other_version = wanted["apiVersion"] != live["apiVersion"];
    COMPARED.into_iter().skip(usize::from(other_version)).map(FieldPath::from)
}

fn or_null(value: Option<&Value>) -> &Value {
    value.unwrap_or(&Value::Null)
}

fn own_fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten().filter(|(key, _)| !REWRITTEN.contains(&key.as_str()))
}

fn difference(wanted: &Value, live: &Value, at: &FieldPath) -> Option<FieldPath> {
    match (wanted, live) {
        // The API server drops or defaults a null.
        (Value::Null, _) => None,
        (Value::Object(_), Value::Object(_) | Value::Null) => {
            own_fields(wanted).find_map(|(key, value)| difference(value, &live[key], &at.key(key)))
        }
        (Value::Array(wanted), Value::Array(live)) if wanted.len() == live.len() => {
            let mut pairs = wanted.iter().zip(live).enumerate();
            pairs.find_map(|(index, (wanted, live))| difference(wanted, live, &at.index(index)))
        }
        (Value::Array(wanted), Value::Null) if wanted.is_empty() => None,
        (Value::Number(wanted), Value::Number(live)) if wanted.as_f64() == live.as_f64() => None,
        _ => (wanted != live).then(|| at.clone()),
    }
}

fn leftover(before: &Value, wanted: &Value, live: &Value, at: &FieldPath) -> Option<FieldPath> {
    match before {
        Value::Object(_) => own_fields(before)
            .find_map(|(key, value)| leftover(value, &wanted[key], &live[key], &at.key(key))),
        Value::Array(items) if !wanted.is_null() => {
            items.iter().enumerate().find_map(|(index, item)| {
                leftover(item, wanted.get(index)?, live.get(index)?, &at.index(index))
            })
        }
        _ => (wanted.is_null() && !live.is_null() && live == before).then(|| at.clone()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_crossplane_adds_is_no_difference() {
        let wanted = json!({"spec": {"size": 2.0, "pools": [{"name": "a"}], "gone": null}});
        let live =
            json!({"spec": {"size": 2, "pools": [{"name": "a", "min": 1}], "crossplane": {}}});
        assert_eq!(first_difference(&wanted, &live), None);
    }

    #[test]
    fn an_old_value_is_named() {
        let wanted = json!({"spec": {"pools": [{"max": 5}]}});
        let live = json!({"spec": {"pools": [{"max": 3}]}});
        assert_eq!(first_difference(&wanted, &live), Some("spec.pools[0].max".into()));
    }

    #[test]
    fn a_dropped_field_has_to_be_gone() {
        let before = json!({"spec": {"size": 1, "pools": [{"spot": true}]}});
        let wanted = json!({"spec": {"size": 1, "pools": [{}]}});
        assert_eq!(first_leftover(&before, &wanted, &before), Some("spec.pools[0].spot".into()));
        assert_eq!(first_leftover(&before, &wanted, &wanted), None);
    }
}
