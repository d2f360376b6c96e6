//! What the playbooks propose for a resource.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::inventory::{Inventory, Resource};
use crate::model::{
    self, Digest, Fix, Health, IfMatch, Phase, Problem, ResourceId, Status, digest_of,
};
use crate::planner::{Defaults, Submission};
use crate::playbook::{Case, Mode, Playbook, Playbooks, Verdict};
use crate::store::{self, Store};

pub struct Remedy {
    pub fix: Fix,
    /// The version of the manifest that it was worked out for.
    version: Digest,
}

impl Remedy {
    /// The request without its reason, which quotes a message that changes with each retry.
    pub fn change(&self) -> Value {
        let mut change = self.fix.request.clone();
        json_patch::merge(&mut change, &json!({"reason": null}));
        change
    }

    pub fn has_request(&self) -> bool {
        self.fix.request.is_object()
    }

    pub fn digest(&self) -> Digest {
        digest_of(json!([self.change(), self.version]))
    }

    pub(super) fn submission(&self) -> Result<Submission, Problem> {
        let body = &self.fix.request;
        let if_match = (body["action"] == "update").then(|| IfMatch::parse(&self.version));
        Ok(Submission::of_body(body, &Defaults::default())?.provided(if_match))
    }
}

/// A playbook's answer to a resource's trouble.
pub struct Advice<'a> {
    pub playbook: &'a Playbook,
    pub remedy: Remedy,
    /// The playbook is to submit it now.
    pub is_due: bool,
}

#[derive(Clone)]
pub struct Fixes {
    pub(super) store: Store,
    pub(super) inventory: Arc<Inventory>,
    pub(super) playbooks: Arc<Playbooks>,
}

impl Fixes {
    /// Adds to a status what the playbooks say about its diagnosis.
    pub async fn add_to(&self, id: &ResourceId, status: &mut Status) -> store::Result<()> {
        let Some(diagnosis) = &mut status.diagnosis else { return Ok(()) };
        let Some(resource) = self.inventory.resource(id) else { return Ok(()) };
        if resource.status.diagnosis.as_ref().is_some_and(|it| it.cause == diagnosis.cause) {
            diagnosis.fix = self.advice(&resource).await?.map(|it| it.remedy.fix.into());
        }
        Ok(())
    }

    /// That of the first playbook which has something to offer, or has tried already.
    pub async fn advice(&self, resource: &Resource) -> store::Result<Option<Advice<'_>>> {
        let Resource { id, status, manifest, .. } = resource;
        let (Some(diagnosis), Some(manifest)) = (&status.diagnosis, manifest) else {
            return Ok(None);
        };
        let manifest = manifest.value();
        let catalog = self.inventory.require_loaded(&id.control_plane).unwrap_or_default();
        let playbooks: Vec<_> = self.playbooks.matching(id, diagnosis).collect();
        let Some(product) = catalog.get(&id.product).filter(|_| !playbooks.is_empty()) else {
            return Ok(None);
        };

        let now = model::now();
        let ready = self.store.ready_manifests_of(id).await?.map(|it| it.doubting(manifest, now));
        let case = Case {
            id,
            product,
            manifest,
            diagnosis,
            last_ready: ready.as_ref().map(|it| &it.latest),
        };
        // A fault of the spec before this one, or one in an old view, is nothing to act on.
        let is_current = resource.stale.is_none() && !resource.is_behind;
        let may_act = is_current && status.health == Health::Failing;
        for playbook in playbooks {
            let tried = self.store.attempts(id, &playbook.name).await?;
            let tried = Playbook::recent(tried, ready.as_ref().map(|it| it.at), now);
            let request = playbook.propose(&case).filter(|body| !self.has_companion(id, body));
            let verdict = match (playbook.verdict(&tried, now), &request) {
                (_, None) if tried.is_empty() => continue,
                (Verdict::Go, None) => Verdict::Stop("it has nothing more to try".to_owned()),
                (verdict, _) => verdict,
            };
            let is_due = playbook.mode >= Mode::Open && verdict == Verdict::Go && may_act;
            let last = tried.last().and_then(|it| it.outcome.as_ref().ok());
            let is_at_it = match last.filter(|fix| fix.phase() <= Phase::Syncing) {
                Some(on_its_way) => !on_its_way.needs_person(),
                None => may_act,
            };
            let stopped = match verdict {
                Verdict::Stop(why) => Some(why),
                Verdict::Go | Verdict::Wait => None,
            };
            let fix = Fix {
                playbook: playbook.name.clone(),
                summary: playbook.summary.clone(),
                request: request.unwrap_or_default(),
                attempts: tried
                    .iter()
                    .filter_map(|it| Some(it.outcome.as_ref().ok()?.id))
                    .collect(),
                automatic: playbook.mode == Mode::AutoMerge && stopped.is_none() && is_at_it,
                stopped,
            };
            let remedy = Remedy { fix, version: digest_of(manifest.clone()) };
            return Ok(Some(Advice { playbook, remedy, is_due }));
        }
        Ok(None)
    }

    /// Whether the resource that the body would create is there already.
    fn has_companion(&self, beside: &ResourceId, body: &Value) -> bool {
        let companion = body["changes"].get(1).unwrap_or(body);
        let catalog = self.inventory.require_loaded(&beside.control_plane).unwrap_or_default();
        let product = companion["product"].as_str().and_then(|word| catalog.resolve(word).ok());
        let (Some(product), Some(name), None) =
            (product, companion["name"].as_str(), companion.get("action"))
        else {
            return false;
        };
        let namespace = beside.namespace.clone().filter(|_| product.namespaced);
        let id = ResourceId {
            product: product.id.clone(),
            namespace,
            name: name.to_owned(),
            ..beside.clone()
        };
        self.inventory.resource(&id).is_some()
    }
}
