//! Planning a create or an update.

use serde_json::Value;

use super::Review;
use crate::catalog::Allowances;
use crate::manifest;
use crate::model::{Change, Cost, Fault, Health, Problem, ResourceId, Ruling, Target};
use crate::placement::PathValues;
use crate::policy::{self, Right};
use crate::service::Service;
use crate::service::estate::Manifest;
use crate::service::plan::ranges::{self, Claim};
use crate::service::plan::{Planned, compose};

impl Review<'_> {
    /// A create, or with `existing` an update.
    pub(super) fn write(
        &mut self,
        id: ResourceId,
        existing: Option<Manifest>,
        claims: &mut Vec<Claim>,
        is_named: bool,
    ) -> Result<Option<Planned>, Problem> {
        let (wish, product) = (self.wish, self.product);
        let old = existing.as_ref().map(|it| &it.entry.object);
        let pending = wish.pending.as_ref().map(|it| compose::resumed(it, old));
        // What was accepted before is not held against the caller again.
        let accepted = pending.as_ref().or(old);
        let mut new = match accepted.filter(|_| wish.manifest.is_none()) {
            Some(accepted) => compose::updated(wish, product, accepted)?,
            None => compose::created(wish, product, id.namespace.as_deref())?,
        };
        // A whole manifest starts afresh, so it is compared with Git's alone.
        let accepted = if wish.manifest.is_some() { old } else { accepted };

        // Refusals come before our own annotations go in, which callers may not write.
        let allowances =
            Allowances { sandbox: self.plane.is_simulated(), ..self.service.allowances.clone() };
        self.faults.extend(product.refusals(&new, accepted, &allowances));
        let owner = self.assign_owner(&id, &mut new, accepted)?;
        if let Some(ttl) = wish.body.ttl {
            ttl.write(&mut new);
        }
        self.check_references(&id, &new, accepted);
        // On a live resource, another Composition would rebuild it.
        if old.is_none() {
            product.settle_composition(&mut new);
        }
        if old != Some(&new) {
            manifest::shield_from_substitution(&mut new);
        }
        let checked = product.check(&new, old);
        self.add_for_other_fields(checked.errors);
        let unwritable = manifest::unwritable(&new);
        if !is_named || !unwritable.is_empty() {
            self.add_for_other_fields(unwritable);
            return Ok(None);
        }

        let Some((target, path)) = self.place(&id, existing.as_ref(), &checked.effective) else {
            return Ok(None);
        };
        let estate = &self.service.estate;
        let old_owner =
            old.and_then(|old| estate.owner(&id, old)).filter(|it| Some(it) != owner.as_ref());
        let is_ready = estate.resource(&id).is_some_and(|it| it.status.health == Health::Ready);
        let mut change = Change {
            resource: id,
            owner,
            old_owner,
            path,
            old: old.cloned(),
            new,
            ranges: Vec::new(),
        };
        let readable = |scope: &_| self.service.access.allows(self.caller, Right::Read, scope);
        let overlaps = ranges::claim(estate, product, &mut change, claims, readable);
        self.add_for_other_fields(overlaps);
        let shrinkage =
            old.map(|old| policy::shrinkage(&product.defaulted(old), &checked.effective));
        let warnings = [checked.warnings, shrinkage.unwrap_or_default()].concat();
        Ok(Some(Planned {
            change,
            target,
            effective: checked.effective,
            composition: checked.composition,
            cost: Cost::default(),
            ruling: Ruling::default(),
            needs_review: checked.needs_review,
            is_ready,
            warnings,
            wish: wish.clone(),
        }))
    }

    fn assign_owner(
        &self,
        id: &ResourceId,
        new: &mut Value,
        old: Option<&Value>,
    ) -> Result<Option<String>, Problem> {
        let Service { estate, access, .. } = self.service;
        if let Some(owner) = &self.wish.body.owner {
            estate.owner_key.write(new, owner);
        }
        let owner = estate.owner(id, new);
        let scope = id.scope(owner.as_deref());
        if self.product.namespaced && id.namespace.is_none() {
            // It is refused already, and for a reason that says more.
            return Ok(owner);
        }
        let before = old.and_then(|old| estate.owner_key.read(old));
        let assigned = estate.owner_key.read(new).filter(|group| Some(*group) != before);
        let is_refused = self.faults.iter().any(|fault| fault.code == "reserved_key");
        if assigned.is_some_and(|group| !self.caller.requester.belongs_to(group))
            && !is_refused
            && !access.allows(self.caller, Right::Admin, &scope)
        {
            return Err(Problem::forbidden("the owner must be one of your own groups"));
        }
        access.require(self.caller, Right::Request, &scope)?;
        Ok(owner)
    }

    fn check_references(&mut self, id: &ResourceId, new: &Value, old: Option<&Value>) {
        let before = old.map(|old| self.product.referenced_namespaces(old)).unwrap_or_default();
        for (field, namespace) in
            self.product.referenced_namespaces(new).into_iter().filter(|it| !before.contains(it))
        {
            let there = ResourceId { namespace: Some(namespace), ..id.clone() };
            if !self.service.access.allows(self.caller, Right::Request, &there.scope(None)) {
                let message = "points into a namespace where you may not make requests";
                self.faults.push(Fault::new(field, "foreign_namespace", message));
            }
        }
    }

    fn place(
        &mut self,
        id: &ResourceId,
        existing: Option<&Manifest>,
        effective: &Value,
    ) -> Option<(Target, String)> {
        if let Some(Manifest { target, entry }) = existing {
            return Some((target.clone(), entry.path.clone()));
        }
        let values = PathValues {
            resource: id,
            object: effective,
            region_field: self.product.region_field.as_ref(),
        };
        let placed = match self.service.estate.placements.for_new(id) {
            Some(placement) => {
                placement.path.render(&values).map(|path| (placement.target.clone(), path))
            }
            None => {
                let message = format!("no placement says where {id} goes in Git");
                let hint = "the platform team can add one to the configuration";
                Err(Fault::new("product", "no_placement", message).with_hint(hint))
            }
        };
        placed.map_err(|fault| self.add_for_other_fields([fault])).ok()
    }
}
