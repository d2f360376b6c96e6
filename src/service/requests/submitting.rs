//! Storing what a plan has worked out: as a new request, or as an amendment of one that is not
//! merged yet. An amendment of a parent goes to each open child.

use std::sync::Arc;

use super::decisions::Decisions;
use super::planning::Plans;
use super::reading::Requests;
use super::saving::ATTEMPTS;
use crate::model::{Caller, Code, Digest, Fault, Problem, ProblemKind, RequestId};
use crate::planner::{Submission, WithinQuotas};
use crate::service::limits::CallerLimits;
use crate::service::resources::Resources;
use crate::service::visibility::RequestView;
use crate::store::{IdempotencyKey, Store};

/// Of an idempotency key, in bytes.
pub const LONGEST_KEY: usize = 255;

pub struct Submitted {
    pub request: RequestView,
    /// This is an earlier request: that of the idempotency key, or one that applies the same.
    pub replayed: bool,
}

pub struct Submissions {
    pub(in crate::service) store: Store,
    pub(in crate::service) plans: Plans,
    pub(in crate::service) requests: Requests,
    pub(in crate::service) decisions: Decisions,
    pub(in crate::service) resources: Resources,
    pub(in crate::service) limits: Arc<CallerLimits>,
}

impl Submissions {
    pub async fn submit(
        &self,
        caller: &Caller,
        submission: Submission,
        key: Option<String>,
    ) -> Result<Submitted, Problem> {
        let fingerprint = submission.fingerprint.clone();
        let key = key.map(|name| IdempotencyKey { caller: caller.key(), name, fingerprint });
        for _ in 0..ATTEMPTS {
            let checked = self.plans.for_submit(caller, &submission).await;
            // After the plan, so that a twin that came first is not taken for a rival.
            if let Some(request) = self.first_answer(caller, key.as_ref()).await? {
                return Ok(Submitted { request, replayed: true });
            }
            let checked = checked?;
            let mut family = checked.plan.requests(caller)?;
            if let Some(twin) = checked.twin {
                return Ok(Submitted {
                    request: self.requests.get(caller, twin).await?,
                    replayed: true,
                });
            }
            for &id in &checked.outdated_expiries {
                self.decisions.cancel(caller, id, Some("It gets a new time to live")).await?;
            }
            let _turn = self.limits.turn(caller).await;
            let within_quotas = WithinQuotas(&self.plans.planner, &checked.plan.ledger);
            match self.store.insert(&mut family, key.as_ref(), &within_quotas).await {
                // The next plan sees who came first, and says so.
                Err(error) if error.is_lost_race() => continue,
                stored => stored?,
            }
            if let Some(request) = family.into_iter().next() {
                return Ok(Submitted {
                    request: self.requests.view(caller, request),
                    replayed: false,
                });
            }
        }
        Err(Problem::unavailable("other requests kept coming first"))
    }

    /// Submits what a playbook proposes for a resource, in the caller's own name.
    pub async fn submit_fix(
        &self,
        caller: &Caller,
        control_plane: Option<&str>,
        place: [&str; 3],
        digest: &Digest,
    ) -> Result<RequestView, Problem> {
        self.plans.admit(caller)?;
        let (inspection, remedy) = self.resources.diagnose(caller, control_plane, place).await?;
        let Some(remedy) = remedy else {
            let detail = format!("no playbook has a fix for {} now", inspection.resource.id);
            return Err(Problem::new(ProblemKind::Conflict, Code::NoFix, detail));
        };
        if remedy.digest() != *digest {
            let fault =
                Fault::new("digest", Code::StaleDigest, "is not that of the fix as it stands");
            return Err(Problem::about(ProblemKind::Conflict, fault));
        }
        Ok(self.submit(caller, remedy.submission()?, None).await?.request)
    }

    pub async fn amend(
        &self,
        caller: &Caller,
        id: RequestId,
        submission: &Submission,
    ) -> Result<RequestView, Problem> {
        for _ in 0..ATTEMPTS {
            let request = self.plans.amendable(caller, id).await?;
            if submission.if_match.as_ref().is_some_and(|it| !it.allows(&request.revision.digest)) {
                let fault = Fault::new(
                    "If-Match",
                    Code::PreconditionFailed,
                    "is not the request's digest as it stands",
                );
                return Err(Problem::about(ProblemKind::Outdated, fault));
            }
            let members = self.plans.open_members(&request).await?;
            let amending = submission.amending(&self.plans.planner.inventory, &members)?;
            let checked = self.plans.for_submit(caller, &amending).await?;
            let _turn = self.limits.turn(caller).await;
            let within_quotas = WithinQuotas(&self.plans.planner, &checked.plan.ledger);
            match self.store.amend(&checked.plan.amended(caller, members)?, &within_quotas).await {
                Err(error) if error.is_lost_race() => continue,
                stored => stored?,
            }
            return self.requests.get(caller, id).await;
        }
        Err(Problem::unavailable("the request kept changing"))
    }

    async fn first_answer(
        &self,
        caller: &Caller,
        key: Option<&IdempotencyKey>,
    ) -> Result<Option<RequestView>, Problem> {
        let Some(key) = key else { return Ok(None) };
        match self.store.first_use(key).await? {
            None => Ok(None),
            Some((id, fingerprint)) if fingerprint == key.fingerprint => {
                self.requests.get(caller, id).await.map(Some)
            }
            Some((id, _)) => Err(key_reused(&format!("request {id}"))),
        }
    }
}

pub(in crate::service) fn key_reused(first_use: &str) -> Problem {
    let message = format!("was used for {first_use}, which had another body");
    let fault = Fault::new("Idempotency-Key", Code::IdempotencyKeyReused, message);
    Problem::about(ProblemKind::Invalid, fault.with_hint("use a new key for a new request"))
}
