//! Whether a live object holds what Git wants. Crossplane adds to the live spec, so what is
//! wanted need only be a part of it.

use serde_json::Value;

use crate::model::FieldPath;

/// Crossplane overwrites these with its own choice.
const REWRITTEN: [&str; 2] = ["compositionRef", "compositionRevisionRef"];
pub(super) const COMPARED: [&str; 3] = ["spec", "metadata.labels", "metadata.annotations"];

/// The first field that `wanted` sets and `live` does not have so.
pub fn first_difference(wanted: &Value, live: &Value) -> Option<FieldPath> {
    differences(wanted, live).into_iter().next()
}

pub(super) fn differences(wanted: &Value, live: &Value) -> Vec<FieldPath> {
    let is_other_version = wanted["apiVersion"] != live["apiVersion"];
    let mut differences = Vec::new();
    for at in COMPARED.map(FieldPath::from) {
        compare(or_null(at.find(wanted)), or_null(at.find(live)), &at, &mut differences);
    }
    // Seen through another API version, the live spec may have no place for a field.
    let is_hidden = |at: &FieldPath| {
        is_other_version
            && at.steps().starts_with(FieldPath::from("spec").steps())
            && at.find(live).is_none()
    };
    differences.retain(|at| !is_hidden(at));
    differences
}

/// The first field that was dropped between `before` and `wanted`, and that `live` still has.
pub fn first_leftover(before: &Value, wanted: &Value, live: &Value) -> Option<FieldPath> {
    let mut compared = COMPARED.into_iter().map(FieldPath::from);
    compared
        .find_map(|at| leftover(at.find(before)?, or_null(at.find(wanted)), at.find(live)?, &at))
}

/// A newly chosen Composition or pinned revision that `live` does not have yet.
pub fn pending_choice(before: &Value, wanted: &Value, live: &Value) -> Option<FieldPath> {
    ["spec", "spec.crossplane"].into_iter().map(FieldPath::from).find_map(|at| {
        // Under the automatic policy, Crossplane keeps the revision at the newest.
        let is_pinned =
            at.key("compositionUpdatePolicy").find(wanted).is_some_and(|it| it == "Manual");
        let mut choices = REWRITTEN.iter().take(1 + usize::from(is_pinned)).map(|key| at.key(key));
        choices.find(|it| {
            it.find(wanted)
                .is_some_and(|new| Some(new) != it.find(before) && Some(new) != it.find(live))
        })
    })
}

fn or_null(value: Option<&Value>) -> &Value {
    value.unwrap_or(&Value::Null)
}

fn own_fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten().filter(|(key, _)| !REWRITTEN.contains(&key.as_str()))
}

fn compare(wanted: &Value, live: &Value, at: &FieldPath, differences: &mut Vec<FieldPath>) {
    match (wanted, live) {
        // The API server drops or defaults a null.
        (Value::Null, _) => {}
        (Value::Object(_), Value::Object(_) | Value::Null) => {
            own_fields(wanted)
                .for_each(|(key, it)| compare(it, &live[key], &at.key(key), differences));
        }
        (Value::Array(wanted), Value::Array(live)) if wanted.len() == live.len() => {
            for (index, (wanted, live)) in wanted.iter().zip(live).enumerate() {
                compare(wanted, live, &at.index(index), differences);
            }
        }
        (Value::Array(wanted), Value::Null) if wanted.is_empty() => {}
        (Value::Number(wanted), Value::Number(live)) if wanted.as_f64() == live.as_f64() => {}
        _ => differences.extend((wanted != live).then(|| at.clone())),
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
    fn another_version_is_compared_where_it_has_the_field() {
        let wanted = json!({"apiVersion": "a/v1", "spec": {"onlyInV1": true, "size": 2}});
        let live = |size| json!({"apiVersion": "a/v2", "spec": {"size": size}});
        assert_eq!(first_difference(&wanted, &live(1)), Some("spec.size".into()));
        assert_eq!(first_difference(&wanted, &live(2)), None);
    }

    #[test]
    fn a_new_composition_or_pinned_revision_has_to_arrive() {
        for (key, policy, is_awaited) in [
            ("compositionRef", "Automatic", true),
            ("compositionRevisionRef", "Manual", true),
            ("compositionRevisionRef", "Automatic", false),
        ] {
            let with = |name| json!({"spec": {"crossplane": {key: {"name": name}, "compositionUpdatePolicy": policy}}});
            assert_eq!(
                pending_choice(&with("old"), &with("new"), &with("old")).is_some(),
                is_awaited
            );
            assert_eq!(pending_choice(&with("old"), &with("new"), &with("new")), None);
        }
    }

    #[test]
    fn a_dropped_field_has_to_be_gone() {
        let before = json!({"spec": {"size": 1, "pools": [{"spot": true}]}});
        let wanted = json!({"spec": {"size": 1, "pools": [{}]}});
        assert_eq!(first_leftover(&before, &wanted, &before), Some("spec.pools[0].spot".into()));
        assert_eq!(first_leftover(&before, &wanted, &wanted), None);
    }
}
