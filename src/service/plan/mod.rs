//! What a submission would do. A submit is a plan that is then stored, so the two cannot differ.

mod budget;
mod compose;
mod dependents;
mod existing;
mod fit;
mod outcome;
mod ranges;
mod review;
mod unknown;

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;

use super::quotas::Ledger;
use super::submission::{ChangeInput, Part};
use super::{Service, Shown, Submission};
use crate::model::{
    Caller, Change, Code, Cost, Fault, FieldPath, FileChange, IfMatch, PolicyDecision, Problem,
    ProblemKind, RequestId, RequiredApproval, Scope, Target, digest_of,
};
use crate::planner::edit::{BranchEdit, Reader};
use crate::policy::Right;
use crate::store::Hold;
use budget::Budget;
use ranges::Claim;
use review::Asking;

#[derive(Default)]
pub struct Plan {
    pub parts: Vec<PlannedPart>,
    problems: Vec<Problem>,
    reason: Option<String>,
    pub(super) ledger: Ledger,
    /// The open deletions of what has expired, and gets a new `ttl` here.
    pub(super) overtaken: Vec<RequestId>,
    /// Its part of the caller's share, since a submit keeps it while waiting to write.
    room: Option<OwnedSemaphorePermit>,
}

/// One pull request to be.
#[derive(Debug)]
pub struct PlannedPart {
    asked: Part,
    pub changes: Vec<Planned>,
    pub files: Vec<FileChange>,
    /// Those that are about no one change. Each calls for a review.
    warnings: Vec<Fault>,
    /// The approval that the base branch's rule calls for.
    branch_review: Option<RequiredApproval>,
}

#[derive(Debug)]
pub struct Planned {
    pub change: Change,
    pub target: Target,
    /// The manifest with its defaults, which are shown but not committed.
    pub effective: Value,
    /// The Composition that Crossplane will use, where that can be told.
    pub composition: Option<String>,
    pub cost: Cost,
    ruling: PolicyDecision,
    needs_review: bool,
    /// The resource exists, and is ready as it is.
    is_ready: bool,
    pub(super) warnings: Vec<Fault>,
    input: ChangeInput,
}

impl Service {
    /// Refuses a caller who may request nothing, whatever they have sent.
    pub fn admit(&self, caller: &Caller) -> Result<(), Problem> {
        self.access.require_somewhere(caller, Right::Request)
    }

    /// Fails only where the caller may not ask or we cannot tell. Faults are part of the plan.
    pub async fn plan(
        self: &Arc<Self>,
        caller: &Caller,
        submission: Submission,
    ) -> Result<Shown<Plan>, Problem> {
        Ok(self.viewer(caller).plan(self.plan_unfiltered(caller, submission).await?))
    }

    pub(super) async fn plan_unfiltered(
        self: &Arc<Self>,
        caller: &Caller,
        submission: Submission,
    ) -> Result<Plan, Problem> {
        self.admit(caller)?;
        let queued = self.shares.hold(caller, submission.size)?;
        self.inventory.await_first_lists().await;
        let turn = self.shares.turn(caller).await;
        self.catch_up().await;
        // Before Git is read: a range on its way from a request into Git is then seen in one.
        let mut inputs = submission.parts.iter().flat_map(|it| &it.inputs);
        let has_ranges = inputs.any(|input| {
            !self.product_for(caller, input).is_ok_and(|(_, it)| it.address_ranges.is_empty())
        });
        let mut holds = if has_ranges { self.store.range_holds().await? } else { Vec::new() };
        holds.retain(|hold| submission.parts.iter().all(|part| part.amends != Some(hold.request)));
        let claims = holds.into_iter().map(Claim::from).collect();

        // Checking a large spec takes long enough to hold up other calls.
        let (service, who) = (self.clone(), caller.clone());
        // A thread cannot be dropped with its call. It is told to stop, and keeps the turn so long.
        let abandoned = CancellationToken::new();
        let (budget, _on_leaving) = (Budget::until(abandoned.clone()), abandoned.drop_guard());
        let check = move || {
            let mut plan = service.plan_offline(&who, submission, claims, &budget)?;
            drop(queued);
            plan.room = Some(service.shares.hold(&who, budget.spent())?);
            Ok((plan, turn))
        };
        let checked = tokio::task::spawn_blocking(check).await;
        let (mut plan, _turn) = checked.unwrap_or_else(|error| match error.try_into_panic() {
            Ok(panic) => std::panic::resume_unwind(panic),
            Err(_) => Err(Problem::unavailable("shutting down")),
        })?;

        let (mut problems, mut checked) = (Vec::new(), HashSet::new());
        for part in &plan.parts {
            for planned in &part.changes {
                let Planned { change, target, input, .. } = planned;
                match self.store.hold_on(target, change, part.asked.amends).await? {
                    Some(Hold::Name(holder))
                        if input.body.ttl.is_some()
                            && self.is_open_expiry(caller, holder).await =>
                    {
                        plan.overtaken.push(holder);
                    }
                    Some(hold) => problems.push(self.held(caller, planned, hold).await),
                    None => {}
                }
            }
            for (field, id) in part.asked.after.iter().filter(|(_, id)| checked.insert(*id)) {
                problems
                    .extend(self.check_dependency(caller, field, *id).await?.map(Problem::from));
            }
        }
        plan.problems.extend(problems);
        for part in plan.parts.iter_mut().filter(|it| it.needs_person()) {
            part.branch_review = self.branch_review(caller, part).await?;
        }
        let excess = self.check_quotas(&plan.ledger).await?;
        plan.problems.extend(excess.into_iter().map(|it| Problem::about(ProblemKind::Invalid, it)));
        Ok(plan)
    }

