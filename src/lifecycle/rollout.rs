//! `syncing`, `provisioning` and `deleting`: from the merge until every resource is ready or gone.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;
use jiff::SignedDuration;

use super::action::{Query, Wake};
use super::case::{Case, Rule, apply, known};
use super::facts::{Progress, Rollouts, Stage};
use crate::model::{Diagnosis, Health, ObstacleKind, Phase, RequestEvent, Status, Wait};

/// For this long after an update has arrived, a fault may be the one that it came to mend.
const GRACE: SignedDuration = SignedDuration::from_secs(5);
/// A view can catch up with no change that would wake the request.
const CONFIRM_AGAIN: Wake = Wake::After(Duration::from_secs(2));

pub(super) fn follow(case: &Case) -> Rule {
    let (request, is_simulated) = (case.request, case.setting.is_simulated);
    let Rollouts { followed, is_any_replaced } = known(&case.facts.rollouts, Query::Rollouts)?;
    let statuses = Vec::from_iter(followed.iter().map(|(id, it)| it.of_change(id)));
    let followed = followed.iter().rev().map(|(_, progress)| progress);
    let severity = |Progress { status, .. }: &&Progress| {
        (status.health, status.needs_person(), status.diagnosis.is_some())
    };
    let on_the_way = followed.clone().filter(|it| !matches!(it.stage, Stage::Arrived(_)));
    let on_the_way = on_the_way.max_by_key(severity);
    // What was not replaced is followed to its end first, since nobody else follows it.
    let worst = followed.max_by_key(severity);
    let Some(worst) = worst.filter(|it| !is_any_replaced || it.status.health != Health::Ready)
    else {
        let (by, message) = known(&case.facts.successors, Query::Successors)?.clone();
        return apply(RequestEvent::Superseded { by, message });
    };

    if on_the_way.is_none() && request.phase() == Phase::Syncing {
        return apply(RequestEvent::Arrived { is_simulated });
    }
    if request.change_statuses != statuses {
        return apply(RequestEvent::ChangesObserved(statuses));
    }
    if request.state.status() != Some(&worst.status) {
        return apply(RequestEvent::Observed(worst.status.clone()));
    }
    let Progress { status, stage } = on_the_way.unwrap_or(worst);
    match stage {
        Stage::Unknown(what) | Stage::Undelivered(what) => {
            let needs_person = status.needs_person();
            case.wait(Wait { needs_person, ..ObstacleKind::Sync.saying(what) }, Wake::RECHECK)
        }
        Stage::Unconfirmed(what) => case.wait(ObstacleKind::Sync.saying(what), CONFIRM_AGAIN),
        Stage::Arrived(_) if status.health == Health::Ready => {
            apply(RequestEvent::Finished { is_simulated })
        }
        Stage::Arrived(at_work) => await_crossplane(case, status, at_work),
    }
}

fn await_crossplane(case: &Case, status: &Status, at_work: &BTreeSet<String>) -> Rule {
    let Some(diagnosis) = &status.diagnosis else {
        let colon = if at_work.is_empty() { "" } else { ": " };
        let message = format!("Crossplane to finish{colon}{}", at_work.iter().join(", "));
        return case.wait(ObstacleKind::Crossplane.saying(message), Wake::RECHECK);
    };
    let kind = match diagnosis.rule.as_deref() {
        Some(Diagnosis::MAINTENANCE_WINDOW) => ObstacleKind::MaintenanceWindow,
        _ => ObstacleKind::Crossplane,
    };
    let grace = grace_left(case);
    let whose = case.request.worst_resource().filter(|_| case.request.changes.len() > 1);
    let of = whose.map(|it| format!(" of {it}")).unwrap_or_default();
    let wait = Wait {
        needs_person: status.needs_person() && grace.is_none(),
        ..kind.saying(format!("Crossplane, which says{of}: {}", diagnosis.summary))
    };
    case.wait(wait, grace.map_or(Wake::RECHECK, Wake::After))
}

fn grace_left(Case { request, now, .. }: &Case) -> Option<Duration> {
    let left = GRACE - now.duration_since(request.entered(Phase::Provisioning)?);
    let is_update = request.changes.iter().any(|change| change.old.is_some());
    left.min(GRACE).try_into().ok().filter(|_| is_update)
}
