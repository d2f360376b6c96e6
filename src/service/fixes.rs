//! What the playbooks propose for a resource, and submitting it in their name.

use std::sync::Arc;

use serde_json::Value;

use super::Service;
use super::quotas::{Ledger, WithinQuotas};
use super::remedies::Remedy;
use crate::inventory::Resource;
use crate::model::{
    self, AuditAction, Fix, Health, Phase, Problem, Request, ResourceId, Status, digest_of,
};
use crate::playbook::{Case, Mode, Playbook, Verdict};
use crate::store::{self, Job};

/// A playbook's answer to a resource's trouble.
pub struct Advice<'a> {
    pub playbook: &'a Playbook,
    pub remedy: Remedy,
    /// The playbook is to submit it now.
    pub is_due: bool,
}

impl Service {
    /// Adds to a status what the playbooks say about its diagnosis.
    pub async fn add_fix(&self, id: &ResourceId, status: &mut Status) -> store::Result<()> {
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
            let is_at_it = match last.filter(|fix| fix.phase <= Phase::Syncing) {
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

    /// A fix that is merged after the fault has passed would only disturb what works.
    pub async fn withdraw_needless_fixes(&self) -> store::Result<()> {
        for (id, mut fix) in self.store.open_fixes().await? {
            let is_well =
                self.inventory.resource(&id).is_some_and(|it| it.status.health == Health::Ready);
            if is_well && fix.is_undecided() && fix.revision.amended_by.is_empty() {
                fix.close(
                    Phase::Unchanged,
                    format!("Withdrawn, since {id} is ready without it"),
                    None,
                );
                self.save(&mut fix, None).await?;
            }
        }
        Ok(())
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

    /// Submits the fix as any caller would. What may pass by itself does not count as an attempt.
    pub async fn attempt_fix(
        self: &Arc<Self>,
        job: &Job,
        id: &ResourceId,
        advice: &Advice<'_>,
    ) -> store::Result<()> {
        let playbook = advice.playbook;
        let (outcome, ledger) = match self.fix_request(advice).await {
            Ok((request, ledger)) => (Ok(request), ledger),
            Err(problem) if problem.may_pass() => return Ok(()),
            Err(problem) => (Err(problem), Ledger::default()),
        };
        if let Err(problem) = &outcome {
            self.audit_refusal(&playbook.caller(), AuditAction::Submit, None, problem).await;
        }
        let outcome = outcome.as_ref().map_err(|problem| problem.detail.as_str());
        self.store.attempt(job, id, &playbook.name, outcome, &WithinQuotas(self, &ledger)).await
    }

    async fn fix_request(
        self: &Arc<Self>,
        advice: &Advice<'_>,
    ) -> Result<(Request, Ledger), Problem> {
        let caller = advice.playbook.caller();
        let plan = self.plan_for_good(&caller, &advice.remedy.submission()?).await?;
        let mut request = plan.only_request(&caller)?;
        if advice.playbook.mode == Mode::AutoMerge {
            let message = "Approved, since its playbook may merge by itself".to_owned();
            request.approve_by_rule(caller.label(), message);
        }
        Ok((request, plan.ledger))
    }
}
