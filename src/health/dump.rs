//! The trees in a heap of objects, such as `kubectl get -o yaml` prints.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::references::reference;
use super::scalars::time;
use super::settings::{HealthSettings, Timeouts};
use super::{Found, Judge, Object, Objects, Tree, Warning, assess_gitops_object};
use crate::model::{Health, ObjectRef};

pub struct Dump<'a> {
    /// In the order of the dump.
    listed: Vec<(&'a Value, Arc<Object>)>,
    by_key: HashMap<String, usize>,
    owned: HashMap<String, Vec<ObjectRef>>,
    warnings: HashMap<String, Vec<Warning>>,
    /// What events are about, in the order of the dump.
    subjects: Vec<ObjectRef>,
    /// The last time that it mentions, so that the verdict does not depend on when it is read.
    taken: Timestamp,
}

impl<'a> Dump<'a> {
    pub fn new(values: &'a [Value]) -> Self {
        let is_event = |it: &&Value| {
            it["kind"] == "Event" && (it.get("involvedObject").or(it.get("regarding")).is_some())
        };
        let (events, objects): (Vec<_>, Vec<_>) = values.iter().partition(is_event);
        let warnings: Vec<_> = events.into_iter().filter_map(Warning::read).collect();
        let times = objects
            .iter()
            .flat_map(|it| times_in(it))
            .chain(warnings.iter().filter_map(|it| it.last_seen));
        let mut dump = Self {
            listed: Vec::new(),
            by_key: HashMap::new(),
            owned: HashMap::new(),
            warnings: HashMap::new(),
            subjects: Vec::new(),
            taken: times.max().unwrap_or_default(),
        };
        for value in objects.into_iter().filter(|it| !ObjectRef::of(it).is_secret()) {
            let object = Object::read(value, None, dump.taken);
            // `kubectl get composite,managed,crossplane` prints some objects twice.
            if *dump.by_key.entry(object.id.key()).or_insert(dump.listed.len()) == dump.listed.len()
            {
                dump.listed.push((value, Arc::new(object)));
            }
        }
        for (value, object) in &dump.listed {
            for owner in owners(value, object)
                .filter_map(|it| dump.get(&it).map(|it| it.id.key()))
                .collect::<Vec<_>>()
            {
                dump.owned.entry(owner).or_default().push((*object.id).clone());
            }
        }
        for warning in warnings {
            let about = dump.subject_of(&warning);
            dump.warnings.entry(about.key()).or_default().push(warning);
            dump.subjects.push(about);
        }
        dump
    }

    /// One tree for each object that no other refers to or owns.
    pub fn trees(&self, health_settings: &HealthSettings) -> Vec<Tree> {
        let referred =
            self.listed.iter().flat_map(|(_, it)| &it.parts).chain(self.owned.values().flatten());
        let referred: HashSet<_> = referred.filter_map(|it| Some(self.get(it)?.id.key())).collect();
        let (parts, roots): (Vec<_>, Vec<_>) =
            self.listed.iter().partition(|(_, it)| referred.contains(&it.id.key()));

        // Objects in a circle have no root, and an event may be all there is of an object.
        let objects = roots
            .into_iter()
            .chain(parts)
            .map(|(value, it)| (&*it.id, Some(*value), Found::Object(it.clone())));
        let absent = self.subjects.iter().map(|id| (id, None, Found::NotInDump));
        // Its newest time may be that of the fault itself, however long ago that was.
        let timeouts = Timeouts { passing: SignedDuration::ZERO, ..health_settings.timeouts };
        let (mut trees, mut told) = (Vec::new(), HashSet::new());
        for (id, value, found) in objects.chain(absent) {
            if told.contains(&id.key()) {
                continue;
            }
            let tree = Tree::grow(id.clone(), found, &[], &mut &*self);
            let judge = Judge::new(health_settings, value, self.taken).with_timeouts(timeouts);
            let mut tree = judge.judge(tree);
            if let Some(status) =
                value.and_then(|it| assess_gitops_object(it, &health_settings.rules))
            {
                let adds_nothing = status.health != Health::Ready && status.diagnosis.is_none();
                if !(adds_nothing && tree.status.health == Health::Failing) {
                    tree.nodes[0].status = status.clone();
                    tree.status = status;
                }
            }
            told.extend(tree.nodes.iter().map(|it| it.id.key()));
            trees.push(tree);
        }
        trees
    }

    fn get(&self, id: &ObjectRef) -> Option<&Arc<Object>> {
        let unscoped = || self.by_key.get(&ObjectRef { namespace: None, ..id.clone() }.key());
        self.by_key.get(&id.key()).or_else(unscoped).map(|index| &self.listed[*index].1)
    }

    /// An event need not give its object's API version.
    fn subject_of(&self, Warning { about, .. }: &Warning) -> ObjectRef {
        let is_meant = |id: &&ObjectRef| {
            let is_in_place = id.namespace.is_none() || id.namespace == about.namespace;
            is_in_place && (&id.kind, &id.name) == (&about.kind, &about.name)
        };
        let known = match about.api_version.is_empty() {
            true => self.listed.iter().map(|(_, it)| &*it.id).find(is_meant),
            false => self.get(about).map(|it| &*it.id),
        };
        known.unwrap_or(about).clone()
    }
}

impl Objects for &Dump<'_> {
    fn find(&mut self, id: &ObjectRef) -> Found {
        self.get(id).cloned().map_or(Found::NotInDump, Found::Object)
    }

    fn warnings(&self, about: &ObjectRef) -> Vec<Warning> {
        self.warnings.get(&about.key()).cloned().unwrap_or_default()
    }

    fn owned_by(&self, owner: &ObjectRef) -> Vec<ObjectRef> {
        self.owned.get(&owner.key()).cloned().unwrap_or_default()
    }
}

fn owners(value: &Value, object: &Object) -> impl Iterator<Item = ObjectRef> {
    let named = value["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    // A package keeps its earlier revisions, which are no longer its health.
    let named = named.filter(|_| value["spec"]["desiredState"] != "Inactive").filter_map(reference);
    let claim = object.binding.as_ref().and_then(|it| it.claim.clone());
    named.map(|it| ObjectRef { namespace: object.id.namespace.clone(), ..it }).chain(claim)
}

fn times_in(object: &Value) -> impl Iterator<Item = Timestamp> {
    let conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    let own = ["creationTimestamp", "deletionTimestamp"].map(|it| &object["metadata"][it]);
    conditions.map(|it| &it["lastTransitionTime"]).chain(own).filter_map(time)
}
