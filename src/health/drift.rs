//! Where the cluster differs from Git, and which fields will not hold still.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::rollout::{COMPARED, differences};
use crate::manifest::strip_server_fields;
use crate::model::{FieldPath, Step};

/// A field flips when it goes back to an earlier value this often within the window.
const RETURNS: usize = 3;
const WINDOW: SignedDuration = SignedDuration::from_hours(1);
const MOST_WRITES: usize = 16;
/// Crossplane sets these where Git does not.
const FILLED_IN: [&str; 9] = [
    "crossplane",
    "compositionRef",
    "compositionSelector",
    "compositionRevisionRef",
    "compositionRevisionSelector",
    "compositionUpdatePolicy",
    "compositeDeletePolicy",
    "writeConnectionSecretToRef",
    "publishConnectionDetailsTo",
];
const BINDINGS: [&str; 3] = ["resourceRef", "resourceRefs", "claimRef"];

#[derive(Debug, PartialEq, Serialize, ToSchema)]
pub struct Drift {
    pub state: DriftState,
    pub fields: Vec<DriftedField>,
    /// Fields that keep going back and forth, as they do when two controllers fight.
    pub flipping: Vec<FlippingField>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DriftState {
    InSync,
    Drifted,
    NotInGit,
    NotOnCluster,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
pub struct DriftedField {
    #[schema(value_type = String)]
    pub field: FieldPath,
    /// Null where that side does not have it.
    pub git: Value,
    pub live: Value,
    /// The field managers that own it on the cluster.
    pub managers: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct FlippingField {
    #[schema(value_type = String)]
    pub field: FieldPath,
    pub values: Vec<Value>,
    /// The field managers that wrote them.
    pub managers: Vec<String>,
}

impl Drift {
    /// Whether [`Self::between`] would name a field.
    pub fn exists(git: &Value, live: &Value) -> bool {
        !drifted_fields(git, live).is_empty()
    }

    /// Both sides come with the defaults of their schema.
    pub fn between(
        git: Option<&Value>,
        live: Option<&Value>,
        flipping: Vec<FlippingField>,
    ) -> Self {
        let (Some(git), Some(live)) = (git, live) else {
            let state =
                if live.is_some() { DriftState::NotInGit } else { DriftState::NotOnCluster };
            return Self { state, fields: Vec::new(), flipping };
        };
        let fields = drifted_fields(git, live);
        let describe = |field: FieldPath| DriftedField {
            git: value_at(&field, git),
            live: value_at(&field, live),
            managers: managers(live, &field).collect(),
            field,
        };
        let state = if fields.is_empty() && flipping.is_empty() {
            DriftState::InSync
        } else {
            DriftState::Drifted
        };
        Self { state, fields: fields.into_iter().map(describe).collect(), flipping }
    }
}

fn drifted_fields(git: &Value, live: &Value) -> Vec<FieldPath> {
    let mut fields = differences(git, live);
    // A managed resource's provider fills in any field, and another version has other fields.
    if git["apiVersion"] == live["apiVersion"] && live["spec"].get("forProvider").is_none() {
        let (spec, mut added) = (FieldPath::from("spec"), Vec::new());
        for (key, value) in live["spec"].as_object().into_iter().flatten() {
            let is_machinery = FILLED_IN.iter().chain(&BINDINGS).any(|it| it == key);
            if !is_machinery && git["spec"][key] != *value {
                changes(&git["spec"][key], value, &spec.key(key), &mut added);
            }
        }
        added.sort();
        fields.extend(added.into_iter().filter(|at| value_at(at, git).is_null()));
    }
    fields
}

/// The recent writes to one object's fields.
#[derive(Debug, Default)]
pub struct Flips(BTreeMap<FieldPath, VecDeque<Write>>);

#[derive(Debug)]
struct Write {
    at: Timestamp,
    value: Value,
    managers: Vec<String>,
}

impl Flips {
    pub fn note(&mut self, before: &Value, after: &Value, now: Timestamp) {
        self.0
            .retain(|_, writes| writes.back().is_some_and(|it| now.duration_since(it.at) < WINDOW));
        let compared = COMPARED.map(FieldPath::from);
        if compared.iter().all(|at| at.find(before) == at.find(after)) {
            return;
        }
        let (old, new, mut fields) = (written(before), written(after), Vec::new());
        for at in &compared {
            changes(&value_at(at, &old), &value_at(at, &new), at, &mut fields);
        }
        for field in fields {
            let write = |object| Write {
                at: now,
                value: value_at(&field, object),
                managers: managers(object, &field).collect(),
            };
            let writes = self.0.entry(field.clone()).or_insert_with(|| [write(before)].into());
            writes.push_back(write(after));
            if writes.len() > MOST_WRITES {
                writes.pop_front();
            }
        }
    }

    /// Of the writes after `since`, if that is given.
    pub fn flipping(&self, since: Option<Timestamp>, now: Timestamp) -> Vec<FlippingField> {
        let describe = |(field, writes): (&FieldPath, &VecDeque<Write>)| {
            let recent = writes
                .iter()
                .filter(|it| now.duration_since(it.at) < WINDOW && Some(it.at) > since);
            let (mut values, mut managers, mut returns) = (Vec::new(), BTreeSet::new(), 0);
            for write in recent {
                managers.extend(write.managers.iter().cloned());
                match values.contains(&write.value) {
                    true => returns += 1,
                    false => values.push(write.value.clone()),
                }
            }
            let managers = managers.into_iter().collect();
            (returns >= RETURNS).then(|| FlippingField { field: field.clone(), values, managers })
        };
        self.0.iter().filter_map(describe).collect()
    }
}

/// An object without what the API server, Crossplane and the GitOps tools keep in it.
fn written(live: &Value) -> Value {
    let mut object = live.clone();
    strip_server_fields(&mut object);
    if let Some(spec) = object.get_mut("spec").and_then(Value::as_object_mut) {
        spec.retain(|key, _| !BINDINGS.contains(&key.as_str()));
    }
    object
}

fn value_at(field: &FieldPath, object: &Value) -> Value {
    field.find(object).cloned().unwrap_or_default()
}

/// The fields in which two values differ, whichever has them.
fn changes(one: &Value, other: &Value, at: &FieldPath, found: &mut Vec<FieldPath>) {
    match (one, other) {
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
            let keys =
                [one, other].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
            for key in keys.collect::<BTreeSet<_>>() {
                changes(&one[key], &other[key], &at.key(key), found);
            }
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
            for (index, (one, other)) in one.iter().zip(other).enumerate() {
                changes(one, other, &at.index(index), found);
            }
        }
        _ => found.extend((one != other).then(|| at.clone())),
    }
}

/// Who owns a field, or the list that it is in. The mirror keeps each `fieldsV1` as text.
fn managers(object: &Value, field: &FieldPath) -> impl Iterator<Item = String> {
    let owns = |entry: &&Value| {
        let fields: Option<Value> = entry["fieldsV1"].as_str().and_then(|it| it.parse().ok());
        let mut keys = field.steps().iter().map_while(|step| match step {
            Step::Key(key) => Some(format!("f:{key}")),
            Step::Index(_) => None,
        });
        fields.is_some_and(|fields| keys.try_fold(&fields, |set, key| set.get(key)).is_some())
    };
    let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
    entries.filter(owns).filter_map(|it| it["manager"].as_str().map(str::to_owned))
}
