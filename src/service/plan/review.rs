//! One wish, from naming its resource to knowing all that is wrong with it.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::ranges::{self, Claim};
use super::{Planned, compose};
use crate::catalog::{Allowances, Product};
use crate::cluster::ControlPlane;
use crate::model::{
    Action, Caller, Change, Fault, Health, Problem, ProblemKind, ResourceId, Target,
};
use crate::placement::PathValues;
use crate::policy::Right;
use crate::service::Service;
use crate::service::estate::Manifest;
use crate::service::submission::Wish;
use crate::{manifest, schema};

/// The work on one wish. Faults gather in it; an `Err` ends it.
struct Review<'a> {
    service: &'a Service,
    caller: &'a Caller,
    wish: &'a Wish,
    plane: &'a ControlPlane,
    product: &'a Product,
    faults: Vec<Fault>,
    warnings: Vec<Fault>,
}

impl Service {
    /// The change, as far as it can be worked out, and what speaks against it.
    pub(super) fn plan_change(
        &self,
        caller: &Caller,
        wish: &Wish,
        claims: &mut Vec<Claim>,
    ) -> Result<(Option<Planned>, Vec<Problem>), Problem> {
        let mut problems = Vec::new();
        let mut region_field = None;
        let reviewed = self.product_for(wish).and_then(|(plane, product)| {
            region_field.clone_from(&product.region_field);
            let mut review = Review {
                service: self,
                caller,
                wish,
                plane,
                product: &product,
                faults: Vec::new(),
                warnings: Vec::new(),
            };
            let planned = review.run(claims, &mut problems);
            if !review.faults.is_empty() {
                problems.insert(0, Problem::invalid(review.faults));
            }
            planned
        });
        let mut planned = match reviewed {
            Ok(planned) => planned,
            Err(problem) if problem.errors.is_empty() => return Err(problem),
            Err(problem) => {
                problems.push(problem);
                None
            }
        };
        let point = |fault| wish.point_at_input(fault, region_field.as_ref());
        if let Some(planned) = &mut planned {
            planned.warnings = planned.warnings.drain(..).map(point).collect();
        }
        Ok((planned, problems.into_iter().map(|problem| problem.map_faults(point)).collect()))
    }

    fn product_for(&self, wish: &Wish) -> Result<(&Arc<ControlPlane>, Arc<Product>), Problem> {
        let plane = self.estate.plane(wish.body.control_plane.as_deref())?;
        let catalog = self.estate.require_loaded(&plane.name)?;
        let product = match (&wish.manifest, &wish.body.product) {
            (Some(object), _) => catalog.product_of(object)?,
            (None, Some(word)) => catalog.resolve(word)?,
            (None, None) => {
                return Err(required("product").with_hint("GET /v1/catalog lists them").into());
            }
        };
        Ok((plane, product.clone()))
    }
}

impl Review<'_> {
    fn run(
        &mut self,
        claims: &mut Vec<Claim>,
        conflicts: &mut Vec<Problem>,
    ) -> Result<Option<Planned>, Problem> {
        let (wish, product) = (self.wish, self.product);
        let id = self.identify()?;
        let is_named = self.faults.is_empty();
        let existing = match wish.body.action.unwrap_or_default() {
            Action::Create => None,
            Action::Update if is_named => Some(self.existing(&id)?),
            Action::Update => return Ok(None),
        };
        let old = existing.as_ref().map(|it| &it.entry.object);
        let mut new = match old {
            Some(old) => compose::updated(wish, product, old)?,
            None => compose::created(wish, product, id.namespace.as_deref())?,
        };

        // Refusals come before our own annotations go in, which callers may not write.
        let allowances =
            Allowances { sandbox: self.plane.is_simulated(), ..self.service.allowances.clone() };
        self.faults.extend(product.refusals(&new, old, &allowances));
        let owner = self.assign_owner(&id, &mut new, old)?;
        self.check_references(&id, &new, old);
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
        let mut warnings = [std::mem::take(&mut self.warnings), checked.warnings].concat();
        for problem in estate.misfits(&target, &change, &mut warnings) {
            match problem.kind {
                ProblemKind::Unavailable => return Err(problem),
                _ => conflicts.push(problem),
            }
        }
        Ok(Some(Planned {
            change,
            target,
            effective: checked.effective,
            composition: checked.composition,
            needs_review: checked.needs_review,
            is_ready,
            warnings,
            wish: wish.clone(),
        }))
    }

    /// The resource's name. Nothing about a namespace is looked at before the caller's right to it.
    fn identify(&mut self) -> Result<ResourceId, Problem> {
        let Self { wish, plane, product, .. } = *self;
        let (name, namespace) = match &wish.manifest {
            Some(object) => {
                (object["metadata"]["name"].clone(), object["metadata"]["namespace"].clone())
            }
            None => (wish.body.name.clone().into(), wish.body.namespace.clone().into()),
        };
        let name = self.checked_name("metadata.name", &name, schema::is_dns_subdomain);
        let is_absent =
            namespace.is_null() || namespace == "" || namespace == ResourceId::CLUSTER_SCOPE;
        let namespace = match (product.namespaced, is_absent) {
            (true, false) => {
                self.checked_name("metadata.namespace", &namespace, schema::is_dns_label)
            }
            (true, true) => {
                let default =
                    self.service.estate.placements.default_namespace(&plane.name, &product.id);
                self.checked_name("metadata.namespace", &default.into(), schema::is_dns_label)
            }
            (false, true) => None,
            (false, false) => {
                let message = format!("{} is cluster-scoped, so it is left out", product.kind);
                self.warnings.push(Fault::new("metadata.namespace", "ignored_namespace", message));
                None
            }
        };
        let (control_plane, product) = (plane.name.clone(), product.id.clone());
        let id = ResourceId { control_plane, product, namespace, name: name.unwrap_or_default() };
        if id.namespace.is_some() {
            self.service.access.require(self.caller, Right::Request, &id.scope(None))?;
        }
        Ok(id)
    }

    fn checked_name(
        &mut self,
        field: &str,
        name: &Value,
        is_valid: fn(&str) -> bool,
    ) -> Option<String> {
        self.faults.push(match name {
            Value::String(name) if is_valid(name) => return Some(name.clone()),
            Value::String(_) => {
                Fault::new(field, "invalid_name", "is not a name that Kubernetes allows").with_hint(
                    "use at most 63 lower-case letters, digits and '-', with no '-' at either end",
                )
            }
            Value::Null => required(field),
            _ => Fault::new(field, "wrong_type", "must be a string"),
        });
        None
    }

    fn existing(&self, id: &ResourceId) -> Result<Manifest, Problem> {
        let Service { estate, access, .. } = self.service;
        let scope = |it: &Manifest| id.scope(estate.owner(id, &it.entry.object).as_deref());
        let mut found = estate.manifests(id);
        found.retain(|it| access.allows(self.caller, Right::Read, &scope(it)));
        let only = super::fit::only_manifest(id, found)?;
        access.require(self.caller, Right::Request, &scope(&only))?;
        Ok(only)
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

    /// A value that one check has refused needs no complaint from the next.
    fn add_for_other_fields(&mut self, faults: impl IntoIterator<Item = Fault>) {
        let told: HashSet<_> = self.faults.iter().map(|fault| fault.field.clone()).collect();
        self.faults.extend(faults.into_iter().filter(|fault| !told.contains(&fault.field)));
    }
}

fn required(field: &str) -> Fault {
    Fault::new(field, "required", "is required")
}
