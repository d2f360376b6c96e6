//! What the planner goes by.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::edit::{BranchEdit, Reader};
use super::guardrails::Guardrails;
use super::submission::{ChangeInput, Verb};
use super::viewer::Viewer;
use crate::catalog::{Allowances, Product};
use crate::cluster::ControlPlane;
use crate::functions::Functions;
use crate::inventory::{Directory, Inventory};
use crate::model::{Caller, Code, ControlPlaneId, Fault, Problem, ProductId, Scope, Target};
use crate::policy::Access;

pub struct Planner {
    pub inventory: Arc<Inventory>,
    pub directory: Arc<Directory>,
    pub access: Arc<Access>,
    pub guardrails: Guardrails,
    pub allowances: Allowances,
    /// Of the control planes that have any configured.
    pub functions: BTreeMap<ControlPlaneId, Functions>,
}

impl Planner {
    pub(super) fn viewer<'a>(&'a self, caller: &'a Caller) -> Viewer<'a> {
        Viewer { inventory: &self.inventory, access: &self.access, caller }
    }

    pub(super) fn product_for(
        &self,
        caller: &Caller,
        input: &ChangeInput,
    ) -> Result<(&Arc<ControlPlane>, Arc<Product>), Problem> {
        let plane = self.inventory.plane(input.body.control_plane.as_deref())?;
        let catalog = self.inventory.require_loaded(&plane.name)?;
        let exists = !matches!(input.body.verb(), Verb::Create | Verb::TakeOver | Verb::Move);
        let is_known =
            |product: &ProductId| self.access.shows_product(caller, &plane.name, product);
        let product = catalog.find_visible(is_known, |catalog| {
            match (&input.manifest, &input.body.product) {
                (Some(object), _) if exists => catalog.product_of_existing(object),
                (Some(object), _) => catalog.product_of(object),
                (None, Some(word)) if exists => catalog.resolve_existing(word),
                (None, Some(word)) => catalog.resolve(word),
                (None, None) => Err(Fault::new("product", Code::Required, "is required")
                    .with_hint("GET /v1/catalog lists them")),
            }
        });
        Ok((plane, product?))
    }

    /// What an edit refuses, it tells as far as the caller may read.
    pub(super) fn with_edit<T>(
        &self,
        caller: &Caller,
        target: &Target,
        work: impl FnOnce(BranchEdit) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let viewer = self.viewer(caller);
        let (sees, sees_all) = (|scope: &Scope| viewer.sees(scope), viewer.sees_all_of(target));
        work(BranchEdit::new(&self.inventory, target, &Reader { sees: &sees, sees_all })?)
    }
}
