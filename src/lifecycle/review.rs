//! `queued` and `in_review`: from a stored request to a pull request that is ready to be merged.
//!
//! A request in review needs no timer. Webhooks, the poll and changes in Git wake it.

use super::action::{Command, Wake};
use super::case::{Case, Rule, apply, run, sleep};
use super::{merging, policies, previews, pull, push, repair, status};
use crate::model::{InReview, ObstacleKind, RequestEvent};

pub(super) fn open(case: &Case) -> Rule {
    let is_pushed = case.facts.is_pushed;
    if is_pushed && case.facts.pull.as_ref().is_none_or(|it| !it.is_found()) {
        return run(Command::OpenPull);
    }
    // An earlier run may have opened it, and died before it could say so.
    if let Some(found) = pull::find(case)? {
        let pull = pull::record(case, &found);
        return apply(RequestEvent::Opened { pull, is_adopted: !is_pushed });
    }
    policies::consult(case)?;
    match push::fresh_draft(case)? {
        Ok(_) => push::propose(case),
        Err(misfit) => {
            let message = format!("It can no longer be applied: {misfit}");
            apply(RequestEvent::Failed { message, pull: None })
        }
    }
}

pub(super) fn follow(case: &Case, review: &InReview) -> Rule {
    let Case { request, facts, .. } = case;
    status::note_forge_queue(case, review)?;
    let Some(found) = pull::find(case)? else { return apply(RequestEvent::Closed(None)) };
    let (head, base) = pull::require_open(case, &found)?;
    require_ours(case, review, head, base)?;
    policies::consult(case)?;

    if let Some(answer) = &facts.merge {
        return merging::take_answer(case, review, answer);
    }
    if request.is_approved() && request.is_published() && !facts.is_described {
        merging::take_turn(case, review)?;
    }
    if !facts.is_pushed
        && let Some(misfit) = push::bring_up_to_date(case, review, head)?
    {
        return repair::await_repair(case, review, misfit);
    }
    if !request.is_published() {
        return match facts.is_described {
            true => apply(RequestEvent::Described),
            false => run(Command::Describe { number: review.pull.number }),
        };
    }
    if !request.is_approved() {
        // Our status is about to let it be merged on the forge.
        if status::is_reviewed(case, review, &review.proposal.heads_of(request.revision.number))? {
            previews::confirm(case, review)?;
        }
        let wait = ObstacleKind::Review.saying("an approval, or a merge on the forge");
        return case.wait(wait, Wake::OnChange);
    }
    // It has been brought up to date without its turn, so the next run proves it again.
    if facts.is_described {
        return sleep(Wake::AT_ONCE);
    }
    previews::confirm(case, review)?;
    merging::merge(case, review)
}

/// We merge only what we have checked, and never overwrite a reviewer's work.
fn require_ours(case: &Case, review: &InReview, head: &str, base: &str) -> Rule {
    let request = case.request;
    let is_taken_over = !review.proposal.is_ours(head) || base != request.target.branch;
    if is_taken_over != review.is_taken_over || is_taken_over && request.approvals.is_any_given() {
        return apply(RequestEvent::TakenOver(is_taken_over));
    }
    if is_taken_over {
        let message = "a merge on the forge, since somebody has pushed to it or retargeted it";
        return case.wait(ObstacleKind::Review.saying(message), Wake::OnChange);
    }
    Ok(())
}
