//! The requests that the service makes itself: a playbook's fix, and the deletion of what has expired.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::audit::Audit;
use super::fixes::Advice;
use super::requests::{Plans, Saver};
use crate::inventory::Inventory;
use crate::model::{
    self, AuditAction, Caller, Ending, Health, IfMatch, Principal, Problem, Request, RequestEvent,
    ResourceId, digest_of,
};
use crate::planner::{Defaults, Ledger, Submission, WithinQuotas};
use crate::playbook::Mode;
use crate::store::{self, Job, Store};

pub struct Automation {
    pub(super) store: Store,
    pub(super) inventory: Arc<Inventory>,
    pub(super) plans: Plans,
    pub(super) saver: Saver,
    pub(super) audit: Audit,
}

impl Automation {
    /// Who asks for such deletions.
    pub fn expirer() -> Caller {
        let requester = Principal {
            id: Principal::EXPIRY.to_owned(),
            name: Some("Claimdesk expiry".to_owned()),
            email: Some("expiry@users.invalid".to_owned()),
            groups: vec![Principal::EXPIRY.to_owned()],
        };
        Caller { requester, actor: None, expires: None }
    }

    /// An ordinary request, not yet stored, for as long as Git holds this very manifest.
    pub async fn deletion_at_expiry(
        &self,
        id: &ResourceId,
        manifest: &Value,
        at: Timestamp,
    ) -> Result<Request, Problem> {
        let body = json!({
            "action": "delete",
            "controlPlane": id.control_plane,
            "product": id.product,
            "namespace": id.namespace,
            "name": id.name,
            "confirm": id.name,
            "reason": format!("It expired at {at}. To keep it, submit an update with a new ttl."),
        });
        let version = IfMatch::parse(&digest_of(manifest.clone()));
        let submission = Submission::of_body(&body, &Defaults::default())?.provided(Some(version));
        let caller = Self::expirer();
        self.plans.for_submit(&caller, &submission).await?.plan.only_request(&caller)
    }

    /// Ends a request of the service's own, unless somebody has decided on it.
    pub async fn withdraw(
        &self,
        mut request: Request,
        ending: Ending,
        message: String,
    ) -> store::Result<()> {
        match request
            .apply(RequestEvent::CloseRequested { ending, message, by: None }, model::now())
        {
            Ok(()) => self.saver.save(&mut request, None).await,
            Err(_) => Ok(()),
        }
    }

    /// A fix that is merged after the fault has passed would only disturb what works.
    pub async fn withdraw_needless_fixes(&self) -> store::Result<()> {
        for (id, fix) in self.store.open_fixes().await? {
            let is_well =
                self.inventory.resource(&id).is_some_and(|it| it.status.health == Health::Ready);
            if is_well && fix.is_undecided() && fix.revision.amended_by.is_empty() {
                self.withdraw(
                    fix,
                    Ending::Unchanged,
                    format!("Withdrawn, since {id} is ready without it"),
                )
                .await?;
            }
        }
        Ok(())
    }

    /// Submits the fix as any caller would. What may pass by itself does not count as an attempt.
    pub async fn attempt_fix(
        &self,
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
            self.audit.record_refusal(&playbook.caller(), AuditAction::Submit, None, problem).await;
        }
        let outcome = outcome.as_ref().map_err(|problem| problem.detail.as_str());
        self.store
            .attempt(job, id, &playbook.name, outcome, &WithinQuotas(&self.plans.planner, &ledger))
            .await
    }

    async fn fix_request(&self, advice: &Advice<'_>) -> Result<(Request, Ledger), Problem> {
        let caller = advice.playbook.caller();
        let plan = self.plans.for_submit(&caller, &advice.remedy.submission()?).await?;
        let mut request = plan.plan.only_request(&caller)?;
        if advice.playbook.mode == Mode::AutoMerge && request.is_undecided() {
            let message = "Approved, since its playbook may merge by itself".to_owned();
            request.apply(
                RequestEvent::ApprovedByRule { by: caller.label(), message },
                model::now(),
            )?;
        }
        Ok((request, plan.plan.ledger))
    }
}
