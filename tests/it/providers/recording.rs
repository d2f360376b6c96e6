//! The file of one case: for each scene, what changed and when.
//!
//! A line has `at`, the seconds since its scene began, and one of these:
//!
//! - `object` and `set`, a JSON Merge Patch. Conditions are keyed by their type, and the time `T+3`
//!   is three seconds into the scene.
//! - `gone`, an object that no longer exists.
//! - `cloud`, what PostgreSQL and the API server hold from then on.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

use crate::controllers::objects::PLACEHOLDER;
use crate::support::app::{text, with};
use crate::support::project;

/// A provider that retries notes each try. One such line in this time is enough.
const REPEATS: SignedDuration = SignedDuration::from_secs(5);

#[derive(Clone)]
pub struct Change {
    pub at: Timestamp,
    pub object: Value,
    pub is_gone: bool,
    pub cloud: Option<Vec<String>>,
}

fn file(case: &str) -> PathBuf {
    project(&format!("tests/fixtures/providers/recordings/{case}.yaml"))
}

/// Such as `Role/orders-1a2b`, for a reference to an object too.
pub fn key(kind: &Value, name: &Value) -> String {
    format!("{}/{}", text(kind), text(name))
}

pub fn save(case: &str, namespace: &str, scenes: &[(String, Timestamp)], mut changes: Vec<Change>) {
    // Each kind has a watch of its own, but etcd numbers the writes of all.
    let revision = |it: &Change| text(&it.object["metadata"]["resourceVersion"]).parse::<u64>();
    changes.sort_by_key(|it| revision(it).unwrap());
    for index in (1..changes.len()).rev() {
        changes[index - 1].at = changes[index - 1].at.min(changes[index].at);
    }

    let time = Regex::new(r#""(\d{4}-\d\d-\d\dT[\d:]+Z)""#).unwrap();
    let mut yaml =
        "# Recorded by tests/it/providers, from the real Crossplane and provider.\n".to_owned();
    let (mut writer, mut changes) = (Writer::default(), changes.into_iter().peekable());
    for (index, (scene, start)) in scenes.iter().enumerate() {
        yaml += &format!("{scene}:\n");
        let end = scenes.get(index + 1).map_or(Timestamp::MAX, |(_, next)| *next);
        while let Some(change) = changes.next_if(|it| it.at < end) {
            let at = (change.at.duration_since(*start).as_secs_f64() * 100.0).round() / 100.0;
            for line in writer.lines(change) {
                let line = with_time(at, line).to_string();
                let line = time.replace_all(&line, |found: &Captures| {
                    let time: Timestamp = found[1].parse().unwrap();
                    format!("\"T{:+}\"", time.duration_since(*start).as_secs())
                });
                yaml += &format!("  - {line}\n");
            }
        }
    }
    fs::write(file(case), yaml.replace(namespace, PLACEHOLDER)).unwrap();
}

fn with_time(at: f64, line: Map<String, Value>) -> Value {
    std::iter::once(("at".to_owned(), json!(at))).chain(line).collect()
}

#[derive(Default)]
struct Writer {
    /// Each object as its lines have it, and when the last was written.
    objects: BTreeMap<String, (Value, Timestamp)>,
    cloud: Vec<String>,
}

impl Writer {
    fn lines(&mut self, change: Change) -> Vec<Map<String, Value>> {
        let mut lines = Vec::new();
        if let Some(cloud) = change.cloud.filter(|it| *it != self.cloud) {
            lines.push(json!({"cloud": cloud}));
            self.cloud = cloud;
        }
        let key = key(&change.object["kind"], &change.object["metadata"]["name"]);
        if change.is_gone {
            self.objects.remove(&key);
            lines.push(json!({"gone": key}));
        } else {
            let new = neutral(change.object);
            let (old, last) = self.objects.get(&key).cloned().unwrap_or((json!({}), change.at));
            let is_due = change.at.duration_since(last) >= REPEATS && old != new;
            if is_due || without_tries(&old) != without_tries(&new) {
                lines.push(json!({"object": key, "set": merge_patch(&old, &new)}));
                self.objects.insert(key, (new, change.at));
            }
        }
        lines.into_iter().map(|it| serde_json::from_value(it).unwrap()).collect()
    }
}

/// Without what the API server makes up, and with the conditions by type.
fn neutral(mut object: Value) -> Value {
    strip(&mut object);
    if let Some(conditions) = object.pointer_mut("/status/conditions") {
        let keyed = conditions
            .as_array()
            .unwrap()
            .iter()
            .map(|it| (text(&it["type"]).to_owned(), with(it.clone(), json!({"type": null}))));
        *conditions = keyed.collect();
    }
    object
}

fn strip(value: &mut Value) {
    const MADE_UP: [&str; 9] = [
        "uid",
        "resourceVersion",
        "creationTimestamp",
        "managedFields",
        "generateName",
        "deletionGracePeriodSeconds",
        "source",
        "reportingComponent",
        "reportingInstance",
    ];
    match value {
        Value::Object(fields) => {
            fields.retain(|key, it| !it.is_null() && !MADE_UP.contains(&key.as_str()));
            fields.values_mut().for_each(strip);
        }
        Value::Array(items) => items.iter_mut().for_each(strip),
        _ => {}
    }
}

fn without_tries(object: &Value) -> Value {
    let tries = json!({"retry": null, "crossplane.io/external-create-pending": null, "crossplane.io/external-create-failed": null});
    let patch = json!({"metadata": {"annotations": tries}, "count": null, "lastTimestamp": null});
    with(object.clone(), patch)
}

fn merge_patch(old: &Value, new: &Value) -> Value {
    let (Some(old), Some(new)) = (old.as_object(), new.as_object()) else { return new.clone() };
    let removed = old.keys().filter(|key| !new.contains_key(*key));
    let changed = new.iter().filter(|(key, it)| old.get(*key) != Some(it));
    changed
        .map(|(key, it)| (key.clone(), merge_patch(old.get(key).unwrap_or(&Value::Null), it)))
        .chain(removed.map(|key| (key.clone(), Value::Null)))
        .collect()
}

pub struct Recording(Value);

impl Recording {
    pub fn load(case: &str, namespace: &str) -> Self {
        let yaml = fs::read_to_string(file(case)).unwrap().replace(PLACEHOLDER, namespace);
        Self(serde_saphyr::from_str(&yaml).unwrap())
    }

    /// The lines of a scene that begins at `start`.
    pub fn scene(&self, name: &str, start: Timestamp) -> Vec<Value> {
        let lines = self.0.get(name).unwrap_or_else(|| panic!("record the scene {name:?}"));
        let lines = lines.to_string();
        let lines =
            Regex::new(r#""T([+-]\d+)""#).unwrap().replace_all(&lines, |found: &Captures| {
                format!("\"{}\"", start + SignedDuration::from_secs(found[1].parse().unwrap()))
            });
        serde_json::from_str::<Option<_>>(&lines).unwrap().unwrap_or_default()
    }
}

/// An object's status as the API server takes it.
pub fn status_of(object: &Value) -> Value {
    let mut status = object["status"].clone();
    if let Some(conditions) = status.get_mut("conditions") {
        let keyed = conditions.as_object().unwrap().iter();
        *conditions = keyed.map(|(kind, it)| with(json!({"type": kind}), it.clone())).collect();
    }
    status
}