    async fn branch_review(
        &self,
        caller: &Caller,
        part: &PlannedPart,
    ) -> Result<Option<RequiredApproval>, Problem> {
        let Some(Planned { target, .. }) = part.changes.first() else { return Ok(None) };
        let rule = self.repository(&target.repository)?.rule_for_plan(&target.branch).await;
        let authors = [part.asked.authors.clone(), vec![caller.into()]].concat();
        Ok(rule.and_then(|it| it.demand(&target.branch, &authors)))
    }

    fn plan_offline(
        &self,
        caller: &Caller,
        submission: Submission,
        mut claims: Vec<Claim>,
        budget: &Budget,
    ) -> Result<Plan, Problem> {
        let mut plan = Plan { reason: submission.reason, ..Plan::default() };
        let rulebook = self.guardrails.rulebook();
        for asked in submission.parts {
            let authors = [asked.authors.clone(), vec![caller.into()]].concat();
            let asking = Asking { caller, authors: &authors, rulebook: &rulebook, budget };
            let mut changes: Vec<Planned> = Vec::new();
            for input in &asked.inputs {
                budget.require_caller()?;
                if let Some(fault) = budget.exhaustion() {
                    plan.problems.push(input.point_at_input(fault, None).into());
                    return Ok(plan);
                }
                if plan.has_most_faults() {
                    return Ok(plan);
                }
                let (planned, problems) = self.plan_change(&asking, input, &mut claims)?;
                plan.problems.extend(problems);
                let Some(planned) = planned else { continue };
                plan.problems
                    .extend(submission.if_match.as_ref().and_then(|it| planned.outdated(it)));
                let earlier = plan.parts.iter().flat_map(|part| &part.changes).chain(&changes);
                match clash(&planned, earlier) {
                    Some(fault) => plan.problems.push(input.point_at_input(fault, None).into()),
                    None => changes.push(planned),
                }
            }
            budget.require_caller()?;
            let mut part = PlannedPart {
                asked,
                changes,
                files: Vec::new(),
                warnings: Vec::new(),
                branch_review: None,
            };
            plan.problems.extend(self.write_files(caller, &mut part).err());
            plan.problems.extend(self.dependents_in_the_way(caller, &mut part));
            plan.parts.push(part);
        }
        // What is refused already may have no price, and need not hear of that too.
        if plan.problems.is_empty() {
            let asked = plan.parts.iter().flat_map(PlannedPart::changes).collect();
            plan.ledger =
                self.ledger(asked, plan.parts.iter().filter_map(|it| it.asked.amends).collect());
        }
        Ok(plan)
    }

    /// A request that comes after others is only warned, since those may remove what is in its way.
    fn dependents_in_the_way(&self, caller: &Caller, part: &mut PlannedPart) -> Vec<Problem> {
        let changes = part.changes();
        let is_held = part.asked.is_waiting
            || !part.asked.after.is_empty()
            || !part.asked.after_parts.is_empty();
        // A warning is kept, for readers who may see less than the caller.
        let readable = |scope: &_| !is_held && self.access.allows(caller, Right::Read, scope);
        let faults = part.changes.iter().flat_map(|Planned { change, input, .. }| {
            let may_be_named =
                |it: &_| readable(it) || self.access.shares_readers(&change.scope(), it);
            let faults = self.inventory.dependents(change, &changes, may_be_named);
            faults.into_iter().map(|fault| input.point_at_input(fault, None))
        });
        if is_held {
            part.warnings.extend(faults);
            return Vec::new();
        }
        faults.map(|fault| Problem::about(ProblemKind::Conflict, fault)).collect()
    }

