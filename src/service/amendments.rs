//! Changing a request that is not merged yet. An amendment of a parent goes to each open child.

use std::sync::Arc;

use super::decisions::not_open;
use super::quotas::WithinQuotas;
use super::{Plan, Service, Shown, Submission};
use crate::model::{Caller, Code, Fault, Problem, ProblemKind, Request, RequestId};
use crate::store;

impl Service {
    /// Refuses a caller who may not amend the request, whatever they have sent.
    pub async fn amendable(
        &self,
        caller: &Caller,
        id: RequestId,
    ) -> Result<Shown<Request>, Problem> {
        self.admit(caller)?;
        let request = self.request(caller, id).await?;
        self.access.require_author(caller, &request, "amend")?;
        Ok(request)
    }

    /// What an amendment would make of the request.
    pub async fn plan_amendment(
        self: &Arc<Self>,
        caller: &Caller,
        request: &Request,
        submission: &Submission,
    ) -> Result<Shown<Plan>, Problem> {
        match submission.amending(&self.inventory, &self.open_members(request).await?) {
            Ok(amending) => self.plan(caller, amending).await,
            Err(problem) => Ok(problem.into()),
        }
    }

    pub async fn amend(
        self: &Arc<Self>,
        caller: &Caller,
        id: RequestId,
        submission: &Submission,
    ) -> Result<Shown<Request>, Problem> {
        for _ in 0..Self::ATTEMPTS {
            let request = self.amendable(caller, id).await?;
            if submission.if_match.as_ref().is_some_and(|it| !it.allows(&request.revision.digest)) {
                let fault = Fault::new(
                    "If-Match",
                    Code::PreconditionFailed,
                    "is not the request's digest as it stands",
                );
                return Err(Problem::about(ProblemKind::Outdated, fault));
            }
            let members = self.open_members(&request).await?;
            let plan = self
                .plan_for_good(caller, &submission.amending(&self.inventory, &members)?)
                .await?;
            let _turn = self.shares.turn(caller).await;
            match self
                .store
                .amend(&plan.amended(caller, members)?, &WithinQuotas(self, &plan.ledger))
                .await
            {
                Err(store::Error::Overtaken) => continue,
                stored => stored?,
            }
            return self.request(caller, id).await;
        }
        Err(Problem::unavailable("the request kept changing"))
    }

    async fn open_members(&self, request: &Request) -> Result<Vec<Request>, Problem> {
        let mut members = Vec::new();
        for id in request.members() {
            members.extend(self.store.request(id).await?.filter(Request::is_undecided));
        }
        if members.iter().any(|it| it.progress.is_taken_over) {
            let detail = "somebody has pushed to its pull request, and we never overwrite that; go on there, or cancel";
            return Err(Problem::new(ProblemKind::Conflict, Code::TakenOver, detail));
        }
        if members.is_empty() { Err(not_open(request)) } else { Ok(members) }
    }
}
