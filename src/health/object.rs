//! What is kept of a live object: the fields that a judgement uses, and no data.

use std::num::NonZeroU64;
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::cloud::Cloud;
use super::cloud_state::{CloudState, Meaning};
use super::condition::{Condition, is_behind};
use super::connection_details::ConnectionDetails;
use super::external::External;
use super::scalars::{text, time, uid};
use super::spec_change::{Before, SpecChange};
use super::{builtin, references};
use crate::model::ObjectRef;

/// What stands in for `Ready` on packages, definitions and other controllers' kinds.
const LIKE_READY: [&str; 6] =
    ["Healthy", "Installed", "Established", "ValidPipeline", "Available", "Programmed"];
/// A spec with one of these is Crossplane's, and so will get a `Ready` condition.
const MACHINERY: [&str; 6] =
    ["forProvider", "crossplane", "compositionRef", "resourceRef", "resourceRefs", "claimRef"];

/// There is one for each object on the cluster, so what few of them have is boxed.
#[derive(Debug)]
pub struct Object {
    pub id: Arc<ObjectRef>,
    pub generation: Option<i64>,
    /// Its `resourceVersion`.
    pub version: Option<Box<str>>,
    /// Its name within the Composition, by which a composite's messages call it.
    pub role: Option<Box<str>>,
    pub conditions: Box<[Condition]>,
    pub cloud: Cloud,
    /// None for anything but a managed resource.
    pub external: Option<External>,
    /// A Usage has refused its deletion, which leaves no other trace.
    pub is_held_by_usage: bool,
    pub(super) uid: Option<NonZeroU64>,
    pub(super) is_owned: bool,
    pub(super) is_paused: bool,
    pub(super) deletion: Option<Box<Deletion>>,
    pub(super) state: Option<Box<CloudState>>,
    pub(super) spec_change: Option<Box<SpecChange>>,
    /// None when it has no way of saying so.
    pub(super) is_ready: Option<bool>,
    /// A tree may drop its root's, since its nodes say the same.
    pub parts: Box<[ObjectRef]>,
    pub(super) wrapped: Option<Box<Wrapped>>,
    pub(super) binding: Option<Box<references::Binding>>,
    pub(super) connection: ConnectionDetails,
    /// The earliest time since which it is known not to have been ready.
    pub(super) unready_since: Timestamp,
    /// The same for reporting an error. None while it reports none.
    pub(super) erring_since: Option<Timestamp>,
}

#[derive(Debug)]
pub(super) struct Deletion {
    pub since: Timestamp,
    pub finalizers: Vec<String>,
}

/// What an Object of provider-kubernetes manages, perhaps on another cluster.
#[derive(Debug)]
pub(super) struct Wrapped {
    pub id: ObjectRef,
    /// As the provider last saw it.
    pub copy: Option<Arc<Object>>,
}

impl Object {
    /// `before` is the same object as it was last seen, which knows since when things are so.
    pub fn read(object: &Value, before: Option<&Self>, now: Timestamp) -> Self {
        let metadata = &object["metadata"];
        let (id, uid) = (ObjectRef::of(object), uid(&metadata["uid"]));
        let before = before.filter(|it| it.uid == uid);
        let generation = metadata["generation"].as_i64();
        let mut conditions = Condition::all_of(object);
        conditions.extend(builtin::container_faults(object));
        let last_seen = before.map(|it| Before {
            generation: it.generation,
            conditions: &it.conditions,
            change: it.spec_change.as_deref(),
        });
        let spec_change = SpecChange::read(object, &conditions, last_seen, now);
        spec_change.iter().for_each(|it| it.outdate(&mut conditions));
        let state = cloud_state(object, before);
        let is_cloud_at_work = state.as_ref().is_some_and(|it| it.meaning == Meaning::UnderWay)
            || spec_change.as_ref().is_some_and(SpecChange::is_being_applied);

        let mut cloud = Cloud::read(object, before.map(|last| (&last.cloud, last.generation)), now);
        // Which fields that change was about is not known, and it has failed once.
        if let Some(change) =
            spec_change.as_ref().filter(|it| before.is_none() && it.has_old_error())
        {
            cloud.mismatches.iter_mut().for_each(|it| it.awaited_since = Some(change.at));
        }

        // No time of transition is "since when", but the state is at least that old. An object
        // with no Ready condition has not been ready since its creation.
        let created = time(&metadata["creationTimestamp"]);
        let ready = conditions.iter().find(|it| it.kind == "Ready");
        let never_ready = created
            .filter(|_| ready.is_none() && (expects_ready(object) || object["status"].is_null()));
        let earliest = |times: [Option<Timestamp>; 3]| {
            let earliest = times.into_iter().flatten().fold(now, Timestamp::min);
            created.map_or(earliest, |created| earliest.max(created))
        };
        let unready_since = earliest([
            never_ready,
            ready.filter(|it| it.status != "True").and_then(|it| it.last_transition_time),
            before.filter(|it| it.is_ready == Some(false)).map(|it| it.unready_since),
        ]);
        let errors = conditions.iter().filter(|it| it.is_error());
        let erring_since = errors.map(|it| it.last_transition_time).min().map(|transition| {
            earliest([never_ready, transition, before.and_then(|it| it.erring_since)])
        });

        let annotations = &metadata["annotations"];
        Self {
            generation,
            version: metadata["resourceVersion"].as_str().map(Into::into),
            role: text(&annotations["crossplane.io/composition-resource-name"]).map(Into::into),
            cloud,
            external: External::read(object, &id),
            state: state.map(Box::new),
            spec_change: spec_change.map(Box::new),
            is_held_by_usage: metadata["labels"]["crossplane.io/in-use"] == "true"
                && annotations["usage.crossplane.io/deletion-attempt-with-policy"].is_string(),
            is_owned: metadata["ownerReferences"].get(0).is_some(),
            is_paused: annotations["crossplane.io/paused"] == "true"
                || object["spec"]["managementPolicies"].as_array().is_some_and(Vec::is_empty)
                || conditions.iter().any(Condition::is_pause),
            deletion: Deletion::read(metadata, now).map(Box::new),
            is_ready: readiness(object, &id, &conditions).map(|it| it && !is_cloud_at_work),
            parts: references::parts(object),
            wrapped: Wrapped::read(object, &id, before, now).map(Box::new),
            binding: references::Binding::read(object).map(Box::new),
            connection: ConnectionDetails::read(object, &id),
            id: Arc::new(id),
            uid,
            conditions: conditions.into(),
            unready_since,
            erring_since,
        }
    }

