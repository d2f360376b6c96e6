//! What people decide about a request. A decision on a parent goes to each open child.

use std::collections::HashMap;
use std::time::Duration;

use super::reading::{Requests, not_open};
use super::saving::{ATTEMPTS, Saver};
use crate::model::{
    self, Caller, Code, Digest, Ending, Fault, Problem, ProblemKind, Request, RequestEvent,
    RequestId, RequestRecord,
};
use crate::planner::check_reason;
use crate::policy::Right;
use crate::service::visibility::RequestView;

/// How long a reject or cancel waits for the forge, before it answers with the close pending.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Decisions {
    pub(in crate::service) requests: Requests,
    pub(in crate::service) saver: Saver,
}

/// What a decision means for one request.
enum Effect {
    Event(RequestEvent),
    /// A repeated call is answered like the first.
    AlreadySo,
    TooLate,
}

impl Decisions {
    /// Once no approval is missing, the request is merged as soon as the forge's own rules allow.
    pub async fn approve(
        &self,
        caller: &Caller,
        id: RequestId,
        digest: Option<&Digest>,
    ) -> Result<RequestView, Problem> {
        let mut request = self.requests.readable(caller, id).await?;
        let mut revisions = HashMap::from([(id, request.revision.number)]);
        if request.is_parent() {
            for id in request.members() {
                revisions.extend(
                    self.saver.store.request(id).await?.map(|child| (id, child.revision.number)),
                );
            }
            // Read after its children, so that its digest covers each that is still the same.
            request = self.requests.readable(caller, id).await?;
        }
        self.requests.access.require_approver(caller, &request)?;
        let fault = |code, message| {
            Fault::new("digest", code, message)
                .with_hint("read the request, and send the digest that it shows")
        };
        let digest = digest.ok_or_else(|| fault(Code::Required, "is required"))?;
        let stale = fault(Code::StaleDigest, "is not that of the request as it stands");
        let stale = Problem::about(ProblemKind::Conflict, stale);
        if *digest != request.revision.digest {
            return Err(stale);
        }
        let mut is_outdated = false;
        let decided = self.decide(&request, |member| {
            let revision = member.revision.number;
            // It may have been amended since the digest was compared.
            if revisions.get(&member.id) != Some(&revision)
                || member.is_written_by(&caller.requester)
            {
                is_outdated = true;
                return Effect::TooLate;
            }
            let is_repeat =
                member.is_approved() || member.approvals.has_approver(&caller.requester);
            let helps = member.approvals.decision.unmet().any(|it| it.is_met_by(&caller.requester));
            match is_repeat && !helps && !member.phase().is_abandoned() {
                true => Effect::AlreadySo,
                false => {
                    Effect::Event(RequestEvent::Approved { by: caller.clone().into(), revision })
                }
            }
        });
        let decided = decided.await;
        if is_outdated { Err(stale) } else { decided }?;
        self.requests.get(caller, id).await
    }

    pub async fn reject(
        &self,
        caller: &Caller,
        id: RequestId,
        reason: Option<&str>,
    ) -> Result<RequestView, Problem> {
        let request = self.requests.readable(caller, id).await?;
        self.requests.access.require_reviewer(caller, &request)?;
        self.close(caller, &request, Ending::Rejected, reason).await
    }

    pub async fn cancel(
        &self,
        caller: &Caller,
        id: RequestId,
        reason: Option<&str>,
    ) -> Result<RequestView, Problem> {
        self.requests.access.require_somewhere(caller, Right::Request)?;
        let request = self.requests.readable(caller, id).await?;
        self.requests.access.require_author(caller, &request, "cancel")?;
        self.close(caller, &request, Ending::Cancelled, reason).await
    }

    async fn close(
        &self,
        caller: &Caller,
        request: &Request,
        ending: Ending,
        reason: Option<&str>,
    ) -> Result<RequestView, Problem> {
        reason.map(check_reason).transpose()?;
        let word = if ending == Ending::Rejected { "Rejected" } else { "Cancelled" };
        let message = reason.map_or_else(|| word.to_owned(), |reason| format!("{word}: {reason}"));
        let event =
            RequestEvent::CloseRequested { ending, message, by: Some(caller.clone().into()) };
        self.decide(request, |member| {
            match member.phase() == ending.phase() || member.state.closing().is_some() {
                true => Effect::AlreadySo,
                false => Effect::Event(event.clone()),
            }
        })
        .await?;
        let is_closed = |request: &RequestRecord| match request.is_parent() {
            true => request.state.children().iter().all(|child| !child.phase.is_open()),
            false => !request.phase().is_open(),
        };
        self.requests.wait(caller, request.id, CLOSE_TIMEOUT, is_closed).await
    }

    async fn decide(
        &self,
        request: &Request,
        mut effect: impl FnMut(&Request) -> Effect,
    ) -> Result<(), Problem> {
        // Last first, so that a child is decided on before the one that it waits for ends.
        let mut is_in_time = false;
        for id in request.members().into_iter().rev() {
            is_in_time |= self.decide_one(id, &mut effect).await?;
        }
        if is_in_time { Ok(()) } else { Err(not_open(request)) }
    }

    /// Says whether the decision came in time.
    async fn decide_one(
        &self,
        id: RequestId,
        effect: &mut impl FnMut(&Request) -> Effect,
    ) -> Result<bool, Problem> {
        for _ in 0..ATTEMPTS {
            let Some(mut request) = self.saver.store.request(id).await? else { return Ok(false) };
            let event = match effect(&request) {
                Effect::Event(event) => event,
                Effect::AlreadySo => return Ok(true),
                Effect::TooLate => return Ok(false),
            };
            if request.apply(event, model::now()).is_err() {
                return Ok(false);
            }
            match self.saver.save(&mut request, None).await {
                Err(error) if error.is_lost_race() => {}
                saved => return Ok(saved.map(|()| true)?),
            }
        }
        Err(Problem::unavailable("the request kept changing"))
    }
}
