//! Plans. The planner works them out from memory; what takes the database or the forge is added here.

use std::collections::HashSet;
use std::sync::Arc;

use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;

use super::reading::{Requests, not_open};
use crate::manifest::is_same_object;
use crate::model::{
    Caller, Change, Code, Fault, FieldPath, Problem, ProblemKind, Request, RequestId,
    RequestRecord, RequiredApproval,
};
use crate::planner::{Budget, Claim, Plan, Planned, PlannedPart, Planner, Submission};
use crate::policy::Right;
use crate::service::freshness::Freshness;
use crate::service::limits::CallerLimits;
use crate::service::repository::Forges;
use crate::service::visibility::{PlanView, RequestView};
use crate::store::{Reservation, Store};
use crate::tasks;

#[derive(Clone)]
pub struct Plans {
    pub(in crate::service) planner: Arc<Planner>,
    pub(in crate::service) store: Store,
    pub(in crate::service) requests: Requests,
    pub(in crate::service) forges: Arc<Forges>,
    pub(in crate::service) freshness: Arc<Freshness>,
    pub(in crate::service) limits: Arc<CallerLimits>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Previews {
    With,
    /// Unless a policy reads them.
    Without,
}

/// A plan that has not been filtered for its caller.
pub(in crate::service) struct CheckedPlan {
    pub plan: Plan,
    /// The open deletions of what has expired, and gets a new `ttl` here.
    pub outdated_expiries: Vec<RequestId>,
    /// The open request that asks for all of this already, if this is an apply.
    pub twin: Option<RequestId>,
    /// Its part of the caller's share, since a submit keeps it while waiting to write.
    _room: OwnedSemaphorePermit,
}

impl Plans {
    /// Refuses a caller who may request nothing, whatever they have sent.
    pub fn admit(&self, caller: &Caller) -> Result<(), Problem> {
        self.planner.access.require_somewhere(caller, Right::Request)
    }

    /// Fails only where the caller may not ask or we cannot tell. Faults are part of the plan.
    pub async fn plan(
        &self,
        caller: &Caller,
        submission: Submission,
        previews: Previews,
    ) -> Result<PlanView, Problem> {
        let checked = self.check(caller, submission, previews).await?;
        Ok(self.view(caller, checked.plan))
    }

    pub(in crate::service) fn view(&self, caller: &Caller, plan: Plan) -> PlanView {
        PlanView::new(self.requests.viewer(caller), plan)
    }

    /// Refuses a caller who may not amend the request, whatever they have sent.
    pub async fn amendable(&self, caller: &Caller, id: RequestId) -> Result<RequestView, Problem> {
        self.admit(caller)?;
        let request = self.requests.readable(caller, id).await?;
        self.planner.access.require_author(caller, &request, "amend")?;
        Ok(self.requests.view(caller, request))
    }

    /// What an amendment would make of the request.
    pub async fn plan_amendment(
        &self,
        caller: &Caller,
        request: &RequestView,
        submission: &Submission,
        previews: Previews,
    ) -> Result<PlanView, Problem> {
        match submission.amending(&self.planner.inventory, &self.open_members(request).await?) {
            Ok(amending) => self.plan(caller, amending, previews).await,
            Err(problem) => Ok(problem.into()),
        }
    }

    pub(super) async fn open_members(
        &self,
        request: &RequestRecord,
    ) -> Result<Vec<Request>, Problem> {
        let mut members = Vec::new();
        for id in request.members() {
            members.extend(self.store.request(id).await?.filter(|member| member.is_undecided()));
        }
        if members.iter().any(|it| it.is_taken_over()) {
            let detail = "somebody has pushed to its pull request, and we never overwrite that; go on there, or cancel";
            return Err(Problem::new(ProblemKind::Conflict, Code::TakenOver, detail));
        }
        if members.is_empty() { Err(not_open(request)) } else { Ok(members) }
    }

