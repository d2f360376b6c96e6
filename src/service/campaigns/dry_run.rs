//! What a campaign would do if every wave were planned now.

use std::time::Duration;

use serde::Serialize;
use tokio::time::{Instant, timeout_at};
use utoipa::ToSchema;

use super::batches::{Batches, Outcome, in_change};
use crate::model::{Campaign, Change, Cost, Fault, Member, Problem, RequiredApproval};
use crate::service::requests::{Plans, Previews};
use crate::service::visibility::PlanView;

/// Below the time after which a call is given up.
const TIMEOUT: Duration = Duration::from_secs(45);

pub struct DryRun {
    pub resources: Vec<Forecast>,
    pub pull_requests: usize,
}

pub struct Forecast {
    pub member: Member,
    pub prospect: Prospect,
    pub change: Option<Change>,
    pub cost: Option<Cost>,
    pub errors: Vec<Fault>,
    pub warnings: Vec<Fault>,
    /// Those that its request would wait for.
    pub approvals: Vec<RequiredApproval>,
}

/// What would become of one resource. `unplanned` means that time ran out, or something was away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Prospect {
    Changes,
    Unchanged,
    Refused,
    Unplanned,
}

impl DryRun {
    pub fn cost(&self) -> Option<Cost> {
        Cost::sum(self.resources.iter().filter_map(|it| Some((&it.member.id, it.cost.as_ref()?))))
    }

    pub(super) async fn of(plans: &Plans, campaign: &Campaign) -> Self {
        let unplanned = |member: &Member| Forecast {
            member: member.clone(),
            prospect: Prospect::Unplanned,
            change: None,
            cost: None,
            errors: Vec::new(),
            warnings: Vec::new(),
            approvals: Vec::new(),
        };
        let mut run =
            Self { resources: campaign.members.iter().map(unplanned).collect(), pull_requests: 0 };
        let mut batches = Batches::new(plans, campaign, (0..campaign.members.len()).collect());
        let (deadline, caller) = (Instant::now() + TIMEOUT, campaign.caller());
        while let Ok(Some(outcome)) =
            timeout_at(deadline, batches.next(campaign, Previews::With)).await
        {
            match outcome {
                Outcome::Planned(members, checked) => {
                    run.add(&members, &plans.view(&caller, checked.plan))
                }
                Outcome::Refused(at, problem) => {
                    (run.resources[at].prospect, run.resources[at].errors) =
                        (Prospect::Refused, faults(problem));
                }
                Outcome::Postponed(members, problem) => {
                    members
                        .into_iter()
                        .for_each(|at| run.resources[at].errors = faults(problem.clone()));
                }
            }
        }
        run
    }

    fn add(&mut self, members: &[usize], plan: &PlanView) {
        self.pull_requests += plan.parts.iter().filter(|it| !it.files.is_empty()).count();
        let approvals = plan.decision().required;
        for (at, planned) in members.iter().zip(plan.parts.iter().flat_map(|it| &it.changes)) {
            let forecast = &mut self.resources[*at];
            (forecast.prospect, forecast.cost) = (Prospect::Unchanged, Some(planned.cost.clone()));
            if planned.change.changes_something() {
                let own = |it: &Fault| Fault { field: in_change(it).1, ..it.clone() };
                (forecast.prospect, forecast.change) =
                    (Prospect::Changes, Some(planned.change.clone()));
                forecast.warnings = planned.warnings.iter().map(own).collect();
                forecast.approvals.clone_from(&approvals);
            }
        }
    }
}

/// Fails if the campaign would be refused for every resource, as with a misspelt field.
pub(super) async fn require_any_accepted(
    plans: &Plans,
    campaign: &Campaign,
) -> Result<(), Problem> {
    let mut batches = Batches::new(plans, campaign, (0..campaign.members.len()).collect());
    let (deadline, mut first) = (Instant::now() + TIMEOUT, None);
    while let Ok(Some(outcome)) =
        timeout_at(deadline, batches.next(campaign, Previews::Without)).await
    {
        match outcome {
            Outcome::Refused(_, problem) => first = first.or(Some(problem)),
            Outcome::Postponed(_, problem) if problem.errors.is_empty() => return Err(problem),
            // Another request is in the way of this one for now, which says nothing of the others.
            Outcome::Planned(..) | Outcome::Postponed(..) => return Ok(()),
        }
    }
    Err(first
        .unwrap_or_else(|| Problem::unavailable("its first wave could not be planned in time")))
}

fn faults(problem: Problem) -> Vec<Fault> {
    match problem.errors.is_empty() {
        true => vec![Fault::new("", problem.code, problem.detail)],
        false => problem.errors,
    }
}
