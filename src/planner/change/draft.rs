//! The work on one change, and what all actions need: its name, and what Git has under that name.

use std::collections::HashSet;

use serde_json::Value;

use crate::catalog::Product;
use crate::cluster::ControlPlane;
use crate::inventory::Manifest;
use crate::model::{Author, Caller, Code, Fault, Problem, ResourceId};
use crate::planner::budget::Budget;
use crate::planner::context::Planner;
use crate::planner::existing;
use crate::planner::guardrails::Rulebook;
use crate::planner::origin::Copies;
use crate::planner::submission::ChangeInput;
use crate::policy::Right;
use crate::schema;

/// Who asks, and under which rules.
pub struct Asking<'a> {
    pub caller: &'a Caller,
    /// The caller, and in an amendment those who wrote before.
    pub authors: &'a [Author],
    pub rulebook: &'a Rulebook,
    pub budget: &'a Budget,
    pub copies: &'a Copies,
}

/// Faults gather in it; an `Err` ends it.
pub(super) struct ChangeDraft<'a> {
    pub planner: &'a Planner,
    pub caller: &'a Caller,
    pub budget: &'a Budget,
    pub copies: &'a Copies,
    pub input: &'a ChangeInput,
    pub plane: &'a ControlPlane,
    pub product: &'a Product,
    pub faults: Vec<Fault>,
    pub warnings: Vec<Fault>,
}

impl ChangeDraft<'_> {
    /// The resource's name. Nothing about a namespace is looked at before the caller's right to it.
    pub(super) fn identify(&mut self) -> Result<ResourceId, Problem> {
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
                    self.planner.inventory.placements.default_namespace(&plane.name, &product.id);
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
            self.planner.access.require(self.caller, Right::Request, &id.scope(None))?;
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

    pub(super) fn existing(&self, id: &ResourceId) -> Result<Manifest, Problem> {
        let Planner { inventory, access, .. } = self.planner;
        let scope = |it: &Manifest| id.scope(inventory.owner(id, it.value()).as_deref());
        let viewer = self.planner.viewer(self.caller);
        let may_name = |target: &_, path: &_| viewer.may_know_of(target, path, id);
        let only = existing::only_manifest(inventory, id, |it| viewer.sees(&scope(it)), may_name)?;
        access.require(self.caller, Right::Request, &scope(&only))?;
        self.planner
            .with_edit(self.caller, &only.target, |it| it.require_rendered(&only.object))?;
        Ok(only)
    }

    /// For a change that takes nothing but the resource's name.
    pub(super) fn refuse_content(&mut self, what: &str) {
        let ChangeInput { body, manifest, .. } = self.input;
        let needless = body.content_fields().chain(manifest.as_ref().map(|_| "spec"));
        let message = format!("is not for {what}");
        self.faults.extend(needless.map(|it| Fault::new(it, Code::UnknownField, &message)));
    }

    /// A value that one check has refused needs no complaint from the next.
    pub(super) fn add_for_other_fields(&mut self, faults: impl IntoIterator<Item = Fault>) {
        let told: HashSet<_> = self.faults.iter().map(|fault| fault.field.clone()).collect();
        self.faults.extend(faults.into_iter().filter(|fault| !told.contains(&fault.field)));
    }
}

pub(super) fn required(field: &str) -> Fault {
    Fault::new(field, Code::Required, "is required")
}