    fn write_files(&self, caller: &Caller, part: &mut PlannedPart) -> Result<(), Problem> {
        let planned = &part.changes;
        let Some(first) = planned.first() else { return Ok(()) };
        if let Some(other) = planned.iter().find(|it| it.target != first.target) {
            let message = "belongs in another repository or branch than the first change";
            let fault = Fault::new("", Code::SeveralRepositories, message)
                .with_hint("make it a request of its own");
            return Err(other.input.point_at_input(fault, None).into());
        }
        // A name that is taken has been refused already, in better words than its file would be.
        let is_taken =
            |it: &&Change| it.makes_file() && !self.inventory.manifests(&it.resource).is_empty();
        let changes: Vec<_> =
            planned.iter().map(|it| &it.change).filter(|it| !is_taken(it)).cloned().collect();
        let (draft, warnings) = self.with_planner(caller, &first.target, |mut planner| {
            changes.iter().try_for_each(|it| planner.apply(it))?;
            planner.finish(&changes)
        })?;
        part.files = draft.files;
        part.warnings.extend(warnings);
        Ok(())
    }

    /// What the planner refuses, it tells as far as the caller may read.
    fn with_planner<T>(
        &self,
        caller: &Caller,
        target: &Target,
        work: impl FnOnce(BranchEdit) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let viewer = self.viewer(caller);
        let (sees, sees_all) = (|scope: &Scope| viewer.sees(scope), viewer.sees_all_of(target));
        work(BranchEdit::new(&self.inventory, target, &Reader { sees: &sees, sees_all })?)
    }

    async fn is_open_expiry(&self, caller: &Caller, id: RequestId) -> bool {
        self.request(caller, id).await.is_ok_and(|it| it.is_expiry() && it.phase.is_open())
    }

    /// Says which request holds the name or the path.
    async fn held(&self, caller: &Caller, planned: &Planned, hold: Hold) -> Problem {
        let Planned { change, input, .. } = planned;
        let (holder, code, held) = match hold {
            Hold::Path(holder) => (holder, Code::PathTaken, format!("the file {}", change.path)),
            Hold::Name(holder) if change.old.is_none() => {
                (holder, Code::NameTaken, change.resource.to_string())
            }
            Hold::Name(holder) => (holder, Code::ChangePending, change.resource.to_string()),
        };
        let by = match self.request(caller, holder).await {
            Ok(request) if request.phase.is_open() => format!("the open request {holder}"),
            Ok(_) => format!("request {holder}, which has been merged"),
            Err(_) => "an open request".to_owned(),
        };
        let fault = Fault::new("metadata.name", code, format!("{held} is held by {by}"));
        Problem::about(ProblemKind::Conflict, input.point_at_input(fault, None))
    }

    async fn check_dependency(
        &self,
        caller: &Caller,
        field: &FieldPath,
        id: RequestId,
    ) -> Result<Option<Fault>, Problem> {
        let fault = |code, message| Some(Fault::new(field.clone(), code, message));
        match self.request(caller, id).await {
            Ok(request) if request.phase.is_abandoned() => Ok(fault(
                Code::DependencyEnded,
                format!("request {id} is {}, and will not be ready", request.phase),
            )),
            Ok(_) => Ok(None),
            Err(problem) if problem.kind == ProblemKind::NotFound => {
                Ok(fault(Code::UnknownRequest, problem.detail))
            }
            Err(problem) => Err(problem),
        }
    }
}

fn clash<'a>(planned: &Planned, mut earlier: impl Iterator<Item = &'a Planned>) -> Option<Fault> {
    let own = &planned.change;
    earlier.find_map(|other| {
        let same_new_file =
            own.makes_file() && own.path == other.change.path && planned.target == other.target;
        let twice = match own.resource == other.change.resource {
            true => own.resource.to_string(),
            false => same_new_file.then(|| format!("the file {}", own.path))?,
        };
        Some(Fault::new(
            "metadata.name",
            Code::Duplicate,
            format!("{twice} is in this request twice"),
        ))
    })
}

impl Planned {
    fn outdated(&self, if_match: &IfMatch) -> Option<Problem> {
        let Change { resource, old, .. } = &self.change;
        let message = match old {
            Some(old) if if_match.allows(&digest_of(old.clone())) => return None,
            Some(_) => format!("{resource} has changed in Git since you read it"),
            None => format!("{resource} is to be created, so it has no version yet"),
        };
        let fault = Fault::new("If-Match", Code::PreconditionFailed, message);
        Some(Problem::about(
            ProblemKind::Outdated,
            fault.with_hint("read the resource again, and send its ETag"),
        ))
    }
}
