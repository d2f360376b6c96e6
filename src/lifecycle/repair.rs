//! A request in review that no longer fits. Its pull request stays open, since what is in its way
//! may go away again.

use super::action::{Command, Wake};
use super::case::{Case, Rule, run};
use super::{pull, status};
use crate::model::{InReview, ObstacleKind, Problem, Wait};

pub(super) fn await_repair(case: &Case, review: &InReview, misfit: &Problem) -> Rule {
    let wait = conflict(case, review, misfit)?;
    status::withdraw(case)?;
    case.show(wait.clone(), Some(format!("It cannot be merged as it stands: {misfit}")))?;
    // Only a change to its own resources wakes a request.
    let is_about_others = misfit.errors.iter().any(|it| it.code.depends_on_others());
    case.wait(wait, if is_about_others { Wake::RECHECK } else { Wake::OnChange })
}

/// The obstacle to show, once it is clear that the misfit is not the request's own merge.
pub(super) fn conflict(case: &Case, review: &InReview, misfit: &Problem) -> Rule<Wait> {
    let way_out = format!("an amendment, a cancel, or an end to this conflict: {misfit}");
    if !case.has_landed()? {
        return Ok(ObstacleKind::Conflict.saying(way_out));
    }
    let has_waited = case.age_of(ObstacleKind::MergeConfirmation) >= ObstacleKind::BRIEF
        || case.since(ObstacleKind::AlreadyInGit).is_some();
    if !has_waited || case.facts.has_closed {
        return await_confirmation(case);
    }
    if pull::is_in_base(case)? {
        return run(Command::Close { number: review.pull.number });
    }
    Ok(ObstacleKind::AlreadyInGit.saying(way_out))
}

pub(super) fn await_confirmation<T>(case: &Case) -> Rule<T> {
    case.keep_looking(ObstacleKind::MergeConfirmation.saying("the forge to confirm the merge"))
}
