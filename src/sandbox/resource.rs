//! One manifest's life on the sandbox, round by round.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Wanted;
use super::composite::Composing;
use super::failure::{Effect, Failure, Leaf, Strike};
use super::objects::{Objects, named, now, uid};
use super::provider::{self, Cloud, Report};
use super::tree::{Tree, map_at};
use super::values::{disturb, members, scalars};
use crate::catalog::Shape;
use crate::model::{ObjectRef, ResourceId};

/// The rounds after a change in which the parts get it, the root says so, and the cloud has it.
pub const PARTS: u32 = 1;
pub const ROOT: u32 = 2;
pub const CLOUD: u32 = 3;
/// Late enough for the request to have ended.
const DRIFT: u32 = 12;
const FLIP_EVERY: u32 = 3;

pub struct Resource {
    pub wanted: Wanted,
    pub failure: Option<Failure>,
    pub tree: Tree,
    pub instance: Cloud,
    pub link: Cloud,
    /// Rounds since the last change.
    pub round: u32,
    /// The name of the Kustomization that applied it.
    applied_by: String,
    is_deleted: bool,
    events: BTreeSet<ObjectRef>,
}

impl Resource {
    pub fn new(id: &ResourceId, wanted: Wanted, applied_by: String) -> Self {
        Self {
            failure: Failure::of(&wanted.object, None),
            tree: Tree::of(id, wanted.product.shape, &wanted.object),
            instance: Cloud::default(),
            link: Cloud::default(),
            round: 0,
            is_deleted: false,
            events: BTreeSet::new(),
            wanted,
            applied_by,
        }
    }

    pub fn change(&mut self, id: &ResourceId, wanted: Wanted, applied_by: String) {
        // With the same spec no generation rises, so nothing would show that more is to come.
        if wanted.object["spec"] != self.wanted.object["spec"] {
            self.round = 0;
        }
        self.round = self.round.min(CLOUD);
        self.failure = Failure::of(&wanted.object, self.failure.take());
        self.tree = Tree::of(id, wanted.product.shape, &wanted.object);
        (self.wanted, self.applied_by) = (wanted, applied_by);
    }

    pub fn is_deleted(&self) -> bool {
        self.is_deleted
    }

    pub fn delete(&mut self) {
        (self.is_deleted, self.round) = (true, 0);
    }

    /// Writes the objects as they are in this round. Says whether the next may differ.
    pub fn act(&mut self, objects: &mut Objects) -> bool {
        let mut root = self.applied();
        let strike = self.strike(&root);
        if self.is_deleted {
            return self.dismantle(objects, strike.as_ref());
        }
        let since = self.round.checked_sub(DRIFT);
        let (is_disturbed, last_round) = match strike.as_ref().map(|it| &it.effect) {
            Some(Effect::Drift) => (since.is_some(), DRIFT),
            Some(Effect::Flipping) => {
                (since.is_some_and(|it| (it / FLIP_EVERY).is_multiple_of(2)), u32::MAX)
            }
            _ => (false, CLOUD),
        };
        // Only what Git sets can drift from it.
        let written = scalars(&self.values(&self.wanted.object));
        if let Some(field) = written.last().filter(|_| is_disturbed) {
            let spec = &mut root["spec"];
            disturb(if self.is_managed() { &mut spec["forProvider"] } else { spec }, &field.path);
        }

        let values = self.values(&root);
        let is_paused = root["metadata"]["annotations"]["crossplane.io/paused"] == "true";
        if self.round >= PARTS && self.tree.shape != Shape::Plain && !is_paused {
            Composing { resource: self, objects, values, strike }.run(root);
        } else {
            self.keep_references(&mut root, objects);
            let report = match self.round >= PARTS {
                false => None,
                true if is_paused => Some(Report::paused()),
                true => {
                    Some(self.instance.reconcile(&values, strike.as_ref(), self.round >= CLOUD))
                }
            };
            self.write(objects, &self.tree.root.clone(), root, report);
        }
        self.round < last_round
    }

    /// The manifest as an API server would hold it, once Flux has applied it.
    fn applied(&self) -> Value {
        let mut root = self.wanted.product.defaulted(&self.wanted.object);
        root["status"] = Value::Null;
        let labels = map_at(map_at(&mut root, "metadata"), "labels");
        labels["kustomize.toolkit.fluxcd.io/name"] = json!(self.applied_by);
        labels["kustomize.toolkit.fluxcd.io/namespace"] = json!(super::flux::NAMESPACE);
        root
    }

