//! From the difference of two rendered objects to what has to be written.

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
        if !fields.contains(&field) {
            fields.push(field);
        }
    }
    let assignment = |field: FieldPath| {
        let [old, written] = [old, written].map(|it| field.find(it).unwrap_or(&Value::Null));
        let new = field.find(new).filter(|it| !it.is_null());
        let value = new.map(|new| {
            if object.has_substitution() { unsubstituted(old, new, written) } else { new.clone() }
        });
        Assignment { field, value }
    };
    fields.into_iter().map(assignment).collect()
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
