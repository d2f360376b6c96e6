//! Reading requests, and waiting for them.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::inventory::Inventory;
use crate::model::{
    Caller, Code, Page, Paging, Phase, Problem, ProblemKind, Request, RequestFilter, RequestId,
    RequestRecord, WaitingFor,
};
use crate::planner::{Viewer, size_of_request};
use crate::policy::{Access, Right};
use crate::service::catalog::Products;
use crate::service::feed::Feed;
use crate::service::limits::CallerLimits;
use crate::service::visibility::RequestView;
use crate::store::Store;

/// A point in a request's life that a call can wait for.
#[derive(Debug, Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Milestone {
    PullRequest,
    Ready,
}

impl Milestone {
    /// Whether there is no use in waiting longer.
    pub fn ends_wait(self, request: &RequestRecord) -> bool {
        let reached = match self {
            Self::PullRequest => {
                request.phase() >= Phase::InReview && !request.waits_for(WaitingFor::PullRequest)
            }
            Self::Ready => false,
        };
        reached || request.phase().is_done() || request.needs_person()
    }
}

#[derive(Clone)]
pub struct Requests {
    pub(in crate::service) store: Store,
    pub(in crate::service) inventory: Arc<Inventory>,
    pub(in crate::service) access: Arc<Access>,
    pub(in crate::service) products: Products,
    pub(in crate::service) feed: Arc<Feed>,
    pub(in crate::service) limits: Arc<CallerLimits>,
    /// Ends the calls that would otherwise wait on.
    pub(in crate::service) shutdown: CancellationToken,
}

impl Requests {
    pub async fn get(&self, caller: &Caller, id: RequestId) -> Result<RequestView, Problem> {
        Ok(self.view(caller, self.readable(caller, id).await?))
    }

    pub async fn list(
        &self,
        caller: &Caller,
        mut filter: RequestFilter,
        paging: &Paging,
    ) -> Result<Page<RequestView>, Problem> {
        self.access.require_somewhere(caller, Right::Read)?;
        if let Some(plane) = &filter.control_plane {
            self.inventory.plane(Some(plane))?;
        }
        let product = self.products.product_filter(
            caller,
            filter.control_plane.as_deref(),
            filter.product.as_deref(),
        )?;
        filter.product = product.map(String::from);
        let before = paging.after(|id| id.parse().ok())?;
        let readable = |scope: &_| self.access.allows(caller, Right::Read, scope);
        let _turn = self.limits.turn(caller).await;
        let (items, total, has_more) =
            self.store.page_of_requests(&filter, readable, before, paging.limit).await?;
        let page = Page::of(items, has_more, total, |last| last.id.to_string());
        Ok(page.map(|it| self.view(caller, it)))
    }

    /// The request once `enough` says so, or as it stands when the timeout is over. That is at once
    /// for a caller with too many calls open.
    pub async fn wait(
        &self,
        caller: &Caller,
        id: RequestId,
        timeout: Duration,
        enough: impl Fn(&RequestRecord) -> bool,
    ) -> Result<RequestView, Problem> {
        let deadline = tokio::time::Instant::now() + timeout;
        let mut events = self.feed.subscribe();
        let seat = self.limits.seat(caller);
        loop {
            let request = self.get(caller, id).await?;
            let room = self.limits.hold(caller, size_of_request(&request));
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

    /// A request that the caller may not read is as good as absent.
    pub(super) async fn readable(
        &self,
        caller: &Caller,
        id: RequestId,
    ) -> Result<Request, Problem> {
        self.access.require_somewhere(caller, Right::Read)?;
        let found = self.store.request(id).await?;
        found
            .filter(|request| self.access.allows_all(caller, Right::Read, &request.scopes()))
            .ok_or_else(|| Problem::not_found(format!("there is no request {id}")))
    }

    pub(super) fn view(&self, caller: &Caller, request: Request) -> RequestView {
        RequestView::new(self.viewer(caller), request)
    }

    pub(super) fn viewer<'a>(&'a self, caller: &'a Caller) -> Viewer<'a> {
        Viewer { inventory: &self.inventory, access: &self.access, caller }
    }
}

pub(super) fn not_open(request: &RequestRecord) -> Problem {
    let detail = match request.phase() {
        phase if phase.is_open() => {
            "the request has just been merged, or is being closed".to_owned()
        }
        phase => format!("the request is {phase}, and no longer open"),
    };
    Problem::new(ProblemKind::Conflict, Code::NotOpen, detail)
}
