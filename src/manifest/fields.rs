//! The change to a manifest, field by field.

use std::collections::HashMap;

use serde_json::Value;

use super::scalar;
use crate::model::FieldPath;

/// Null stands for a field that is absent.
#[derive(Debug, PartialEq)]
pub struct Difference<'a> {
    pub field: FieldPath,
    pub old: &'a Value,
    pub new: &'a Value,
}

/// The smallest parts that differ. A list item that comes or goes is one part.
pub fn differences<'a>(old: &'a Value, new: &'a Value) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    compare(FieldPath::root(), old, new, &mut found);
    found
}

/// Whether the two say the same of one resource. A file may leave the namespace to its delivery,
/// and kustomize drops labels and annotations that are empty.
pub fn is_same_object(one: &Value, other: &Value) -> bool {
    one == other || object_differences(one, other).is_empty()
}

/// The [`differences`] that [`is_same_object`] goes by.
pub fn object_differences<'a>(old: &'a Value, new: &'a Value) -> Vec<Difference<'a>> {
    let is_blank =
        |it: &Value| it.is_null() || it.as_object().is_some_and(serde_json::Map::is_empty);
    let mut found = differences(old, new);
    found.retain(|it| match it.field.to_string().as_str() {
        "metadata.namespace" => false,
        "metadata.labels" | "metadata.annotations" => !(is_blank(it.old) && is_blank(it.new)),
        _ => true,
    });
    found
}

/// Equality as the cluster sees it, where `1.0` is `1`.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => scalar::canonical(a) == scalar::canonical(b),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

fn compare<'a>(field: FieldPath, old: &'a Value, new: &'a Value, found: &mut Vec<Difference<'a>>) {
    let keys = |value: &'a Value| value.as_object().into_iter().flatten().map(|(key, _)| key);
    let is_map = |value: &Value| {
        value.is_null() || keys(old).chain(keys(new)).next().is_some() && value.is_object()
    };
    match (old, new) {
        _ if same(old, new) => {}
        _ if is_map(old) && is_map(new) => {
            for key in keys(old).chain(keys(new).filter(|key| old.get(key).is_none())) {
                compare(field.key(key), &old[key], &new[key], found);
            }
        }
        (Value::Array(old), Value::Array(new)) if let Some(pairs) = paired(old, new) => {
            for (index, old, new) in pairs {
                match old.is_null() || new.is_null() {
                    true => found.push(Difference { field: field.index(index), old, new }),
                    false => compare(field.index(index), old, new, found),
                }
            }
        }
        _ => found.push(Difference { field, old, new }),
    }
}

/// Each item beside what it becomes, if the items have names and keep their order, or else if
/// they are as many objects as before.
fn paired<'a>(old: &'a [Value], new: &'a [Value]) -> Option<Vec<(usize, &'a Value, &'a Value)>> {
    let names = |items: &'a [Value]| {
        let names: Vec<_> = items.iter().map(|it| it["name"].as_str()).collect::<Option<_>>()?;
        let places: HashMap<_, _> = names.iter().copied().zip(0_usize..).collect();
        (places.len() == names.len()).then_some((names, places))
    };
    let (Some((before, old_places)), Some((after, new_places))) = (names(old), names(new)) else {
        let pairs = old.iter().zip(new).enumerate().map(|(at, (old, new))| (at, old, new));
        return (old.len() == new.len() && old.iter().all(Value::is_object))
            .then(|| pairs.collect());
    };
    let stays = |name: &&&str| old_places.contains_key(*name) && new_places.contains_key(*name);
    let was = |name| old_places.get(name).map_or(&Value::Null, |at| &old[*at]);
    let gone = old.iter().enumerate().filter(|(at, _)| !new_places.contains_key(before[*at]));
    let pairs = (gone.map(|(at, item)| (at, item, &Value::Null)))
        .chain(new.iter().enumerate().map(|(at, item)| (at, was(after[at]), item)));
    before.iter().filter(stays).eq(after.iter().filter(stays)).then(|| pairs.collect())
}

/// What `old` became in `new`, done to `other` instead. Where both changed a field, `new` wins.
pub fn carry_over(old: &Value, new: &Value, other: &Value) -> Value {
    match (new, other) {
        _ if old == new => other.clone(),
        (Value::Object(ours), Value::Object(theirs)) => {
            let keys = theirs.keys().chain(ours.keys().filter(|key| !theirs.contains_key(*key)));
            let carried = keys.map(|key| (key, carry_over(&old[key], &new[key], &other[key])));
            carried
                .filter(|(key, it)| !it.is_null() || ours.get(*key).is_some_and(Value::is_null))
                .collect()
        }
        _ => new.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn told(old: Value, new: Value) -> Vec<String> {
        let line = |it: &Difference| format!("{} {} {}", it.field, it.old, it.new);
        differences(&old, &new).iter().map(line).collect()
    }

    #[test]
    fn each_field_is_told_with_both_values() {
        let old = json!({"a": 1.0, "b": {"c": true}, "zones": ["x", "y"]});
        let new = json!({"a": 1, "zones": ["x"], "d": {"e": "f", "g": {}}});
        assert_eq!(
            told(old, new),
            ["b.c true null", r#"zones ["x","y"] ["x"]"#, r#"d.e null "f""#, "d.g null {}"]
        );
    }

    #[test]
    fn list_items_are_followed_by_name_and_a_new_order_is_not_hidden() {
        let pool = |name, size| json!({"name": name, "size": size});
        assert_eq!(
            told(json!([pool("a", 1), pool("b", 2)]), json!([pool("b", 3)])),
            [r#"[0] {"name":"a","size":1} null"#, "[0].size 2 3"]
        );
        let swapped =
            told(json!([pool("a", 1), pool("b", 1)]), json!([pool("b", 1), pool("a", 1)]));
        assert_eq!(swapped.len(), 1);
    }

    #[test]
    fn a_change_is_carried_over_without_undoing_another() {
        let old = json!({"spec": {"size": 1, "gone": 1, "theirs": 1, "dropped": 1}});
        let new = json!({"spec": {"size": 2, "theirs": 1, "dropped": 1, "ours": 1}});
        let other = json!({"spec": {"size": 3, "gone": 1, "theirs": 2}, "more": 1});
        let carried = json!({"spec": {"size": 2, "theirs": 2, "ours": 1}, "more": 1});
        assert_eq!(carry_over(&old, &new, &other), carried);
    }
}
