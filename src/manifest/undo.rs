//! Taking one change out of a manifest that may have changed again since.

use itertools::Itertools;
use serde_json::Value;

use super::fields::same;
use crate::model::FieldPath;

/// `now` without the change from `old` to `new`, or the fields of it that have changed again.
pub fn undo(old: &Value, new: &Value, now: &Value) -> Result<Value, Vec<FieldPath>> {
    let mut conflicts = Vec::new();
    let undone = undo_at(&FieldPath::root(), [old, new, now], &mut conflicts);
    if conflicts.is_empty() { Ok(undone) } else { Err(conflicts) }
}

fn undo_at(at: &FieldPath, sides: [&Value; 3], conflicts: &mut Vec<FieldPath>) -> Value {
    let [old, new, now] = sides;
    if same(old, new) || same(old, now) {
        return now.clone();
    }
    if same(new, now) {
        return old.clone();
    }
    if sides.iter().all(|it| it.is_object() || it.is_null()) {
        let keys =
            [now, old, new].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
        let field = |key: &String| {
            (key.clone(), undo_at(&at.key(key), sides.map(|it| &it[key]), conflicts))
        };
        let fields: serde_json::Map<_, _> =
            keys.unique().map(field).filter(|(_, it)| !it.is_null()).collect();
        return if fields.is_empty() && old.is_null() { Value::Null } else { fields.into() };
    }
    if let [Some(old), Some(new), Some(now)] = sides.map(named_items) {
        let names = [&now, &old, &new].into_iter().flat_map(|it| it.keys()).unique();
        let item = |(index, name)| {
            let sides = [&old, &new, &now].map(|it| it.get(name).unwrap_or_default());
            undo_at(&at.index(index), sides, conflicts)
        };
        let is_whole = |it: &Value| it["name"].is_string();
        let items = Vec::from_iter(names.enumerate().map(item).filter(|it| !it.is_null()));
        // What is left of an item that the change brought is a later change to it.
        if items.iter().all(is_whole) {
            return items.into();
        }
    }
    conflicts.push(at.clone());
    now.clone()
}

/// A list's items by their names, if each has one of its own.
fn named_items(list: &Value) -> Option<serde_json::Map<String, Value>> {
    let items = list.as_array()?;
    let named = |item: &Value| Some((item["name"].as_str()?.to_owned(), item.clone()));
    let by_name: serde_json::Map<_, _> = items.iter().map(named).collect::<Option<_>>()?;
    (by_name.len() == items.len()).then_some(by_name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn later_changes_to_other_fields_stay() {
        let old = json!({"size": 1, "dropped": true});
        let new = json!({"size": 2, "tags": {"ours": "a"}});
        let now = json!({"size": 2, "tags": {"ours": "a", "theirs": "b"}, "more": 1});
        let undone = json!({"size": 1, "dropped": true, "tags": {"theirs": "b"}, "more": 1});
        assert_eq!(undo(&old, &new, &now), Ok(undone.clone()));
        assert_eq!(undo(&old, &new, &undone), Ok(undone));
    }

    #[test]
    fn a_later_change_to_the_same_field_is_named() {
        let [old, new, now] = [1, 2, 3].map(|it| json!({"spec": {"size": it, "zones": [it]}}));
        assert_eq!(undo(&old, &new, &now), Err(vec!["spec.size".into(), "spec.zones".into()]));
    }

    #[test]
    fn list_items_are_followed_by_name() {
        let pool = |name, size| json!({"name": name, "size": size});
        let (old, new) = (json!([pool("a", 1)]), json!([pool("a", 2), pool("b", 1)]));
        let now = json!([pool("first", 9), pool("a", 2), pool("b", 1)]);
        assert_eq!(undo(&old, &new, &now), Ok(json!([pool("first", 9), pool("a", 1)])));
        let built_on = json!([pool("a", 2), {"name": "b", "size": 1, "spot": true}]);
        assert!(undo(&old, &new, &built_on).is_err());
    }
}
