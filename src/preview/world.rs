//! The observed state that functions are given: at first the cluster's, then what would become of it.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::part::{
    self, NAME_IN_COMPOSITION, applied, is_managed, is_same_kind, is_secret, settings,
};
use super::pipeline::Output;
use super::protocol::{Resource, State};
use super::session::{Session, Stop};
use super::stand_ins::StandIns;
use crate::health;
use crate::manifest::carry_over;
use crate::model::{FieldPath, ObjectRef, items};

const READS_AT_ONCE: usize = 16;

#[derive(Clone, Default)]
pub(super) struct World {
    pub composite: Value,
    /// By their names in the Composition.
    pub parts: BTreeMap<String, Value>,
    /// The composed Secrets that exist, and that no part stands in for yet.
    secrets: Vec<ObjectRef>,
    /// Some part in it does not exist, or is not ready, on the cluster.
    pub is_made_up: bool,
    /// It has, or ought to have, something in the place of a Secret.
    pub has_stand_ins: bool,
}

impl World {
    /// The mirror keeps too little of a part for a function, so they are read anew.
    pub async fn observe(session: &Session<'_>, live: Option<Value>) -> Result<Self, Stop> {
        let Some(mut composite) = live else { return Ok(Self::default()) };
        FieldPath::from("metadata.managedFields").set(&mut composite, None);
        let (secrets, others): (Vec<_>, Vec<_>) =
            health::parts_of(&composite).into_iter().partition(ObjectRef::is_secret);
        let read = async |id: ObjectRef| session.read(&id.into()).await;
        let found: Vec<_> =
            stream::iter(others).map(read).buffered(READS_AT_ONCE).try_collect().await?;
        let is_foreign = |part: &Value| {
            let mut controllers =
                items(&part["metadata"]["ownerReferences"]).filter(|it| it["controller"] == true);
            controllers.any(|it| it["uid"] != composite["metadata"]["uid"])
        };
        let parts: BTreeMap<_, _> = (found.into_iter().flatten().filter(|it| !is_foreign(it)))
            .filter_map(|it| {
                Some((it["metadata"]["annotations"][NAME_IN_COMPOSITION].as_str()?.to_owned(), it))
            })
            .collect();
        let has_stand_ins =
            !secrets.is_empty() || parts.values().chain([&composite]).any(has_connection);
        Ok(Self { composite, parts, secrets, is_made_up: false, has_stand_ins })
    }

    /// The composite once `new` has been applied to it, in the place of `old`.
    pub fn apply_spec(&mut self, old: Option<&Value>, new: &Value) {
        match old {
            Some(old) => self.composite = carry_over(old, new, &self.composite),
            None => json_patch::merge(&mut self.composite, new),
        }
    }

    pub fn observed(&self, stand_ins: &StandIns) -> State {
        let resource = |object: &Value| Resource {
            connection_details: match has_connection(object) {
                true => stand_ins.details().clone(),
                false => BTreeMap::new(),
            },
            ..object.clone().into()
        };
        let parts = self.parts.iter().map(|(name, it)| (name.clone(), resource(it)));
        State { composite: resource(&self.composite), parts: parts.collect() }
    }

    /// Takes a composed Secret to hold what the functions have just written. Says whether there was one.
    pub fn stand_in_for_secrets(&mut self, output: &Output) -> bool {
        let before = self.secrets.len();
        for (name, secret) in output.parts.iter().filter(|(_, it)| is_secret(it)) {
            let mut secret = applied(name, secret, &self.composite, None);
            // Crossplane 1 ends a name at random.
            let prefix = secret["metadata"]["generateName"].as_str();
            let exact = self.secrets.iter().position(|it| secret["metadata"]["name"] == *it.name);
            let found = exact.or_else(|| {
                self.secrets
                    .iter()
                    .position(|it| prefix.is_some_and(|own| it.name.starts_with(own)))
            });
            if let Some(at) = found.filter(|_| !self.parts.contains_key(name)) {
                secret["metadata"]["name"] = self.secrets.remove(at).name.into();
                self.parts.insert(name.clone(), secret);
            }
        }
        self.secrets.len() < before
    }

    /// Applies `output`, which follows on the parts in `before`, and lets the cloud do as it asks.
    /// Says whether a function could see a difference.
    pub fn advance(
        &mut self,
        before: &BTreeMap<String, Value>,
        output: &Output,
        stand_ins: &StandIns,
    ) -> bool {
        let (composite, parts) = (self.composite.clone(), self.parts.clone());
        // One that we have never seen composed may only be held back by a stand-in.
        self.parts.retain(|name, _| output.parts.contains_key(name) || !before.contains_key(name));
        for (name, desired) in &output.parts {
            let mut part = match self.parts.remove(name).filter(|it| is_same_kind(it, desired)) {
                Some(existing) => before
                    .get(name)
                    .map_or(existing.clone(), |old| updated(old, desired, &existing)),
                None => {
                    self.is_made_up = true;
                    let mut part = applied(name, desired, &self.composite, None);
                    make_ready(&mut part, stand_ins);
                    part
                }
            };
            if !is_ready(&part) && (is_managed(&part) || part["status"]["conditions"].is_array()) {
                self.is_made_up = true;
                make_ready(&mut part, stand_ins);
            }
            self.parts.insert(name.clone(), part);
        }
        if output.status.is_object() {
            json_patch::merge(&mut self.composite, &json!({"status": output.status}));
        }
        (&composite, &parts) != (&self.composite, &self.parts)
    }
}

fn updated(old: &Value, new: &Value, existing: &Value) -> Value {
    let mut part = carry_over(&settings(old), &settings(new), existing);
    let reported = FieldPath::from("status.atProvider");
    if let Some(at_provider) = reported.find(existing).filter(|_| is_managed(new)) {
        let [old, new] = [old, new].map(|it| &it["spec"]["forProvider"]);
        reported.set(&mut part, Some(carry_over(old, new, at_provider)));
    }
    part
}

fn make_ready(part: &mut Value, stand_ins: &StandIns) {
    let id = ObjectRef::of(part);
    if id.group().is_empty() {
        return;
    }
    let mut status = Value::from(stand_ins.reports().clone());
    if is_managed(part) {
        json_patch::merge(&mut status, &part["spec"]["forProvider"]);
        status = json!({"atProvider": status});
        if part["metadata"]["annotations"][part::EXTERNAL_NAME].is_null() {
            part::set_metadata(part, "annotations", part::EXTERNAL_NAME, super::stand_ins::LATER);
        }
    }
    if part["status"].is_object() {
        json_patch::merge(&mut status, &part["status"]);
    }
    let condition = |(kind, reason)| json!({"type": kind, "status": "True", "reason": reason, "lastTransitionTime": "1970-01-01T00:00:00Z"});
    status["conditions"] =
        [("Synced", "ReconcileSuccess"), ("Ready", "Available")].map(condition).into();
    part["status"] = status;
}

fn is_ready(object: &Value) -> bool {
    items(&object["status"]["conditions"]).any(|it| it["type"] == "Ready" && it["status"] == "True")
}

/// A provider may write the Secret before its resource is ready, but not before it exists.
fn has_connection(object: &Value) -> bool {
    let has_reported = object["status"]["atProvider"].as_object().is_some_and(|it| !it.is_empty());
    object["spec"]["writeConnectionSecretToRef"].is_object() && (has_reported || is_ready(object))
}
