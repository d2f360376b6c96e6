//! Submitting requests, reading them and waiting for them.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use utoipa::ToSchema;

use super::quotas::WithinQuotas;
use super::shares::size_of_request;
use super::{Plan, Service, Shown, Submission};
use crate::model::{
    Caller, Code, Fault, Obstacle, Page, Paging, Phase, Problem, ProblemKind, Request, RequestId,
};
use crate::policy::Right;
use crate::store::{self, IdempotencyKey, RequestFilter};

/// Of an idempotency key, in bytes.
pub const LONGEST_KEY: usize = 255;

pub struct Submitted {
    pub request: Shown<Request>,
    /// The idempotency key had been used before, and this is the request from then.
    pub replayed: bool,
}

/// A point in a request's life that a call can wait for.
#[derive(Debug, Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Milestone {
    PullRequest,
    Ready,
}

impl Milestone {
    /// Whether there is no use in waiting longer.
    pub fn ends_wait(self, request: &Request) -> bool {
        let reached = match self {
            Self::PullRequest => {
                request.phase >= Phase::InReview && !request.waits_for(Obstacle::PullRequest)
            }
            Self::Ready => false,
        };
        reached || request.phase.is_done() || request.needs_person()
    }
}

impl Service {
    /// How often a write is tried while others keep coming first.
    pub(super) const ATTEMPTS: usize = 8;

    pub async fn submit(
        self: &Arc<Self>,
        caller: &Caller,
        submission: Submission,
        key: Option<String>,
    ) -> Result<Submitted, Problem> {
        let fingerprint = submission.fingerprint.clone();
        let key = key.map(|name| IdempotencyKey { caller: caller.key(), name, fingerprint });
        for _ in 0..Self::ATTEMPTS {
            let planned = self.plan_for_good(caller, &submission).await;
            // After the plan, so that a twin that came first is not taken for a rival.
            if let Some(request) = self.first_answer(caller, key.as_ref()).await? {
                return Ok(Submitted { request, replayed: true });
            }
            let plan = planned?;
            let mut family = plan.requests(caller)?;
            self.stop_expiries(caller, &plan).await?;
            let _turn = self.shares.turn(caller).await;
            match self
                .store
                .insert(&mut family, key.as_ref(), &WithinQuotas(self, &plan.ledger))
                .await
            {
                // The next plan sees who came first, and says so.
                Err(store::Error::Overtaken) => continue,
                stored => stored?,
            }
            if let Some(request) = family.into_iter().next() {
                return Ok(Submitted {
                    request: self.viewer(caller).request(request),
                    replayed: false,
                });
            }
        }
        Err(Problem::unavailable("other requests kept coming first"))
    }

    /// Frees the names of the expired resources that the plan is to keep.
    async fn stop_expiries(&self, caller: &Caller, plan: &Plan) -> Result<(), Problem> {
        for &id in &plan.overtaken {
            self.cancel(caller, id, Some("It gets a new time to live")).await?;
        }
        Ok(())
    }

    /// A change is checked again by its job. But "nothing to change" and the answer to `If-Match`
    /// are final, so they take a fetch.
    pub(super) async fn plan_for_good(
        self: &Arc<Self>,
        caller: &Caller,
        submission: &Submission,
    ) -> Result<Plan, Problem> {
        let plan = self.plan_unfiltered(caller, submission.clone()).await?;
        let targets = plan.targets_to_confirm(submission.if_match.is_some());
        for target in &targets {
            let fetched = self.inventory.branch(target)?.refresh().await;
            fetched.map_err(|error| Problem::unavailable(error.to_string()))?;
        }
        if targets.is_empty() {
            Ok(plan)
        } else {
            self.plan_unfiltered(caller, submission.clone()).await
        }
    }

    async fn first_answer(
        &self,
        caller: &Caller,
        key: Option<&IdempotencyKey>,
    ) -> Result<Option<Shown<Request>>, Problem> {
        let Some(key) = key else { return Ok(None) };
        match self.store.first_use(key).await? {
            None => Ok(None),
            Some((id, fingerprint)) if fingerprint == key.fingerprint => {
                self.request(caller, id).await.map(Some)
            }
            Some((id, _)) => {
                let message = format!("was used for request {id}, which had another body");
                let fault = Fault::new("Idempotency-Key", Code::IdempotencyKeyReused, message);
                Err(Problem::about(
                    ProblemKind::Invalid,
                    fault.with_hint("use a new key for a new request"),
                ))
            }
        }
    }

    /// A request that the caller may not read is as good as absent.
    pub async fn request(&self, caller: &Caller, id: RequestId) -> Result<Shown<Request>, Problem> {
        self.access.require_somewhere(caller, Right::Read)?;
        let found = self.store.request(id).await?;
        found
            .filter(|request| self.access.allows_all(caller, Right::Read, &request.scopes()))
            .map(|request| self.viewer(caller).request(request))
            .ok_or_else(|| Problem::not_found(format!("there is no request {id}")))
    }

    pub async fn requests(
        &self,
        caller: &Caller,
        mut filter: RequestFilter,
        paging: &Paging,
    ) -> Result<Page<Shown<Request>>, Problem> {
        self.access.require_somewhere(caller, Right::Read)?;
        if let Some(plane) = &filter.control_plane {
            self.inventory.plane(Some(plane))?;
        }
        filter.product = self.product_filter(
            caller,
            filter.control_plane.as_deref(),
            filter.product.as_deref(),
        )?;
        let before = paging.after(|id| id.parse().ok())?;
        let readable = |scope: &_| self.access.allows(caller, Right::Read, scope);
        let _turn = self.shares.turn(caller).await;
        let (items, total, has_more) =
            self.store.page_of_requests(&filter, readable, before, paging.limit).await?;
        let page = Page::of(items, has_more, total, |last| last.id.to_string());
        Ok(page.map(|it| self.viewer(caller).request(it)))
    }

    /// The request once `enough` says so, or as it stands when patience runs out. That is at once
    /// for a caller with too many calls open.
    pub async fn wait(
        &self,
        caller: &Caller,
        id: RequestId,
        patience: Duration,
        enough: impl Fn(&Request) -> bool,
    ) -> Result<Shown<Request>, Problem> {
        let deadline = tokio::time::Instant::now() + patience;
        let mut events = self.feed.subscribe();
        let seat = self.shares.seat(caller);
        loop {
            let request = self.request(caller, id).await?;
            let room = self.shares.hold(caller, size_of_request(&request));
            if enough(&request) || seat.is_err() || room.is_err() {
                return Ok(request);
            }
            // Missed events may have been about it, too.
            let news = async {
                while events.recv().await.is_ok_and(|it| !it.payload.concerns_request(id)) {}
            };
            tokio::select! {
                biased;
                () = tokio::time::sleep_until(deadline) => return Ok(request),
                () = self.shutdown.cancelled() => return Ok(request),
                () = news => {}
            }
        }
    }
}