    pub(super) fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|it| it.kind == kind)
    }
}

fn cloud_state(object: &Value, before: Option<&Object>) -> Option<CloudState> {
    let mut state = CloudState::read(object)?;
    state.predates_spec = before.is_some_and(|before| {
        let has_changed = before.generation != object["metadata"]["generation"].as_i64();
        before
            .state
            .as_ref()
            .is_some_and(|it| it.word == state.word && (has_changed || it.predates_spec))
    });
    Some(state)
}

fn expects_ready(object: &Value) -> bool {
    MACHINERY.iter().any(|key| object["spec"].get(key).is_some())
}

fn readiness(object: &Value, id: &ObjectRef, conditions: &[Condition]) -> Option<bool> {
    let of_type = |kind: &str| conditions.iter().find(|it| it.kind == kind);
    if is_behind(&object["status"]["observedGeneration"], object["metadata"]["generation"].as_i64())
    {
        return Some(false);
    }
    if let Some(is_ready) = builtin::readiness(object, id) {
        return Some(is_ready);
    }
    let (ready, synced) = (of_type("Ready"), of_type("Synced"));
    if ready.is_none() && synced.is_none() && !expects_ready(object) {
        return LIKE_READY.into_iter().filter_map(of_type).map(Condition::holds).min();
    }
    // Upjet stays Ready and Synced while a call to the cloud is under way.
    let is_at_work = ["AsyncOperation", "UpToDate"]
        .into_iter()
        .filter_map(of_type)
        .any(|it| it.status == "False");
    Some(ready.is_some_and(Condition::holds) && synced.is_none_or(Condition::holds) && !is_at_work)
}

impl Deletion {
    fn read(metadata: &Value, now: Timestamp) -> Option<Self> {
        let since = metadata.get("deletionTimestamp").filter(|it| !it.is_null())?;
        let finalizers = metadata["finalizers"].as_array().into_iter().flatten().filter_map(text);
        Some(Self { since: time(since).unwrap_or(now), finalizers: finalizers.collect() })
    }
}

impl Wrapped {
    fn read(
        object: &Value,
        id: &ObjectRef,
        before: Option<&Object>,
        now: Timestamp,
    ) -> Option<Self> {
        let is_wrapper = id.kind == "Object" && id.group().starts_with("kubernetes.");
        let manifest = object["spec"]["forProvider"].get("manifest").filter(|_| is_wrapper)?;
        let mut wrapped = ObjectRef::of(manifest);
        if wrapped.name.is_empty() {
            wrapped.name.clone_from(&id.name);
        }
        let before = before.and_then(|it| it.wrapped.as_ref()?.copy.as_deref());
        let copy = Some(&object["status"]["atProvider"]["manifest"]);
        let copy = copy.filter(|it| it["kind"].is_string() && !wrapped.is_secret());
        Some(Self { copy: copy.map(|it| Arc::new(Object::read(it, before, now))), id: wrapped })
    }
}
