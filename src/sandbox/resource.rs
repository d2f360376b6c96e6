//! One manifest's state on the sandbox, and writing its objects.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::desired::DesiredObject;
use super::failure::Failure;
use super::objects::{Objects, named, now, uid};
use super::provider::{Cloud, Report};
use super::tree::Tree;
use super::values::members;
use crate::model::{ObjectRef, ResourceId};

/// The rounds after a change in which the parts get it, the root says so, and the cloud has it.
pub const PARTS: u32 = 1;
pub const ROOT: u32 = 2;
pub const CLOUD: u32 = 3;

pub struct Resource {
    pub wanted: DesiredObject,
    pub failure: Option<Failure>,
    pub tree: Tree,
    pub instance: Cloud,
    pub link: Cloud,
    /// Rounds since the last change.
    pub round: u32,
    /// The name of the Kustomization that applied it.
    pub applied_by: String,
    is_deleted: bool,
    events: BTreeSet<ObjectRef>,
}

impl Resource {
    pub fn new(id: &ResourceId, wanted: DesiredObject, applied_by: String) -> Self {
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

    pub fn change(&mut self, id: &ResourceId, wanted: DesiredObject, applied_by: String) {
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