    /// A change is checked again by its job. But "nothing to change" and the answer to `If-Match`
    /// are final, so they take a fetch.
    pub(in crate::service) async fn for_submit(
        &self,
        caller: &Caller,
        submission: &Submission,
    ) -> Result<CheckedPlan, Problem> {
        let checked = self.check(caller, submission.clone(), Previews::With).await?;
        let targets = checked.plan.targets_to_confirm(submission.if_match.is_some());
        for target in &targets {
            let fetched = self.planner.inventory.branch(target)?.refresh().await;
            fetched.map_err(|error| Problem::unavailable(error.to_string()))?;
        }
        if targets.is_empty() {
            Ok(checked)
        } else {
            self.check(caller, submission.clone(), Previews::With).await
        }
    }

    pub(in crate::service) async fn check(
        &self,
        caller: &Caller,
        submission: Submission,
        previews: Previews,
    ) -> Result<CheckedPlan, Problem> {
        self.admit(caller)?;
        let submission = self.with_reverted_changes(caller, submission).await?;
        let queued = self.limits.hold(caller, submission.size)?;
        self.planner.inventory.await_first_lists().await;
        let turn = self.limits.turn(caller).await;
        self.freshness.catch_up().await;
        // Before Git is read: a range on its way from a request into Git is then seen in one.
        let mut claims = Vec::new();
        if self.planner.may_claim_ranges(caller, &submission) {
            let reserved = self.store.range_reservations().await?.into_iter();
            claims.extend(reserved.filter(|it| !submission.amends(it.request)).map(Claim::from));
        }

        // A thread cannot be dropped with its call. It is told to stop, and keeps the turn so long.
        let abandoned = CancellationToken::new();
        let (budget, _on_leaving) = (Budget::until(abandoned.clone()), abandoned.drop_guard());
        let (planner, limits, who) = (self.planner.clone(), self.limits.clone(), caller.clone());
        let (mut checked, _turn) = tasks::blocking(move || {
            let mut plan = planner.plan(&who, submission, claims, &budget)?;
            if previews == Previews::With || planner.policies_read_previews() {
                budget.require_caller()?;
                planner.add_previews(&who, &mut plan)?;
            }
            drop(queued);
            let _room = limits.hold(&who, budget.spent())?;
            let checked = CheckedPlan { plan, outdated_expiries: Vec::new(), twin: None, _room };
            Ok::<_, Problem>((checked, turn))
        })
        .await?;

        self.check_other_requests(caller, &mut checked).await?;
        let plan = &mut checked.plan;
        for part in plan.parts.iter_mut().filter(|part| part.needs_person()) {
            part.branch_review = self.branch_review(caller, part).await?;
        }
        if let Some(since) = plan.ledger.since() {
            let pending = self.store.pending(since).await?;
            let excess =
                tokio::task::block_in_place(|| self.planner.excess(&plan.ledger, &pending));
            plan.problems
                .extend(excess.into_iter().map(|it| Problem::about(ProblemKind::Invalid, it)));
        }
        Ok(checked)
    }

    async fn with_reverted_changes(
        &self,
        caller: &Caller,
        submission: Submission,
    ) -> Result<Submission, Problem> {
        let Some(revert) = submission.revert.clone() else { return Ok(submission) };
        let mut merged = Vec::new();
        for id in self.requests.readable(caller, revert.request).await?.members() {
            let member = self.store.request(id).await?.filter(|it| it.state.merged().is_some());
            merged.extend(member.into_iter().flat_map(|it| it.into_record().changes));
        }
        submission.undoing(&revert, &merged)
    }

    /// The open request that asks for each change of the plan, as a pipeline's last run has.
    async fn twin(&self, caller: &Caller, plan: &Plan, holder: RequestId) -> Option<RequestId> {
        let mut request = self.requests.readable(caller, holder).await.ok()?;
        if let Some(parent) = request.parent.filter(|_| plan.parts.len() > 1) {
            request = self.requests.readable(caller, parent).await.ok()?;
        }
        let is_asked = |planned: &Planned| {
            let Change { resource, new, .. } = &planned.change;
            let is_same = |it: &Change| it.resource == *resource && is_same_object(&it.new, new);
            planned.is_apply()
                && (!planned.change.changes_something() || request.changes.iter().any(is_same))
        };
        let is_repeat =
            |part: &PlannedPart| part.amends().is_none() && part.changes.iter().all(is_asked);
        (request.is_undecided() && plan.parts.iter().all(is_repeat)).then_some(request.id)
    }

