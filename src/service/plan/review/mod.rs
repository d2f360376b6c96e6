//! One change's input, from naming its resource to knowing all that is wrong with it.

mod delete;
mod judge;
mod write;

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::budget::Budget;
use super::ranges::Claim;
use super::{Planned, existing};
use crate::catalog::Product;
use crate::cluster::ControlPlane;
use crate::inventory::Manifest;
use crate::model::{Action, Author, Caller, Code, Fault, Problem, ProblemKind, ResourceId};
use crate::policy::Right;
use crate::schema;
use crate::service::submission::ChangeInput;
use crate::service::{Rulebook, Service};

/// Who asks, and under which rules.
pub(super) struct Asking<'a> {
    pub caller: &'a Caller,
    /// The caller, and in an amendment those who wrote before.
    pub authors: &'a [Author],
    pub rulebook: &'a Rulebook,
    pub budget: &'a Budget,
}

/// The work on one input. Faults gather in it; an `Err` ends it.
struct Review<'a> {
    service: &'a Service,
    caller: &'a Caller,
    budget: &'a Budget,
    input: &'a ChangeInput,
    plane: &'a ControlPlane,
    product: &'a Product,
    faults: Vec<Fault>,
    warnings: Vec<Fault>,
}

impl Service {
    /// The change, as far as it can be worked out, and what speaks against it.
    pub(super) fn plan_change(
        &self,
        asking: &Asking,
        input: &ChangeInput,
        claims: &mut Vec<Claim>,
    ) -> Result<(Option<Planned>, Vec<Problem>), Problem> {
        let mut problems = Vec::new();
        let mut region_field = None;
        let reviewed = self.product_for(asking.caller, input).and_then(|(plane, product)| {
            region_field.clone_from(&product.region_field);
            let mut review = Review {
                service: self,
                caller: asking.caller,
                budget: asking.budget,
                input,
                plane,
                product: &product,
                faults: Vec::new(),
                warnings: Vec::new(),
            };
            let mut planned = review.run(claims, &mut problems);
            asking.budget.require_caller()?;
            if let Ok(Some(planned)) = &mut planned {
                problems.extend(review.judge(asking, planned));
            }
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
        let point = |fault| input.point_at_input(fault, region_field.as_ref());
        if let Some(planned) = &mut planned {
            let warnings = planned.warnings.drain(..).take(Problem::MOST_FAULTS);
            planned.warnings = warnings.map(point).collect();
        }
        Ok((planned, problems.into_iter().map(|problem| problem.map_faults(point)).collect()))
    }

    pub(super) fn product_for(
        &self,
        caller: &Caller,
        input: &ChangeInput,
    ) -> Result<(&Arc<ControlPlane>, Arc<Product>), Problem> {
        let plane = self.inventory.plane(input.body.control_plane.as_deref())?;
        let catalog = self.inventory.require_loaded(&plane.name)?;
        let exists = input.body.action.unwrap_or_default() != Action::Create;
        let product = catalog.discreetly(self.knows(caller, plane), |catalog| {
            match (&input.manifest, &input.body.product) {
                (Some(object), _) if exists => catalog.product_of_existing(object),
                (Some(object), _) => catalog.product_of(object),
                (None, Some(word)) if exists => catalog.resolve_existing(word),
                (None, Some(word)) => catalog.resolve(word),
                (None, None) => Err(required("product").with_hint("GET /v1/catalog lists them")),
            }
        });
        Ok((plane, product?))
    }
}

impl Review<'_> {
    fn run(
        &mut self,
        claims: &mut Vec<Claim>,
        conflicts: &mut Vec<Problem>,
    ) -> Result<Option<Planned>, Problem> {
        let id = self.identify()?;
        let is_named = self.faults.is_empty();
        let action = self.input.body.action.unwrap_or_default();
        if action != Action::Delete && self.input.body.confirm.is_some() {
            let fault = Fault::new("confirm", Code::UnknownField, "is only for a delete");
            self.faults.push(fault.with_hint("set \"action\" to \"delete\""));
        }
        let mut planned = match action {
            Action::Create => self.write(id, None, claims, is_named)?,
            _ if !is_named => None,
            Action::Update => self.write(id.clone(), Some(self.existing(&id)?), claims, true)?,
            Action::Delete => {
                Some(self.delete(id)?).inspect(|it| self.budget.spend_on(&it.change.old))
            }
        };
        if let Some(Planned { target, change, warnings, .. }) = &mut planned {
            warnings.splice(..0, self.warnings.drain(..));
            if change.old.is_none() {
                let id = &change.resource;
                let may_name = |target: &_, path: &_| {
                    self.service.viewer(self.caller).may_know_of(target, path, id)
                };
                warnings.extend(existing::unreadable_holder(&self.service.inventory, id, may_name));
            }
            for problem in self.service.inventory.misfits(target, change, warnings) {
                match problem.kind {
                    ProblemKind::Unavailable => return Err(problem),
                    _ => conflicts.push(problem),
                }
            }
        }
        Ok(planned)
    }

    /// The resource's name. Nothing about a namespace is looked at before the caller's right to it.
    fn identify(&mut self) -> Result<ResourceId, Problem> {
        let Self { input, plane, product, .. } = *self;
        let (name, namespace) = match &input.manifest {
            Some(object) => {
                (object["metadata"]["name"].clone(), object["metadata"]["namespace"].clone())
            }
            None => (input.body.name.clone().into(), input.body.namespace.clone().into()),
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
                    self.service.inventory.placements.default_namespace(&plane.name, &product.id);
                self.checked_name("metadata.namespace", &default.into(), schema::is_dns_label)
            }
            (false, true) => None,
            (false, false) => {
                let message = format!("{} is cluster-scoped, so it is left out", product.kind);
                self.warnings.push(Fault::new(
                    "metadata.namespace",
                    Code::IgnoredNamespace,
                    message,
                ));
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
            Value::String(_) => Fault::new(
                field,
                Code::InvalidName,
                "is not a name that Kubernetes allows",
            )
            .with_hint(
                "use at most 63 lower-case letters, digits and '-', with no '-' at either end",
            ),
            Value::Null => required(field),
            _ => Fault::new(field, Code::WrongType, "must be a string"),
        });
        None
    }

    fn existing(&self, id: &ResourceId) -> Result<Manifest, Problem> {
        let Service { inventory, access, .. } = self.service;
        let scope = |it: &Manifest| id.scope(inventory.owner(id, it.value()).as_deref());
        let viewer = self.service.viewer(self.caller);
        let may_name = |target: &_, path: &_| viewer.may_know_of(target, path, id);
        let only = existing::only_manifest(inventory, id, |it| viewer.sees(&scope(it)), may_name)?;
        access.require(self.caller, Right::Request, &scope(&only))?;
        self.service
            .with_planner(self.caller, &only.target, |it| it.require_rendered(&only.object))?;
        Ok(only)
    }

    /// A value that one check has refused needs no complaint from the next.
    fn add_for_other_fields(&mut self, faults: impl IntoIterator<Item = Fault>) {
        let told: HashSet<_> = self.faults.iter().map(|fault| fault.field.clone()).collect();
        self.faults.extend(faults.into_iter().filter(|fault| !told.contains(&fault.field)));
    }
}

fn required(field: &str) -> Fault {
    Fault::new(field, Code::Required, "is required")
}
