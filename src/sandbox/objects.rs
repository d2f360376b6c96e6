//! The sandbox's API server: it holds objects, counts their generations and tells of changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::sync::broadcast;

use crate::model::{ObjectRef, interned};

pub struct Objects {
    /// As JSON text, which takes a fraction of the memory of a parsed object.
    stored: BTreeMap<Key, Arc<str>>,
    version: u64,
    notices: broadcast::Sender<Notice>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// With its group, and without a version.
    pub kind: String,
    namespace: Option<String>,
    pub name: String,
}

#[derive(Clone)]
pub struct Notice {
    pub key: Key,
    pub object: Arc<str>,
    pub is_gone: bool,
}

impl Objects {
    pub fn new() -> Self {
        Self { stored: BTreeMap::new(), version: 0, notices: broadcast::channel(4096).0 }
    }

    /// The objects of one kind, and every change from then on.
    pub fn list(&self, kind: &str) -> (Vec<(Key, Arc<str>)>, broadcast::Receiver<Notice>) {
        let first = Key { kind: kind.to_owned(), namespace: None, name: String::new() };
        let listed = self.stored.range(first..).take_while(|(key, _)| key.kind == kind);
        (listed.map(|(key, it)| (key.clone(), it.clone())).collect(), self.notices.subscribe())
    }

    pub fn get(&self, at: &ObjectRef) -> Option<Value> {
        self.stored.get(&key(at)).map(|it| parse(it))
    }

    /// Writes an object. As with a controller, a status or a condition that it leaves out stays.
    pub fn put(&mut self, at: &ObjectRef, mut object: Value) {
        let old = self.get(at).unwrap_or_default();
        let before = &old["metadata"];
        let is_changed = old.is_null()
            || old["spec"] != object["spec"]
            || before["deletionTimestamp"] != object["metadata"]["deletionTimestamp"];
        let generation = before["generation"].as_i64().unwrap_or_default() + i64::from(is_changed);

        object["apiVersion"] = json!(at.api_version);
        object["kind"] = json!(at.kind);
        let metadata = &mut object["metadata"];
        metadata["name"] = json!(at.name);
        metadata["namespace"] = json!(at.namespace);
        metadata["uid"] = json!(uid(at));
        metadata["generation"] = json!(generation);
        metadata["creationTimestamp"] =
            before.get("creationTimestamp").cloned().unwrap_or_else(now);
        metadata["resourceVersion"] = before["resourceVersion"].clone();
        drop_nulls(metadata);
        object["status"] = merged_status(&old["status"], object["status"].take(), generation);
        drop_nulls(&mut object);

        if object != old {
            self.version += 1;
            object["metadata"]["resourceVersion"] = json!(self.version.to_string());
            let object: Arc<str> = object.to_string().into();
            self.stored.insert(key(at), object.clone());
            self.tell(Notice { key: key(at), object, is_gone: false });
        }
    }

    pub fn remove(&mut self, at: &ObjectRef) {
        if let Some((key, object)) = self.stored.remove_entry(&key(at)) {
            self.tell(Notice { key, object, is_gone: true });
        }
    }

    fn tell(&self, notice: Notice) {
        // With nobody watching, the next list tells it.
        let _ = self.notices.send(notice);
    }
}

fn merged_status(old: &Value, mut new: Value, generation: i64) -> Value {
    let Some(fields) = new.as_object_mut() else { return old.clone() };
    let mut conditions = old["conditions"].as_array().cloned().unwrap_or_default();
    let written = fields.shift_remove("conditions").unwrap_or_default();
    for mut condition in written.as_array().into_iter().flatten().cloned() {
        if let Some(observed) = condition.get_mut("observedGeneration") {
            *observed = json!(generation);
        }
        let at = conditions.iter().position(|it| it["type"] == condition["type"]);
        let compared = ["status", "reason", "message", "observedGeneration"];
        if at.is_some_and(|at| compared.iter().all(|it| conditions[at][it] == condition[it])) {
            continue;
        }
        condition["lastTransitionTime"] = now();
        match at {
            Some(at) => conditions[at] = condition,
            None => conditions.push(condition),
        }
    }
    let mut merged = old.as_object().cloned().unwrap_or_default();
    merged.append(fields);
    merged.insert("conditions".to_owned(), conditions.into());
    merged.into()
}

/// A condition that will name the generation at which it is written.
pub fn condition(kind: &str, holds: bool, reason: &str, message: &str) -> Value {
    let mut condition = bare_condition(kind, holds, reason, message);
    condition["observedGeneration"] = json!(0);
    condition
}

/// A condition that names no generation.
pub fn bare_condition(kind: &str, holds: bool, reason: &str, message: &str) -> Value {
    let status = if holds { "True" } else { "False" };
    let mut condition = json!({"type": kind, "status": status, "reason": reason});
    if !message.is_empty() {
        condition["message"] = json!(message);
    }
    condition
}

pub fn named(api_version: &str, kind: &str, namespace: Option<&str>, name: &str) -> ObjectRef {
    let (api_version, kind, name) = (interned(api_version), interned(kind), name.to_owned());
    ObjectRef { api_version, kind, namespace: namespace.map(str::to_owned), name }
}

/// It follows from the name, so that a restart changes nothing.
pub fn uid(at: &ObjectRef) -> String {
    let Key { kind, namespace, name } = key(at);
    let digest = Sha256::digest(format!("{kind}/{}/{name}", namespace.unwrap_or_default()));
    let bytes = std::array::from_fn(|index| digest[index]);
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
}

pub fn group(api_version: &str) -> &str {
    crate::model::split_api_version(api_version).0
}

pub fn qualified(api_version: &str, kind: &str) -> String {
    format!("{kind}.{}", group(api_version)).to_lowercase()
}

pub fn parse(stored: &str) -> Value {
    serde_json::from_str(stored).unwrap_or_default()
}

pub fn now() -> Value {
    format!("{:.0}", jiff::Timestamp::now()).into()
}

fn key(at: &ObjectRef) -> Key {
    let ObjectRef { api_version, kind, namespace, name } = at;
    Key { kind: qualified(api_version, kind), namespace: namespace.clone(), name: name.clone() }
}

fn drop_nulls(map: &mut Value) {
    if let Some(map) = map.as_object_mut() {
        map.retain(|_, value| !value.is_null());
    }
}
