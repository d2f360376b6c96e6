//! What people decide about a request. A decision on a parent goes to each open child.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::submission::check_reason;
use super::{Service, Shown};
use crate::model::{
    AuditAction, Caller, Code, Fault, Phase, Problem, ProblemKind, Request, RequestId,
};
use crate::policy::Right;
use crate::store;

/// How long a reject or cancel waits for the forge, before it answers with the close pending.
const CLOSING_PATIENCE: Duration = Duration::from_secs(10);

/// What a caller could do with a request as it stands.
#[derive(Debug, Serialize, ToSchema)]
pub struct Choices {
    approve: bool,
    reject: bool,
    amend: bool,
    cancel: bool,
}

impl Service {
    pub fn choices(&self, caller: &Caller, request: &Request) -> Choices {
        let is_open = match request.is_parent() {
            true => request.progress.children.iter().any(|child| child.phase.is_open()),
            false => request.is_undecided(),
        };
        let is_author = is_open && self.access.require_author(caller, request, "change").is_ok();
        let is_ours = !request.progress.is_taken_over;
        let is_wanted = !request.is_approved() && !request.is_approved_by(&caller.requester);
        Choices {
            approve: is_open
                && is_ours
                && is_wanted
                && self.access.require_approver(caller, request).is_ok(),
            reject: is_open && self.access.require_reviewer(caller, request).is_ok(),
            amend: is_author && is_ours,
            cancel: is_author,
        }
    }

    /// Once no approval is missing, the request is merged as soon as the forge's own rules allow.
    pub async fn approve(
        &self,
        caller: &Caller,
        id: RequestId,
        digest: Option<&str>,
    ) -> Result<Shown<Request>, Problem> {
        // Read before the digest is compared, so a member that is still the same is covered by it.
        let mut revisions = HashMap::new();
        for id in self.request(caller, id).await?.members() {
            revisions.extend(self.store.request(id).await?.map(|it| (id, it.revision.number)));
        }
        let request = self.request(caller, id).await?;
        self.access.require_approver(caller, &request)?;
        let fault = |code, message| {
            Fault::new("digest", code, message)
                .with_hint("read the request, and send the digest that it shows")
        };
        let digest = digest.ok_or_else(|| fault(Code::Required, "is required"))?;
        let stale = fault(Code::StaleDigest, "is not that of the request as it stands");
        let stale = Problem::about(ProblemKind::Conflict, stale);
        if digest != request.revision.digest {
            return Err(stale);
        }
        let is_as_read =
            |member: &Request| revisions.get(&member.id) == Some(&member.revision.number);
        let is_outdated = AtomicBool::new(false);
        let decided = self
            .decide(&request, |member| {
                // It may have been amended since the digest was compared.
                if !is_as_read(member) || member.is_written_by(&caller.requester) {
                    is_outdated.store(true, Ordering::Relaxed);
                    return Outcome::TooLate;
                }
                let is_repeat = member.is_approved() || member.is_approved_by(&caller.requester);
                let helps =
                    member.progress.ruling.unmet().any(|it| it.is_met_by(&caller.requester));
                if is_repeat && !helps && !member.phase.is_abandoned() {
                    return Outcome::AlreadySo;
                }
                if !member.is_undecided() {
                    return Outcome::TooLate;
                }
                member.approve(caller);
                Outcome::Decided
            })
            .await;
        if is_outdated.into_inner() { Err(stale) } else { decided }?;
        self.request(caller, id).await
    }

    pub async fn reject(
        &self,
        caller: &Caller,
        id: RequestId,
        reason: Option<&str>,
    ) -> Result<Shown<Request>, Problem> {
        let request = self.request(caller, id).await?;
        self.access.require_reviewer(caller, &request)?;
        self.close(caller, &request, Phase::Rejected, reason).await
    }

    pub async fn cancel(
        &self,
        caller: &Caller,
        id: RequestId,
        reason: Option<&str>,
    ) -> Result<Shown<Request>, Problem> {
        self.access.require_somewhere(caller, Right::Request)?;
        let request = self.request(caller, id).await?;
        self.access.require_author(caller, &request, "cancel")?;
        self.close(caller, &request, Phase::Cancelled, reason).await
    }

    async fn close(
        &self,
        caller: &Caller,
        request: &Request,
        phase: Phase,
        reason: Option<&str>,
    ) -> Result<Shown<Request>, Problem> {
        reason.map(check_reason).transpose()?;
        let (action, word) = match phase {
            Phase::Rejected => (AuditAction::Reject, "Rejected"),
            _ => (AuditAction::Cancel, "Cancelled"),
        };
        let message = reason.map_or_else(|| word.to_owned(), |reason| format!("{word}: {reason}"));
        let by = Some(caller.label());
        self.decide(request, |member| {
            if member.phase == phase || member.progress.closing.is_some() {
                return Outcome::AlreadySo;
            }
            if !member.phase.is_open() {
                return Outcome::TooLate;
            }
            member.audit(action, Some(&caller.into()), &message);
            member.close(phase, message.clone(), by.clone());
            Outcome::Decided
        })
        .await?;
        self.wait(caller, request.id, CLOSING_PATIENCE, |request| match request.is_parent() {
            true => request.progress.children.iter().all(|child| !child.phase.is_open()),
            false => !request.phase.is_open(),
        })
        .await
    }

    async fn decide(
        &self,
        request: &Request,
        decision: impl Fn(&mut Request) -> Outcome,
    ) -> Result<(), Problem> {
        // Last first, so that a child is decided on before the one that it waits for ends.
        let mut in_time = false;
        for id in request.members().into_iter().rev() {
            in_time |= self.decide_one(id, &decision).await? != Outcome::TooLate;
        }
        if in_time { Ok(()) } else { Err(not_open(request)) }
    }

    async fn decide_one(
        &self,
        id: RequestId,
        decision: &impl Fn(&mut Request) -> Outcome,
    ) -> Result<Outcome, Problem> {
        for _ in 0..Self::ATTEMPTS {
            let Some(mut request) = self.store.request(id).await? else {
                return Ok(Outcome::TooLate);
            };
            let outcome = decision(&mut request);
            if outcome != Outcome::Decided {
                return Ok(outcome);
            }
            match self.save(&mut request, None).await {
                Err(store::Error::Overtaken) => {}
                saved => return Ok(saved.map(|()| outcome)?),
            }
        }
        Err(Problem::unavailable("the request kept changing"))
    }
}

pub(super) fn not_open(request: &Request) -> Problem {
    let detail = match request.phase {
        phase if phase.is_open() => {
            "the request has just been merged, or is being closed".to_owned()
        }
        phase => format!("the request is {phase}, and no longer open"),
    };
    Problem::new(ProblemKind::Conflict, Code::NotOpen, detail)
}

#[derive(PartialEq)]
enum Outcome {
    Decided,
    /// A repeated call is answered like the first.
    AlreadySo,
    TooLate,
}
