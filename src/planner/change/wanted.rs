//! The manifest that a create, an update or an apply asks for, before it is judged.

use std::borrow::Cow;

use serde_json::Value;

use super::draft::ChangeDraft;
use crate::inventory::Manifest;
use crate::manifest::{self, Difference};
use crate::model::{Code, Fault, FieldPath, Handover, Problem, ResourceId, Step};
use crate::planner::compose;
use crate::planner::submission::{ChangeInput, Verb};

pub(super) struct Wanted<'a> {
    pub new: Value,
    /// What is not held against the caller: it was accepted before, or is our own doing.
    pub accepted: Option<Cow<'a, Value>>,
    pub handover: Option<Handover>,
}

impl ChangeDraft<'_> {
    pub(super) fn wanted<'m>(
        &mut self,
        id: &ResourceId,
        existing: Option<&'m Manifest>,
    ) -> Result<Wanted<'m>, Problem> {
        let (input, product, old) = (self.input, self.product, existing.map(Manifest::value));
        let pending = input.pending.as_ref().map(|it| Cow::Owned(compose::resumed(it, old)));
        let mut accepted = pending.or(old.map(Cow::Borrowed));
        let copy = self.copy(id, accepted.as_deref())?;
        let input = copy.as_ref().unwrap_or(input);
        let replaces = input.body.verb() == Verb::Apply || copy.is_some();
        let new = match accepted.as_deref() {
            Some(accepted) if replaces => self.applied(id, input, accepted, existing)?,
            Some(accepted) if input.manifest.is_none() => {
                compose::updated(input, product, accepted, self.budget)?
            }
            _ => {
                // A whole manifest starts afresh, so it is compared with Git's alone.
                accepted = old.map(Cow::Borrowed);
                compose::created(input, product, id.namespace.as_deref())?
            }
        };
        Ok(Wanted { new, accepted, handover: input.handover.clone() })
    }

    /// `old` with the input's spec in place of its own, and the input's metadata added.
    fn applied(
        &mut self,
        id: &ResourceId,
        input: &ChangeInput,
        old: &Value,
        existing: Option<&Manifest>,
    ) -> Result<Value, Problem> {
        let mut new = compose::created(input, self.product, None)?;
        if input.manifest.is_none() && input.body.api_version.is_none() {
            new["apiVersion"] = old["apiVersion"].clone();
        }
        let given = std::mem::replace(&mut new["metadata"], old["metadata"].clone());
        json_patch::merge(&mut new["metadata"], &given);
        self.product.keep_machinery(old, &mut new);
        if let Some(existing) = existing {
            self.keep_what_the_environment_adds(id, existing, &mut new)?;
        }
        Ok(if manifest::is_same_object(old, &new) { old.clone() } else { new })
    }

    /// The create got those fields without asking, so the same spec again must not remove them.
    fn keep_what_the_environment_adds(
        &mut self,
        id: &ResourceId,
        Manifest { target, object }: &Manifest,
        new: &mut Value,
    ) -> Result<(), Problem> {
        let is_left_out = |it: &Difference| {
            it.new.is_null() && it.field.steps().iter().all(|it| matches!(it, Step::Key(_)))
        };
        let differences = manifest::object_differences(&object.value, new).into_iter();
        let mut kept: Vec<FieldPath> = differences.filter(is_left_out).map(|it| it.field).collect();
        if kept.is_empty() {
            return Ok(());
        }
        if object.is_from_chart() {
            // Only a trial tells a value from the template's own text.
            if self
                .planner
                .with_edit(self.caller, target, |it| Ok(it.can_update(id, object, new)))?
            {
                return Ok(());
            }
            let message = "is left out, but stays, since no value takes it out of the chart";
            self.warnings
                .extend(kept.iter().map(|it| Fault::new(it.clone(), Code::NotRemoved, message)));
        } else {
            let snapshot = self.planner.inventory.branch(target)?.snapshot();
            let written = snapshot.own_manifest_of(object);
            kept.retain(|field| {
                object.fixed_fields().contains(field)
                    || written.is_some_and(|it| field.find(it).is_none())
            });
        }
        kept.iter().for_each(|field| field.set(new, field.find(&object.value).cloned()));
        Ok(())
    }
}
