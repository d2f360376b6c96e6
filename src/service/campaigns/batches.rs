//! Planning a campaign's resources as few requests.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::model::{Campaign, Fault, FieldPath, Problem, Step};
use crate::planner::{Defaults, MOST_CHANGES, Submission};
use crate::service::requests::{CheckedPlan, Plans, Previews};

/// Members by their places in the campaign, which are still to be planned together.
pub(super) struct Batches<'a> {
    plans: &'a Plans,
    /// The next one is last.
    pending: Vec<Vec<usize>>,
}

pub(super) enum Outcome {
    /// Its changes are in the order of the members.
    Planned(Vec<usize>, Box<CheckedPlan>),
    Refused(usize, Problem),
    /// Nothing can be said of them just now.
    Postponed(Vec<usize>, Problem),
}

impl<'a> Batches<'a> {
    /// Those of one wave share a request if they have one owner, one branch and the same grants.
    /// Whoever may approve one of them may then approve all.
    pub(super) fn new(plans: &'a Plans, campaign: &Campaign, members: Vec<usize>) -> Self {
        let key = |at: &usize| {
            let (member, planner) = (&campaign.members[*at], &plans.planner);
            let target = planner.inventory.manifests(&member.id).pop().map(|it| it.target);
            let grants = planner.access.grants_on(&member.scope());
            (member.wave, &member.id.control_plane, &member.owner, target, grants)
        };
        let keyed = Vec::from_iter(members.into_iter().map(|at| (key(&at), at)).sorted());
        let groups = keyed.chunk_by(|a, b| a.0 == b.0).flat_map(|it| it.chunks(MOST_CHANGES));
        let mut pending = Vec::from_iter(groups.map(|it| it.iter().map(|(_, at)| *at).collect()));
        pending.reverse();
        Self { plans, pending }
    }

    pub(super) fn retry(&mut self, members: Vec<usize>) {
        self.pending.extend(Some(members).filter(|it| !it.is_empty()));
    }

    /// A batch that is refused is split, so that one resource does not hold back its team's others.
    pub(super) async fn next(
        &mut self,
        campaign: &Campaign,
        previews: Previews,
    ) -> Option<Outcome> {
        loop {
            let mut members = self.pending.pop()?;
            let problem = match self.plan(campaign, &members, previews).await {
                Ok(checked) => return Some(Outcome::Planned(members, Box::new(checked))),
                Err(problem) => problem,
            };
            if problem.errors.is_empty() && problem.may_pass() {
                return Some(Outcome::Postponed(members, problem));
            }
            if let [only] = members[..] {
                let problem = problem.map_faults(|it| Fault { field: in_change(&it).1, ..it });
                return Some(match problem.may_pass() {
                    true => Outcome::Postponed(members, problem),
                    false => Outcome::Refused(only, problem),
                });
            }
            let blamed =
                problem.errors.iter().filter_map(|it| members.get(in_change(it).0?).copied());
            let blamed = blamed.unique().collect_vec();
            if blamed.is_empty() {
                self.retry(members.split_off(members.len() / 2));
            }
            members.retain(|it| !blamed.contains(it));
            self.retry(members);
            self.pending.extend(blamed.into_iter().rev().map(|it| vec![it]));
        }
    }

    async fn plan(
        &self,
        campaign: &Campaign,
        members: &[usize],
        previews: Previews,
    ) -> Result<CheckedPlan, Problem> {
        let (brief, members) = (&campaign.brief, members.iter().map(|at| &campaign.members[*at]));
        let wave = members.clone().next().map_or(0, |it| it.wave);
        let changes: Value = members.map(|it| brief.change_for(&it.id)).collect();
        let body = json!({"changes": changes, "reason": brief.reason});
        let submission = Submission::of_body(&body, &Defaults::default())?
            .remarking(format!("This is part of wave {wave} of campaign {}.", campaign.id));
        let checked = self.plans.check(&campaign.caller(), submission, previews).await?;
        checked.plan.require_valid().map(|()| checked)
    }
}

/// The number of the change that a fault is in, and its field there.
pub(super) fn in_change(fault: &Fault) -> (Option<usize>, FieldPath) {
    match fault.field.steps() {
        [Step::Key(_), Step::Index(index), rest @ ..] => {
            (Some(*index), rest.iter().cloned().collect())
        }
        _ => (None, fault.field.clone()),
    }
}