    fn is_managed(&self) -> bool {
        self.tree.shape == Shape::Plain && self.wanted.object["spec"]["forProvider"].is_object()
    }

    /// What the root asks of the cloud.
    fn values(&self, root: &Value) -> Value {
        match self.is_managed() {
            true => root["spec"]["forProvider"].clone(),
            false => members(&root["spec"], |key| !self.tree.shape.is_machinery(key)),
        }
    }

    fn strike(&mut self, root: &Value) -> Option<Strike> {
        let values = self.values(root);
        let mut strike = self.failure.as_mut()?.strike(&values, self.instance.values.as_ref())?;
        if self.tree.shape == Shape::Plain {
            // It is its own leaf, and has neither Composition nor parts.
            strike.leaf = Leaf::Instance;
            if matches!(strike.effect, Effect::Uncomposed | Effect::Rejected) {
                strike.effect = Effect::Told;
            }
        }
        Some(strike)
    }

    /// Applying a manifest leaves alone the fields that Crossplane owns.
    pub fn keep_references(&self, object: &mut Value, objects: &Objects) {
        let Some(mut live) = objects.get(&self.tree.root) else { return };
        let owned = self.tree.machinery(&mut live);
        for key in ["compositionRef", "compositionRevisionRef", "resourceRef", "resourceRefs"] {
            if !owned[key].is_null() && self.tree.machinery(object)[key].is_null() {
                self.tree.machinery(object)[key] = owned[key].take();
            }
        }
    }

    pub fn write(
        &mut self,
        objects: &mut Objects,
        at: &ObjectRef,
        mut object: Value,
        report: Option<Report>,
    ) {
        let Some(Report { status, warning }) = report else { return objects.put(at, object) };
        if let Some((reason, message)) = warning {
            // The events of a cluster-scoped object land in `default`.
            let namespace = at.namespace.as_deref().unwrap_or("default");
            let name = format!("{}.{}.{}", at.name, &uid(at)[..8], reason.to_lowercase());
            let event = named("v1", "Event", Some(namespace), &name);
            let before = objects.get(&event).unwrap_or_default();
            let mut involved = json!(at);
            involved["uid"] = json!(uid(at));
            objects.put(
                &event,
                json!({
                    "type": "Warning", "reason": reason, "message": message,
                    "involvedObject": members(&involved, |key| !involved[key].is_null()),
                    "count": before["count"].as_u64().unwrap_or_default() + 1,
                    "firstTimestamp": before.get("firstTimestamp").cloned().unwrap_or_else(now),
                    "lastTimestamp": now(),
                }),
            );
            self.events.insert(event);
        }
        object["status"] = status;
        objects.put(at, object);
    }

    /// In the background, as Flux deletes: the root goes first, and the cloud takes its time. A
    /// claim may ask for the foreground, in which everything waits for the leaves.
    fn dismantle(&mut self, objects: &mut Objects, strike: Option<&Strike>) -> bool {
        let Tree { root, composite, connectivity, instance, link, shape } = &self.tree;
        let strike = strike.filter(|it| matches!(it.effect, Effect::Undeletable | Effect::Paused));
        let mut waiting = vec![(link.clone(), None), (instance.clone(), strike)];
        let owners = [root, composite, connectivity];
        if self.wanted.object["spec"]["compositeDeletePolicy"] == "Foreground" {
            waiting.extend(owners.map(|it| (it.clone(), None)));
        } else if *shape != Shape::Plain && self.round < PARTS {
            objects.remove(root);
            return true;
        } else if *shape != Shape::Plain {
            owners.into_iter().for_each(|it| objects.remove(it));
        }
        let is_stuck = strike.is_some();
        for (at, strike) in waiting {
            let Some(mut object) = objects.get(&at) else { continue };
            if self.round >= CLOUD && (!is_stuck || at == self.tree.link) {
                objects.remove(&at);
            } else if object["metadata"]["deletionTimestamp"].is_null() {
                object["metadata"]["deletionTimestamp"] = now();
                self.write(objects, &at, object, Some(provider::deleting(strike)));
            }
        }
        self.round < CLOUD
    }

    pub fn is_gone(&self, objects: &Objects) -> bool {
        self.is_deleted && self.round >= CLOUD && objects.get(&self.tree.instance).is_none()
    }

    /// Removes whatever is left of it.
    pub fn clear(self, objects: &mut Objects) {
        let Tree { root, composite, connectivity, instance, link, .. } = self.tree;
        let all = [root, composite, connectivity, instance, link].into_iter().chain(self.events);
        all.for_each(|it| objects.remove(&it));
    }
}
