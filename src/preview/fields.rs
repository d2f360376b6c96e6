//! The fields in which a part changes, with no value that may be a secret.

use serde_json::Value;

use super::part::{EXTERNAL_NAME, settings};
use super::stand_ins::{LATER, SECRET};
use crate::catalog::{may_be_secret, names_secret};
use crate::manifest::{Difference, differences};
use crate::model::{FieldPath, PartField, Preview, Step, text};

const KNOWN_LATER: &str = "(known later)";
/// In bytes of JSON.
const LONGEST_TEXT: usize = 200;
const LONGEST_LIST: usize = 2000;
/// The data of a Secret or a ConfigMap, composed or wrapped. A resource's page shows none either.
const DATA: [&str; 3] = ["data", "stringData", "binaryData"];

pub(super) fn of_new(part: &Value) -> Vec<PartField> {
    let new = settings(part);
    let mut fields = differences(&Value::Null, &new);
    fields.retain(|it| it.new.as_object().is_none_or(|it| !it.is_empty()));
    // The part itself has that.
    fields.retain(|it| it.field.steps().last().is_none_or(|key| !key.is_among(&[EXTERNAL_NAME])));
    fields.into_iter().map(|it| shown(it, &[&new])).collect()
}

/// `existing` is the part on the cluster, which has its defaults and what the provider has filled in.
pub(super) fn of_update(old: &Value, new: &Value, existing: &Value) -> Vec<PartField> {
    let (old, new) = (settings(old), settings(new));
    let field = |it: Difference| {
        let actual = it.field.find(existing).unwrap_or_default();
        let is_so_already = !it.new.is_null() && differences(actual, it.new).is_empty();
        let before = if it.old.is_null() { actual } else { it.old };
        (!is_so_already)
            .then(|| shown(Difference { field: it.field, old: before, new: it.new }, &[&old, &new]))
    };
    differences(&old, &new).into_iter().filter_map(field).collect()
}

/// What `existing` has of the fields that `new` sets, for when the old spec cannot be rendered.
pub(super) fn narrowed(existing: &Value, new: &Value) -> Value {
    match (existing, new) {
        (Value::Object(_), Value::Object(fields)) => {
            let shared = fields.iter().filter(|(key, _)| !existing[key].is_null());
            shared.map(|(key, it)| (key, narrowed(&existing[key], it))).collect()
        }
        _ => existing.clone(),
    }
}

/// A Secret's keys without their values, also where an Object wraps it.
pub(super) fn without_secret_data(part: &mut Value) {
    for at in ["", "spec.forProvider.manifest"].map(FieldPath::from) {
        if at.find(part).is_some_and(|it| it["kind"] == "Secret") {
            let keys = DATA.iter().flat_map(|data| {
                let fields =
                    at.key(data).find(part).and_then(Value::as_object).into_iter().flatten();
                fields.map(|(key, _)| at.key(data).key(key))
            });
            keys.collect::<Vec<_>>()
                .iter()
                .for_each(|it| it.set(part, Some(Preview::HIDDEN.into())));
        }
    }
}

fn shown(Difference { field, old, new }: Difference, wholes: &[&Value]) -> PartField {
    let holder: FieldPath = field.steps().iter().rev().skip(1).rev().cloned().collect();
    let is_private = wholes.iter().filter_map(|it| holder.find(it)).any(is_private_pair)
        && field.steps().last().is_some_and(|it| it.is_among(&["value"]));
    let [before, after] = [old, new].map(|value| match masked(&field, value, is_private) {
        list if list.to_string().len() > LONGEST_LIST => Preview::HIDDEN.into(),
        value => value,
    });
    PartField { field, before, after, immutable: false }
}

/// A variable or a Helm parameter carries its name beside its value.
fn is_private_pair(holder: &Value) -> bool {
    ["name", "key"].iter().any(|key| names_secret(text(&holder[key])))
}

fn masked(at: &FieldPath, value: &Value, is_private: bool) -> Value {
    match value {
        Value::Null => Value::Null,
        Value::Array(items) => items.iter().map(|it| masked(at, it, is_private)).collect(),
        Value::Object(fields) => {
            let is_pair = is_private_pair(value);
            let field =
                |key: &str, it| masked(&at.key(key), it, is_private || is_pair && key == "value");
            fields.iter().map(|(key, it)| (key, field(key, it))).collect()
        }
        _ if text(value).contains(LATER) => KNOWN_LATER.into(),
        _ => {
            let json = value.to_string();
            let is_hidden = is_private
                || at.steps().iter().any(|it: &Step| it.is_among(&DATA))
                || json.len() > LONGEST_TEXT
                || json.contains(SECRET)
                || may_be_secret(at, &json);
            if is_hidden { Preview::HIDDEN.into() } else { value.clone() }
        }
    }
}
