//! A request for several regions: a parent whose state is that of its children combined.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Caller, Cost, Health, Obstacle, Phase, PolicyDecision, PullRequest, Request, RequestId,
    Revision, WaitingFor,
};

/// One region's request, as its parent shows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Child {
    pub id: RequestId,
    pub region: String,
    pub phase: Phase,
    pub health: Option<Health>,
    pub waiting_for: Option<WaitingFor>,
    pub pull_request: Option<PullRequest>,
}

impl Child {
    fn of(region: String, request: &Request) -> Self {
        Self {
            id: request.id,
            region,
            phase: request.phase,
            health: request.health(),
            waiting_for: request.progress.waiting_for.clone(),
            pull_request: request.progress.pull_request.clone(),
        }
    }

    fn needs_person(&self) -> bool {
        self.waiting_for.as_ref().is_some_and(|it| it.needs_person)
    }

    fn moves_by_itself(&self) -> bool {
        !self.phase.is_done() && self.phase != Phase::Waiting && !self.needs_person()
    }
}

impl Request {
    /// Makes the parent of one request for each region. There is none of no children.
    pub fn adopt(
        caller: &Caller,
        revision: Revision,
        regions: Vec<String>,
        children: &mut [Self],
    ) -> Option<Self> {
        let target = children.first()?.target.clone();
        let changes = children.iter().flat_map(|child| child.changes.clone()).collect();
        let mut parent = Self::new(caller, target, changes, revision);
        for (region, child) in regions.into_iter().zip(children.iter_mut()) {
            child.parent = Some(parent.id);
            parent.progress.children.push(Child::of(region, child));
        }
        parent.roll_up(children);
        Some(parent)
    }

    /// The requests that have pull requests: its children, or else itself.
    pub fn members(&self) -> Vec<RequestId> {
        let children = self.progress.children.iter().map(|child| child.id);
        children.chain((!self.is_parent()).then_some(self.id)).collect()
    }

    /// Gives a parent a revision that covers its children as they stand, after an amendment.
    pub fn follow_amendment(&mut self, children: &[Self]) {
        let revisions = || children.iter().map(|child| &child.revision);
        let mut revision = self.revision.clone();
        revision.needs_review = revisions().any(|it| it.needs_review);
        revision.amended_by = revisions().flat_map(|it| it.amended_by.clone()).collect();
        revision.cost = Cost::sum(revisions().filter_map(|it| it.cost.as_ref()));
        revision.warnings.clear();
        for warning in revisions().flat_map(|it| &it.warnings) {
            if !revision.warnings.contains(warning) {
                revision.warnings.push(warning.clone());
            }
        }
        // Whoever approves the parent has to have read the reason of each open region.
        let open = children.iter().filter(|child| child.is_undecided());
        let reasons = open.filter_map(|it| it.revision.reason.as_deref()).unique().join("\n\n");
        if !reasons.is_empty() {
            revision.reason = Some(reasons);
        }
        self.revise(children.iter().flat_map(|child| child.changes.clone()).collect(), revision);
        self.note("Amended", None);
    }

    /// Brings a parent up to date with its children.
    pub fn roll_up(&mut self, requests: &[Self]) {
        for child in &mut self.progress.children {
            if let Some(request) = requests.iter().find(|request| request.id == child.id) {
                *child = Child::of(child.region.clone(), request);
            }
        }
        let asking =
            requests.iter().filter(|it| it.phase.is_open() || !it.progress.merged.is_empty());
        self.progress.ruling = PolicyDecision::of_all(asking.map(|child| {
            // What was merged without an approval no longer waits for it.
            let mut ruling = child.progress.ruling.clone();
            ruling.demands.retain(|it| child.phase.is_open() || it.approved_by.is_some());
            ruling
        }));
        let children = self.progress.children.clone();
        let statuses = requests.iter().filter_map(|request| request.progress.status.clone());
        let phase = combined_phase(&children);
        self.progress.status = match statuses.max_by_key(|status| status.health) {
            _ if phase.is_done() && !phase.is_success() => None,
            // Some region has not been merged yet.
            Some(worst) if worst.health == Health::Ready && !phase.is_done() => {
                Some(Health::Progressing.into())
            }
            worst => worst,
        };

        let states: Vec<_> = children.iter().map(describe).collect();
        if phase != self.phase {
            self.enter(phase, states.join(", "), None);
        }
        if !phase.is_done() {
            let stuck = children.iter().any(Child::needs_person)
                && !children.iter().any(Child::moves_by_itself);
            let message = format!("its regions: {}", states.join(", "));
            self.wait_for(WaitingFor { needs_person: stuck, ..Obstacle::Requests.saying(message) });
        }
    }
}

/// The phase of the child that is furthest behind, among those that are under way.
fn combined_phase(children: &[Child]) -> Phase {
    let phases = || children.iter().map(|child| child.phase);
    let unfinished = phases().filter(|phase| !phase.is_done());
    if let Some(behind) = unfinished.min_by_key(|phase| (*phase == Phase::Waiting, *phase)) {
        return behind;
    }
    let went_well = |phase: Phase| phase.is_success() || phase == Phase::Superseded;
    match (phases().min(), phases().max()) {
        (Some(best), Some(worst)) if best == worst || worst.is_success() => best,
        _ if phases().all(went_well) => Phase::Superseded,
        _ => Phase::Failed,
    }
}

fn describe(child: &Child) -> String {
    match child.health {
        Some(health @ (Health::Failing | Health::Paused)) => {
            format!("{} is {health}", child.region)
        }
        _ => format!("{} is {}", child.region, child.phase),
    }
}

#[cfg(test)]
mod tests {
    use super::Phase::*;
    use super::*;

    #[test]
    fn a_parent_is_as_far_as_its_slowest_child_and_ready_only_with_all() {
        for (phases, combined) in [
            (&[Ready, Provisioning, InReview][..], InReview),
            (&[Waiting, Provisioning], Provisioning),
            (&[Waiting, Ready], Waiting),
            (&[Rejected, Syncing], Syncing),
            (&[Ready, Unchanged], Ready),
            (&[Cancelled, Cancelled], Cancelled),
            (&[Ready, Superseded], Superseded),
            (&[Ready, Rejected], Failed),
        ] {
            let child = |&phase| Child {
                id: RequestId::generate(),
                region: String::new(),
                phase,
                health: None,
                waiting_for: None,
                pull_request: None,
            };
            let children: Vec<_> = phases.iter().map(child).collect();
            assert_eq!(combined_phase(&children), combined, "{phases:?}");
        }
    }
}
