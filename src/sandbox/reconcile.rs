//! One round of the controllers for one manifest.

use serde_json::{Value, json};

use super::composite::Composer;
use super::failure::{Effect, InjectedFault, Leaf};
use super::objects::{Objects, now};
use super::provider::{self, Report};
use super::resource::{CLOUD, PARTS, Resource};
use super::tree::{Tree, map_at};
use super::values::{disturb, members, scalars};
use crate::catalog::Shape;

/// Late enough for the request to have ended.
const DRIFT: u32 = 12;

const FLIP_EVERY: u32 = 3;

impl Resource {
    /// Writes the objects as they are in this round. Says whether the next may differ.
    pub fn act(&mut self, objects: &mut Objects) -> bool {
        let mut root = self.applied();
        let fault = self.injected_fault(&root);
        if self.is_deleted() {
            return self.tear_down(objects, fault.as_ref());
        }
        let since = self.round.checked_sub(DRIFT);
        let (is_disturbed, last_round) = match fault.as_ref().map(|it| &it.effect) {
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
            Composer { resource: self, objects, values, fault }.run(root);
        } else {
            self.keep_references(&mut root, objects);
            let report = match self.round >= PARTS {
                false => None,
                true if is_paused => Some(Report::paused()),
                true => Some(self.instance.reconcile(&values, fault.as_ref(), self.round >= CLOUD)),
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
        let mut root = root.clone();
        self.wanted.product.handover.clear(&mut root);
        match self.is_managed() {
            true => root["spec"]["forProvider"].clone(),
            false => members(&root["spec"], |key| !self.tree.shape.is_machinery(key)),
        }
    }

    fn injected_fault(&mut self, root: &Value) -> Option<InjectedFault> {
        let values = self.values(root);
        let mut fault = self.failure.as_mut()?.inject(&values, self.instance.values.as_ref())?;
        if self.tree.shape == Shape::Plain {
            // It is its own leaf, and has neither Composition nor parts.
            fault.leaf = Leaf::Instance;
            if matches!(fault.effect, Effect::Uncomposed | Effect::Rejected) {
                fault.effect = Effect::Custom;
            }
        }
        Some(fault)
    }

    /// In the background, as Flux deletes: the root goes first, and the cloud takes its time. A
    /// claim may ask for the foreground, in which everything waits for the leaves.
    fn tear_down(&mut self, objects: &mut Objects, fault: Option<&InjectedFault>) -> bool {
        let Tree { root, composite, connectivity, instance, link, shape } = &self.tree;
        let fault = fault.filter(|it| matches!(it.effect, Effect::Undeletable | Effect::Paused));
        let mut waiting = vec![(link.clone(), None), (instance.clone(), fault)];
        let owners = [root, composite, connectivity];
        if self.wanted.object["spec"]["compositeDeletePolicy"] == "Foreground" {
            waiting.extend(owners.map(|it| (it.clone(), None)));
        } else if *shape != Shape::Plain && self.round < PARTS {
            objects.remove(root);
            return true;
        } else if *shape != Shape::Plain {
            owners.into_iter().for_each(|it| objects.remove(it));
        }
        let is_stuck = fault.is_some();
        for (at, fault) in waiting {
            let Some(mut object) = objects.get(&at) else { continue };
            if self.round >= CLOUD && (!is_stuck || at == self.tree.link) {
                objects.remove(&at);
            } else if object["metadata"]["deletionTimestamp"].is_null() {
                object["metadata"]["deletionTimestamp"] = now();
                let report = match at == self.tree.link && !is_stuck {
                    true => provider::still_in_use(),
                    false => provider::deleting(fault),
                };
                self.write(objects, &at, object, Some(report));
            }
        }
        self.round < CLOUD
    }
}