    /// Those that hold its names, and those that it is to come after.
    async fn check_other_requests(
        &self,
        caller: &Caller,
        CheckedPlan { plan, outdated_expiries, twin, .. }: &mut CheckedPlan,
    ) -> Result<(), Problem> {
        let mut seen = HashSet::new();
        let shares_a_value = plan.problems.iter().any(|it| it.code == Code::NotUnique);
        for part in &plan.parts {
            for planned in &part.changes {
                let held = self
                    .store
                    .reservation_on(&planned.target, &planned.change, part.amends())
                    .await?;
                if let (Some(Reservation::Name(holder)), None) = (&held, &twin)
                    && planned.is_apply()
                {
                    *twin = self.twin(caller, plan, *holder).await;
                }
                match held {
                    Some(Reservation::Name(holder))
                        if planned.sets_ttl() && self.is_open_expiry(caller, holder).await =>
                    {
                        outdated_expiries.push(holder);
                    }
                    Some(Reservation::Name(_)) if twin.is_some() => {}
                    // A merged request's value is in Git too, and has been refused there.
                    Some(Reservation::Value(..)) if shares_a_value => {}
                    Some(other) => plan.problems.push(self.held(caller, planned, other).await),
                    None => {}
                }
            }
            for (field, id) in part.after().iter().filter(|(_, id)| seen.insert(*id)) {
                plan.problems
                    .extend(self.check_dependency(caller, field, *id).await?.map(Problem::from));
            }
        }
        Ok(())
    }

    async fn branch_review(
        &self,
        caller: &Caller,
        part: &PlannedPart,
    ) -> Result<Option<RequiredApproval>, Problem> {
        let Some(Planned { target, .. }) = part.changes.first() else { return Ok(None) };
        let rule = self.forges.get(&target.repository)?.rule_for_plan(&target.branch).await;
        Ok(rule.and_then(|rule| rule.required_approval(&target.branch, &part.authors(caller))))
    }

    async fn is_open_expiry(&self, caller: &Caller, id: RequestId) -> bool {
        self.requests
            .readable(caller, id)
            .await
            .is_ok_and(|it| it.is_expiry() && it.phase().is_open())
    }

    /// Says which request holds the name, the path or the value.
    async fn held(&self, caller: &Caller, planned: &Planned, reservation: Reservation) -> Problem {
        let Planned { change, .. } = planned;
        let mut field = FieldPath::from("metadata.name");
        let (holder, code, held) = match reservation {
            Reservation::Value(holder, unique) => {
                field = unique;
                (holder, Code::NotUnique, "must be unique, and this value".to_owned())
            }
            Reservation::Path(holder) => {
                (holder, Code::PathTaken, format!("the file {}", change.path))
            }
            Reservation::Name(holder) if change.old.is_none() => {
                (holder, Code::NameTaken, change.resource.to_string())
            }
            Reservation::Name(holder) => (holder, Code::ChangePending, change.resource.to_string()),
        };
        let by = match self.requests.readable(caller, holder).await {
            Ok(request) if request.phase().is_open() => format!("the open request {holder}"),
            Ok(_) => format!("request {holder}, which has been merged"),
            Err(_) => "an open request".to_owned(),
        };
        let fault = Fault::new(field, code, format!("{held} is held by {by}"));
        Problem::about(ProblemKind::Conflict, planned.point_at_input(fault))
    }

    async fn check_dependency(
        &self,
        caller: &Caller,
        field: &FieldPath,
        id: RequestId,
    ) -> Result<Option<Fault>, Problem> {
        let fault = |code, message| Some(Fault::new(field.clone(), code, message));
        match self.requests.readable(caller, id).await {
            Ok(request) if request.phase().is_abandoned() => Ok(fault(
                Code::DependencyEnded,
                format!("request {id} is {}, and will not be ready", request.phase()),
            )),
            Ok(_) => Ok(None),
            Err(problem) if problem.kind == ProblemKind::NotFound => {
                Ok(fault(Code::UnknownRequest, problem.detail))
            }
            Err(problem) => Err(problem),
        }
    }
}
