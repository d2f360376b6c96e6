//! What server-side apply makes of an update, which is not always the new manifest.
//!
//! It merges the manifest into the live object and then removes what only the old manifest had. So
//! defaults stay, an object that loses all its fields becomes `null`, and an emptied set vanishes.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::node::{ListType, Node};
use super::report::invalid;
use crate::model::{Code, Fault};

/// One place in the three objects.
#[derive(Clone, Copy)]
struct Place<'a> {
    old: Option<&'a Value>,
    live: Option<&'a Value>,
    new: Option<&'a Value>,
}

/// `live` is what the server has stored for `old`.
pub fn update(root: &Node, old: &Value, live: &Value, new: &Value) -> Value {
    let whole = Place { old: Some(old), live: Some(live), new: Some(new) };
    let mut merged = merge(root, whole).filter(Value::is_object).unwrap_or_else(|| new.clone());
    if let (Some(merged), Some(metadata)) = (merged.as_object_mut(), new.get("metadata")) {
        merged.insert("metadata".to_owned(), metadata.clone());
    }
    merged
}

/// Adds to `stored` those entries of defaulted lists and maps that `live` still has. They are
/// there when a manifest first left the field out and later wrote it, and no manifest shows them.
pub fn keep_defaults(node: &Node, stored: &mut Value, live: &Value) {
    let default = node.default.as_ref();
    match stored {
        Value::Object(own) if !node.is_atomic_map => {
            for (key, _) in fields(default) {
                if let Some(value) = live.get(key).filter(|_| !own.contains_key(key)) {
                    own.insert(key.clone(), value.clone());
                }
            }
            for (key, value) in own {
                if let (Some(node), Some(live)) = (node.field(key), live.get(key)) {
                    keep_defaults(node, value, live);
                }
            }
        }
        Value::Array(own) if default.is_some() => {
            let mut lacking: HashSet<_> =
                items(default).filter_map(|item| node.identity(item)).collect();
            for identity in own.iter().filter_map(|item| node.identity(item)) {
                lacking.remove(&identity);
            }
            let is_kept =
                |item: &&Value| node.identity(item).is_some_and(|it| lacking.contains(&it));
            own.splice(..0, items(Some(live)).filter(is_kept).cloned());
        }
        _ => {}
    }
}

/// Rewords a fault that the merge caused, since the manifest itself looks right.
pub fn explain(fault: &mut Fault, manifest: &Value, effective: &Value) {
    let (what, hint) = match (fault.field.find(manifest), fault.field.find(effective)) {
        (Some(Value::Object(_) | Value::Array(_)), Some(Value::Null)) => {
            ("turns it into null", "leave the field out instead, or keep something in it")
        }
        (Some(_), None) if fault.code == Code::Required => {
            ("removes it, and it is required", "keep something in it")
        }
        _ => return,
    };
    let message = format!("cannot be emptied by an update: server-side apply {what}");
    *fault = invalid(&fault.field, message).with_hint(hint);
}

fn merge(node: &Node, place: Place) -> Option<Value> {
    let merged: Value = match (place.live, place.new) {
        (live, None) => return live.cloned(),
        (Some(Value::Object(live)), Some(Value::Object(_) | Value::Null))
            if !node.is_atomic_map && !live.is_empty() =>
        {
            merge_fields(node, place).into()
        }
        (Some(Value::Array(live)), Some(Value::Array(_) | Value::Null))
            if node.list_type != ListType::Atomic && !live.is_empty() =>
        {
            merge_items(node, place).into()
        }
        (_, new) => return new.cloned(),
    };
    let is_empty = merged.as_object().is_some_and(Map::is_empty) || merged == Value::Array(vec![]);
    Some(if is_empty { Value::Null } else { merged })
}

fn merge_fields(node: &Node, place: Place) -> Map<String, Value> {
    let anything = Node::default();
    let only_live = fields(place.live).filter(|(key, _)| field(place.new, key).is_none());
    let merged = fields(place.new).chain(only_live).filter_map(|(key, _)| {
        let [old, live, new] = [place.old, place.live, place.new].map(|it| field(it, key));
        let is_claimed = |value: Option<&Value>| value.is_some_and(|it| claims(node, key, it));
        if is_claimed(old) && is_claimed(live) && !is_claimed(new) {
            return None;
        }
        Some((key.clone(), merge(node.field(key).unwrap_or(&anything), Place { old, live, new })?))
    });
    merged.collect()
}

fn merge_items(node: &Node, place: Place) -> Vec<Value> {
    let by_identity = |list| -> HashMap<_, _> {
        items(list).filter_map(|item| Some((node.identity(item)?, item))).collect()
    };
    let (old, live) = (by_identity(place.old), by_identity(place.live));
    let merged = items(place.new).filter_map(|item| match (&node.items, node.identity(item)) {
        (Some(schema), Some(identity)) => {
            let [old, live] = [&old, &live].map(|it| it.get(&identity).copied());
            merge(schema, Place { old, live, new: Some(item) })
        }
        _ => Some(item.clone()),
    });
    let written: HashSet<_> =
        by_identity(place.new).into_keys().chain(old.keys().cloned()).collect();
    let is_default = |item: &&Value| node.identity(item).is_some_and(|it| !written.contains(&it));
    items(place.live).filter(is_default).cloned().chain(merged).collect()
}

/// Whether a manifest that has `value` under `key` owns that field. An empty set owns nothing.
fn claims(parent: &Node, key: &str, value: &Value) -> bool {
    match (parent.properties.get(key), value) {
        (Some(node), Value::Object(fields)) if !node.is_atomic_map && !fields.is_empty() => {
            fields.iter().any(|(key, value)| claims(node, key, value))
        }
        (Some(node), Value::Array(items)) => {
            node.list_type == ListType::Atomic || !items.is_empty()
        }
        _ => true,
    }
}

fn field<'a>(object: Option<&'a Value>, key: &str) -> Option<&'a Value> {
    object?.get(key)
}

fn fields(object: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    object.and_then(Value::as_object).into_iter().flatten()
}

fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.and_then(Value::as_array).into_iter().flatten()
}
