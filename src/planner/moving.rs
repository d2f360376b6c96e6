//! The next step of a move from a claim to a namespaced composite.
//!
//! Nothing is stored of a move. Git and the cluster say how far it is, so it can stop anywhere.

use itertools::Itertools;
use serde_json::Value;

use super::context::Planner;
use super::handover;
use super::submission::{ChangeInput, RequestBody, Verb};
use crate::catalog::{Product, Shape};
use crate::health::Tree;
use crate::model::{
    Caller, Code, Fault, Handover, HandoverStep, Problem, ProblemKind, ResourceId, some_of,
};
use crate::policy::Right;

impl Planner {
    /// The input that the step comes to.
    pub(super) fn next_step(
        &self,
        caller: &Caller,
        input: &ChangeInput,
    ) -> Result<ChangeInput, Problem> {
        let (id, (_, product)) = (self.named_by(caller, input)?, self.product_for(caller, input)?);
        if product.shape != Shape::NamespacedComposite || !product.handover.can_take_over() {
            let message = "must be a namespaced composite that can take over a cloud resource";
            return Err(Fault::new("product", Code::CannotTakeOver, message).into());
        }
        if id.namespace.is_none() || id.name.is_empty() {
            let field = if id.name.is_empty() { "name" } else { "namespace" };
            return Err(Fault::new(field, Code::Required, "is required").into());
        }
        let claim = self.claim_of(caller, input, &id)?;
        for own in [&id, &claim] {
            self.access.require(caller, Right::Request, &own.scope(None))?;
        }
        let step = |body, step, counterpart: Option<&ResourceId>| {
            let handover = Some(Handover { step, counterpart: counterpart.cloned() });
            input.with(body, handover)
        };
        let is_in_git = |it| !self.inventory.manifests(it).is_empty();
        match (is_in_git(&claim), is_in_git(&id)) {
            (true, true) => {
                let confirm = input.body.confirm.clone();
                let body = RequestBody { confirm, ..RequestBody::about(&claim, Verb::Delete) };
                Ok(step(body, HandoverStep::Retire, Some(&id)))
            }
            (true, false) => {
                let (mut manifest, _) = self.read_origin(caller, &claim)?;
                let catalog = self.inventory.require_loaded(&id.control_plane)?;
                let of_claim = catalog.product_of_existing(&manifest)?;
                let written = manifest.clone();
                of_claim.handover.orphan(&mut manifest);
                let report = match handover::orphaning(&self.inventory, &claim) {
                    Ok(report) if manifest == written => report,
                    Err(why) if manifest == written && of_claim.handover.can_orphan() => {
                        return Err(Problem::about(ProblemKind::Conflict, why));
                    }
                    _ => {
                        let body = RequestBody::about(&claim, Verb::Update);
                        return Ok(step(body, HandoverStep::Orphan, None));
                    }
                };
                of_claim.handover.clear(&mut manifest);
                let body = RequestBody {
                    action: Some(Verb::TakeOver),
                    external_name: Some(external_name(input, &report.tree)?),
                    spec: spec_for(&product, of_claim.shape, &manifest, input),
                    from: None,
                    confirm: None,
                    ..input.body.clone()
                };
                Ok(step(body, HandoverStep::Observe, Some(&claim)))
            }
            (false, _) if self.inventory.report(&claim).is_some() => {
                let message =
                    format!("{claim} is not in Git, but the cluster still has it or its parts");
                let fault = Fault::new("from", Code::NotReadyForStep, message)
                    .with_hint("wait until it is gone, or adopt it if it was never in Git");
                Err(Problem::about(ProblemKind::Conflict, fault))
            }
            (false, true) => Ok(input.with(RequestBody::about(&id, Verb::Manage), None)),
            (false, false) => {
                let fault = Fault::new("from", Code::NotFound, format!("there is no {claim}"));
                Err(Problem::about(ProblemKind::NotFound, fault))
            }
        }
    }

    fn claim_of(
        &self,
        caller: &Caller,
        input: &ChangeInput,
        id: &ResourceId,
    ) -> Result<ResourceId, Problem> {
        let from = input.body.from.clone().unwrap_or_default();
        let body =
            RequestBody { product: from.product.clone(), ..RequestBody::about(id, Verb::Update) };
        let found = self.product_for(caller, &input.with(body, None));
        let (_, product) = found.map_err(|it| it.map_faults(|it| it.within(&"from".into())))?;
        let claim = ResourceId { product: product.id.clone(), ..self.origin(&from, id)? };
        let fault = |field, message| Err(Fault::new(field, Code::InvalidValue, message).into());
        match product.shape {
            _ if claim.control_plane != id.control_plane => {
                fault("from.controlPlane", "must be the composite's own")
            }
            Shape::Claim => Ok(claim),
            _ => fault("from.product", "must be a claim"),
        }
    }
}

/// The one that is given, or else the only one that the claim's parts have.
fn external_name(input: &ChangeInput, claim: &Tree) -> Result<String, Fault> {
    let names =
        Vec::from_iter(claim.managed_resources().filter_map(|it| it.external_name()).unique());
    let (code, message) = match (input.body.external_name.as_deref(), &names[..]) {
        (None, &[only]) => return Ok(only.to_owned()),
        (Some(given), _) if names.contains(&given) => return Ok(given.to_owned()),
        (Some(_), _) => (Code::InvalidValue, "is not that of any part of the claim"),
        (None, _) => (Code::Required, "is required, since the claim's parts do not have just one"),
    };
    let own = claim.managed_resources().filter(|it| it.id.namespace.is_none());
    let known = some_of(20, own.filter_map(|it| it.external_name()).unique().map(str::to_owned));
    let hint = known.map(|it| format!("they have {it}"));
    Err(Fault { hint, ..Fault::new("externalName", code, message) })
}

/// The claim's fields that the composite has too, with the caller's merged over them.
fn spec_for(
    product: &Product,
    shape: Shape,
    claim: &Value,
    input: &ChangeInput,
) -> Option<serde_json::Map<String, Value>> {
    let is_shared = |key: &str| {
        !shape.is_machinery(key) && product.spec_schema()["properties"].get(key).is_some()
    };
    let fields = claim["spec"].as_object().into_iter().flatten().filter(|(key, _)| is_shared(key));
    let mut spec = fields.map(|(key, it)| (key, it.clone())).collect();
    json_patch::merge(&mut spec, &input.body.spec.clone().unwrap_or_default().into());
    spec.as_object().cloned()
}
