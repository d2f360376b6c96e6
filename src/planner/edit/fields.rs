//! From the difference of two rendered objects to what has to be written.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde_json::Value;

use crate::delivery::escape;
use crate::inventory::Object;
use crate::manifest::{differences, object_differences};
use crate::model::{FieldPath, Step};

/// One field as it is to be written. None takes it out.
#[derive(Clone)]
pub struct Assignment {
    pub field: FieldPath,
    pub value: Option<Value>,
}

/// What makes `object` into `new`. A list is one field, as it is to a patch. `written` is its
/// manifest, whose variables stay wherever their value does.
pub fn assignments(object: &Object, new: &Value, written: &Value) -> Vec<Assignment> {
    let old = &*object.value;
    let mut fields: Vec<FieldPath> = Vec::new();
    for difference in object_differences(old, new) {
        let keys = difference.field.steps().iter().take_while(|it| matches!(it, Step::Key(_)));
        let mut field = FieldPath::from_iter(keys.cloned());
        // A map that goes is one field too, or it would stay behind empty.
        while let Some((_, above)) = field.steps().split_last()
            && let above = FieldPath::from_iter(above.iter().cloned())
            && above.find(new).is_none_or(Value::is_null)
            && !above.steps().is_empty()
        {
            field = above;
        }
        fields.push(field);
    }
    let assignment = |field: FieldPath| {
        let [old, written] = [old, written].map(|it| field.find(it).unwrap_or(&Value::Null));
        let new = field.find(new).filter(|it| !it.is_null());
        let value = new.map(|new| {
            if object.has_substitution() { unsubstituted(old, new, written) } else { new.clone() }
        });
        Assignment { field, value }
    };
    fields.into_iter().unique().map(assignment).collect()
}

/// Keys leave a map in one pass, since taking out each by itself would move all that follow it.
pub fn assign_all<'a>(document: &mut Value, assignments: impl IntoIterator<Item = &'a Assignment>) {
    let mut leaving = HashMap::<&[Step], HashSet<&str>>::new();
    for Assignment { field, value } in assignments {
        match (field.steps().split_last(), value) {
            (Some((Step::Key(key), above)), None) => {
                _ = leaving.entry(above).or_default().insert(key)
            }
            _ => field.set(document, value.clone()),
        }
    }
    for (above, keys) in leaving {
        let pointer = FieldPath::from_iter(above.iter().cloned()).pointer();
        if let Some(map) = document.pointer_mut(&pointer).and_then(Value::as_object_mut) {
            map.retain(|key, _| !keys.contains(key.as_str()));
        }
    }
}

/// What Flux turns into `new`, given that it turns `written` into `old`.
fn unsubstituted(old: &Value, new: &Value, written: &Value) -> Value {
    match (old, new, written) {
        // A patch may have replaced what is written, and the proof tells.
        _ if old == new
            && crate::manifest::invites_substitution(written)
            && has_same_shape(old, written) =>
        {
            written.clone()
        }
        (Value::Array(old), Value::Array(new), Value::Array(written))
            if old.len() == written.len() =>
        {
            let item = |(index, item): (usize, &Value)| {
                let before =
                    old.iter().position(|it| it == item).or((index < old.len()).then_some(index));
                before
                    .map_or_else(|| escape(item), |at| unsubstituted(&old[at], item, &written[at]))
            };
            new.iter().enumerate().map(item).collect()
        }
        (Value::Object(_), Value::Object(new), Value::Object(_)) => {
            let key =
                |key: &String| escape(&key.as_str().into()).as_str().unwrap_or(key).to_owned();
            new.iter()
                .map(|(name, it)| (key(name), unsubstituted(&old[name], it, &written[name])))
                .collect()
        }
        _ => escape(new),
    }
}

/// Whether the two differ only where `written` has variables.
fn has_same_shape(old: &Value, written: &Value) -> bool {
    differences(old, written).iter().all(|it| crate::manifest::invites_substitution(it.new))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_stays_of_a_map_keeps_its_order() {
        let mut document = json!({"a": 1, "m/n": {"x": 1, "y": 2, "z": 3, "w": 4}, "b": 2});
        let assignment = |keys: &[&str], value| Assignment {
            field: keys.iter().map(|it| Step::Key((*it).into())).collect(),
            value,
        };
        let assignments = [
            assignment(&["m/n", "z"], None),
            assignment(&["m/n", "v"], Some(json!(5))),
            assignment(&["m/n", "x"], None),
            assignment(&["missing", "x"], None),
            assignment(&["a"], None),
        ];
        assign_all(&mut document, &assignments);
        assert_eq!(document.to_string(), r#"{"m/n":{"y":2,"w":4,"v":5},"b":2}"#);
    }
}
