//! `awaiting_approval` and `waiting`: before anything is pushed.

use itertools::Itertools;

use super::action::{Query, Wake};
use super::case::{Case, Rule, apply, known};
use super::policies;
use crate::model::{ObstacleKind, RequestEvent, Wait};

/// An approval releases it, and so does a change of the policies.
pub(super) fn await_approval(case: &Case) -> Rule {
    policies::consult(case)?;
    // Nothing is missing, so it only has to be told.
    apply(RequestEvent::Reconsidered(case.request.approvals.decision.clone()))
}

pub(super) fn await_others(case: &Case) -> Rule {
    let blockers = known(&case.facts.blockers, Query::Blockers)?;
    if let Some(ended) = blockers.iter().find(|blocker| blocker.is_final) {
        let message = format!("It was to come after {}", ended.description);
        return apply(RequestEvent::Failed { message, pull: None });
    }
    policies::consult(case)?;
    if blockers.is_empty() {
        return apply(RequestEvent::Released);
    }
    let needs_person = blockers.iter().any(|blocker| blocker.needs_person);
    let message = blockers.iter().map(|blocker| &blocker.description).join("; ");
    case.wait(Wait { needs_person, ..ObstacleKind::Requests.saying(message) }, Wake::RECHECK)
}
