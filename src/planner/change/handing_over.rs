//! The manifests of an adoption, and of the steps of a takeover or a move.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::draft::{ChangeDraft, required};
use super::wanted::Wanted;
use crate::inventory::Manifest;
use crate::manifest;
use crate::model::{Code, Fault, FieldPath, HandoverStep, Problem, ProblemKind, ResourceId, items};
use crate::policy::Right;

const LONGEST_EXTERNAL_NAME: usize = 2048;
/// On a live object, each says that a tool applies it from somewhere.
const MANAGERS: [(&str, &str); 4] = [
    ("kustomize.toolkit.fluxcd.io/name", "Flux"),
    ("argocd.argoproj.io/tracking-id", "Argo CD"),
    ("argocd.argoproj.io/instance", "Argo CD"),
    ("meta.helm.sh/release-name", "Helm"),
];

impl ChangeDraft<'_> {
    /// The live object, without what the cluster has added.
    pub(super) fn adopted(&mut self, id: &ResourceId) -> Result<Wanted<'static>, Problem> {
        self.refuse_content("an adoption, which changes nothing");
        let (inventory, viewer) = (&self.planner.inventory, self.planner.viewer(self.caller));
        let fault = |code, message| Fault::new("metadata.name", code, format!("{id} {message}"));
        let found = inventory.resource(id).filter(|it| viewer.sees(&it.scope()));
        let Some((live, resource)) = found.and_then(|it| Some((it.live.as_ref()?.unpack(), it)))
        else {
            let absent = fault(Code::NotFound, "is not on the cluster");
            return Err(Problem::about(ProblemKind::NotFound, absent));
        };
        self.planner.access.require(self.caller, Right::Request, &resource.scope())?;
        let metadata = &live["metadata"];
        let obstacle = if resource.manifest.is_some() {
            Some("is in Git already")
        } else if resource.is_composed() || items(&metadata["ownerReferences"]).next().is_some() {
            Some("belongs to another object, which keeps it as it is")
        } else {
            metadata["deletionTimestamp"].as_str().map(|_| "is being deleted")
        };
        if let Some(why) = obstacle {
            return Err(Problem::about(ProblemKind::Conflict, fault(Code::CannotAdopt, why)));
        }
        let has =
            |key: &str| ["labels", "annotations"].iter().any(|it| metadata[it][key].is_string());
        if let Some((_, tool)) = MANAGERS.iter().find(|(key, _)| has(key)) {
            let message =
                format!("{tool} has applied {id}, and may still do so from another source");
            self.warnings
                .push(Fault::new("", Code::Handover, message).with_hint("take it out of there"));
        }

        let mut new = live.clone();
        manifest::strip_server_fields(&mut new);
        FieldPath::from("metadata.finalizers").set(&mut new, None);
        FieldPath::from("metadata.generateName").set(&mut new, None);
        // What is fine on a cluster may not be fit for Git.
        let refusals = self.product.refusals(&new, None, &self.planner.allowances);
        self.faults.extend(refusals.into_iter().filter(|it| it.code == Code::Credential));
        let accepted = Some(Cow::Owned(new.clone()));
        Ok(Wanted { new, accepted, handover: Some(HandoverStep::Adopt.into()) })
    }

    /// A new resource that names a cloud resource, and may only read it.
    pub(super) fn observing(&mut self, id: &ResourceId) -> Result<Wanted<'static>, Problem> {
        self.require_takeover_fields()?;
        let name =
            self.input.body.external_name.as_deref().ok_or_else(|| required("externalName"))?;
        if name.len() > LONGEST_EXTERNAL_NAME
            || name.contains(char::is_control)
            || name != name.trim()
        {
            let message = format!(
                "must be one line of at most {LONGEST_EXTERNAL_NAME} bytes, with no space around it"
            );
            return Err(Fault::new("externalName", Code::InvalidValue, message).into());
        }
        let (Wanted { mut new, handover, .. }, mut ours) = (self.wanted(id, None)?, json!({}));
        self.product.handover.observe(&mut new, name);
        self.product.handover.copy(&new, &mut ours);
        // The name is the caller's text, which accepting it would hide from this check.
        if let Some(what) = crate::catalog::looks_like_credential(name) {
            let message = format!("seems to hold a credential: {what}");
            self.faults.push(Fault::new("externalName", Code::Credential, message));
        }
        let handover = handover.or(Some(HandoverStep::Observe.into()));
        Ok(Wanted { new, accepted: Some(Cow::Owned(ours)), handover })
    }

    pub(super) fn managing(&mut self, existing: &Manifest) -> Result<Wanted<'static>, Problem> {
        self.require_takeover_fields()?;
        let fields = &self.product.handover;
        let (mut new, is_observing) =
            (existing.value().clone(), fields.is_observing(existing.value()));
        if is_observing {
            fields.manage(&mut new);
        }
        Ok(self.own_step(new, is_observing.then_some(HandoverStep::Manage)))
    }

    pub(super) fn orphaning(&mut self, existing: &Manifest) -> Result<Wanted<'static>, Problem> {
        let mut new = existing.value().clone();
        if !self.product.handover.orphan(&mut new) {
            let message = format!(
                "a {} cannot be told to leave its cloud resources behind",
                self.product.kind
            );
            let hint = "its XRD can name a field for that in claimdesk.io/deletion-policy-field";
            return Err(Fault::new("from", Code::CannotTakeOver, message).with_hint(hint).into());
        }
        Ok(self.own_step(new, Some(HandoverStep::Orphan)))
    }

    fn own_step(&mut self, new: Value, step: Option<HandoverStep>) -> Wanted<'static> {
        self.refuse_content("this step, which changes policies alone");
        Wanted { accepted: Some(Cow::Owned(new.clone())), new, handover: step.map(Into::into) }
    }

    fn require_takeover_fields(&self) -> Result<(), Fault> {
        if self.product.handover.can_take_over() {
            return Ok(());
        }
        let message = format!("a {} cannot take over a cloud resource", self.product.kind);
        let hint = "its XRD can say how, in claimdesk.io/external-name-field and \
                    claimdesk.io/management-policies-field";
        Err(Fault::new("product", Code::CannotTakeOver, message).with_hint(hint))
    }
}
