//! Merging an approved request, when it is its turn and the forge's own rules allow.
//!
//! Two clocks run here. An obstacle's says when a person is needed. The turn's says how long the
//! request may hold up those behind it, and starts afresh each time that it comes first.

use jiff::SignedDuration;

use super::action::{Command, Sleep, Wake};
use super::case::{Case, Rule, look_again, run, sleep};
use super::facts::Turn;
use super::{push, repair, status};
use crate::delivery::Kustomization;
use crate::model::{CommitStatus, InReview, Merge, ObstacleKind, Wait};

/// How long the checks of a new commit may hold up the requests behind it.
const LONGEST_CHECKS: SignedDuration = SignedDuration::from_mins(15);
/// The same for a forge that is busy.
const LONGEST_BUSY: SignedDuration = SignedDuration::from_mins(1);
/// A forge that stays busy for longer may see a conflict where we see none.
const REBASE_AFTER: SignedDuration = SignedDuration::from_secs(7);

/// Passes once the request is first in our merge queue.
pub(super) fn take_turn(case: &Case, review: &InReview) -> Rule {
    match case.facts.turn {
        Some(Turn::First { .. }) => Ok(()),
        Some(Turn::Behind) => {
            // What it was refused for last time is still the best word on it.
            let shown = &review.obstacle.wait;
            if !shown.needs_person || shown.kind == ObstacleKind::Retry {
                case.show(ObstacleKind::MergeTurn.saying("its turn to be merged"), None)?;
            }
            sleep(Sleep { wake: Wake::OnChange, keeps_turn: true })
        }
        None => {
            // What has landed needs no turn.
            if (case.facts.fresh_draft.is_some() || case.has_landed()?)
                && let Err(misfit) = push::fresh_draft(case)?
            {
                return repair::await_repair(case, review, misfit);
            }
            run(Command::TakeTurn)
        }
    }
}

pub(super) fn merge(case: &Case, review: &InReview) -> Rule {
    // The fetch took a while, and an amendment or a cancel in that time must not lose to us.
    if !case.facts.is_version_confirmed {
        return run(Command::ConfirmVersion);
    }
    let (number, head) = (review.pull.number, &review.proposal.head);
    status::post(case, number, head, CommitStatus::Success)?;
    run(Command::Merge { number, head: head.clone() })
}

/// The pull request is still open after our try.
pub(super) fn take_answer(case: &Case, review: &InReview, answer: &Merge) -> Rule {
    let refusal = |why: &str| format!("the forge to allow the merge: {why}");
    match answer {
        Merge::Done => repair::await_confirmation(case),
        Merge::Queued => await_checks(case, review, "the forge's merge queue".to_owned()),
        Merge::Checking(why) => await_checks(case, review, refusal(why)),
        Merge::Behind => {
            rebase(case, review)?;
            keep_trying(
                case,
                ObstacleKind::ForgeBusy.saying(refusal("it is behind the base branch")),
            )
        }
        Merge::Busy(why) => {
            if busy_in_this_turn(case) >= REBASE_AFTER {
                rebase(case, review)?;
            }
            keep_trying(case, ObstacleKind::ForgeBusy.saying(refusal(why)))
        }
        Merge::Refused(why) => {
            case.wait(ObstacleKind::MergeRefused.saying(refusal(why)), Wake::OnChange)
        }
    }
}

/// Puts the change on the tip of the base branch, unless it is there already.
fn rebase(case: &Case, review: &InReview) -> Rule {
    match push::fresh_draft(case)? {
        Err(misfit) => repair::await_repair(case, review, misfit),
        Ok(draft) if draft.base == review.proposal.base => Ok(()),
        Ok(_) => push::propose(case),
    }
}

fn busy_in_this_turn(case: &Case) -> SignedDuration {
    match case.facts.turn {
        Some(Turn::First { since }) => {
            case.age_of(ObstacleKind::ForgeBusy).min(case.now.duration_since(since))
        }
        _ => SignedDuration::ZERO,
    }
}

fn keep_trying(case: &Case, wait: Wait) -> Rule {
    match busy_in_this_turn(case) {
        busy if busy < LONGEST_BUSY => {
            case.wait(wait, Sleep { wake: look_again(busy), keeps_turn: true })
        }
        _ => case.wait(wait, Wake::OnChange),
    }
}

/// If it stepped aside while its checks ran, the next merge could undo them, again and again.
fn await_checks(case: &Case, InReview { proposal, .. }: &InReview, message: String) -> Rule {
    let is_contested = !proposal.earlier.is_empty()
        || proposal.file_versions.keys().any(|path| Kustomization::is_named(path));
    let keeps_turn = is_contested && case.now.duration_since(proposal.made_at) < LONGEST_CHECKS;
    let wake = if keeps_turn { Wake::After(case.setting.poll) } else { Wake::OnChange };
    case.wait(ObstacleKind::Checks.saying(message), Sleep { wake, keeps_turn })
}
