//! Keeping the forge's idea of what is approved in step with ours.

use super::action::{Command, Query, Revocation};
use super::case::{Case, Rule, apply, known, run};
use crate::model::{CommitStatus, InReview, Phase, PullNumber, RequestEvent, WaitingFor};

/// Posts the status that the head deserves, as the last thing in a run.
pub(super) fn report(case: &Case) -> Rule {
    let Case { request, setting, facts, .. } = case;
    let is_looked_at = setting.phase == Phase::InReview || facts.is_pushed;
    let review = request.state.review().filter(|it| is_looked_at && it.closing.is_none());
    let (Some(review), Some(head), true) = (review, facts.head(), setting.has_reviews) else {
        return Ok(());
    };
    // A caller who waits for the pull request need not wait for its status.
    case.save()?;
    post(case, review.pull.number, head, deserved(case, review, head)?)
}

fn deserved(case: &Case, review: &InReview, head: &str) -> Rule<CommitStatus> {
    let (request, is_ours) = (case.request, !review.is_taken_over);
    let commits = match is_ours {
        true => review.proposal.heads_of(request.revision.number),
        false => vec![head],
    };
    if is_ours && request.waits_for(WaitingFor::Conflict) {
        return Ok(CommitStatus::Failure);
    }
    if !commits.contains(&head) || is_ours && request.approvals.is_any_missing() {
        return Ok(CommitStatus::Pending);
    }
    let is_approved = request.is_approved() || is_reviewed(case, review, &commits)?;
    Ok(if is_approved { CommitStatus::Success } else { CommitStatus::Pending })
}

/// Whether somebody who did not write the request has approved one of the commits on the forge.
pub(super) fn is_reviewed(case: &Case, review: &InReview, commits: &[&str]) -> Rule<bool> {
    if !case.setting.has_reviews {
        return Ok(false);
    }
    let query = Query::Reviews { number: review.pull.number };
    let (reviews, accounts) = known(&case.facts.reviews, query)?;
    Ok(case.request.is_reviewed(commits, reviews, accounts))
}

pub(super) fn post(case: &Case, number: PullNumber, head: &str, status: CommitStatus) -> Rule {
    let head = head.to_owned();
    match !case.setting.has_reviews || case.facts.posted == Some((head.clone(), status)) {
        true => Ok(()),
        false => run(Command::PostStatus { number, head, status }),
    }
}

/// Says whether the forge let us take all of it back.
pub(super) fn revoke(case: &Case, status: CommitStatus, why: Revocation) -> Rule<bool> {
    let (Some(review), Some(head)) = (case.request.state.review(), case.facts.head()) else {
        return Ok(true);
    };
    match case.facts.revoked.get(&why) {
        Some(&is_whole) => Ok(is_whole),
        None => {
            run(Command::Revoke { number: review.pull.number, head: head.to_owned(), status, why })
        }
    }
}

/// Left there, the forge's queue would merge a head that we no longer stand behind.
pub(super) fn withdraw(case: &Case) -> Rule {
    match case.request.state.review() {
        Some(review) if case.facts.is_in_forge_queue != Some(false) => {
            run(Command::Withdraw { number: review.pull.number })
        }
        _ => Ok(()),
    }
}

pub(super) fn note_forge_queue(case: &Case, review: &InReview) -> Rule {
    match case.facts.is_in_forge_queue {
        Some(is_so) if is_so != review.is_in_forge_queue => {
            apply(RequestEvent::InForgeQueue(is_so))
        }
        _ => Ok(()),
    }
}
