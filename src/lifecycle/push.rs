//! A request's commit: making it, pushing it, and making it afresh when it no longer fits.

use super::action::{Command, Query};
use super::case::{Case, Rule, apply, known, run};
use super::facts::Draft;
use super::status;
use crate::model::{InReview, Problem, RequestEvent};

const MOST_DOUBLINGS: usize = 10;

/// The request on the base branch as the server has it now, or why it does not fit.
pub(super) fn fresh_draft<'a>(case: &Case<'a>) -> Rule<&'a Result<Draft, Problem>> {
    known(&case.facts.fresh_draft, Query::FreshDraft)
}

/// Commits the fresh draft, unless this run has. [`finish`] then pushes it.
pub(super) fn propose(case: &Case) -> Rule {
    if case.facts.commit.is_some() {
        return Ok(());
    }
    status::withdraw(case)?;
    run(Command::Commit)
}

/// A commit is stored before it is pushed, so that a crash leaves no branch unaccounted for.
pub(super) fn finish(case: &Case) -> Rule {
    let Some(commit) = case.facts.commit.as_ref().filter(|_| !case.facts.is_pushed) else {
        return Ok(());
    };
    let is_recorded = case.request.state.proposal().is_some_and(|proposal| {
        (&proposal.head, &proposal.base, &proposal.file_versions, proposal.revision)
            == (&commit.head, &commit.base, &commit.file_versions, case.request.revision.number)
    });
    if !is_recorded || case.request.files != commit.files {
        return apply(RequestEvent::Committed(commit.clone()));
    }
    case.save()?;
    run(Command::Push)
}

/// Checks the request again, and pushes it anew unless `head` still merges as it should. Gives
/// what is in the way of that.
pub(super) fn bring_up_to_date<'a>(
    case: &Case<'a>,
    review: &InReview,
    head: &str,
) -> Rule<Option<&'a Problem>> {
    let proposal = &review.proposal;
    let is_pushed = proposal.head == head && proposal.revision == case.request.revision.number;
    // With no merge at hand, what we last saw of Git is enough to say that all is well.
    if !case.request.is_approved()
        && is_pushed
        && case.facts.fresh_draft.is_none()
        && let Ok(draft) = known(&case.facts.draft, Query::Draft)?
        && (keep(review, draft)? || can_wait(case, review)?)
    {
        return Ok(None);
    }
    match fresh_draft(case)? {
        Err(misfit) => Ok(Some(misfit)),
        Ok(draft) if is_pushed && keep(review, draft)? => Ok(None),
        Ok(_) => propose(case).map(|()| None),
    }
}

/// A needless push would restart the checks, and may dismiss approvals on the forge.
fn keep(review: &InReview, draft: &Draft) -> Rule<bool> {
    match draft.is_proposed && draft.file_versions != review.proposal.file_versions {
        true => apply(RequestEvent::StillMerges(draft.file_versions.clone())),
        false => Ok(draft.is_proposed),
    }
}

/// Each merge into a shared file outdates all others. The oldest is made afresh at once. The rest
/// wait twice as long each time, or the pushes would grow with the square of their number.
fn can_wait(case: &Case, InReview { proposal, .. }: &InReview) -> Rule<bool> {
    let pause = case.setting.poll * (1 << proposal.earlier.len().min(MOST_DOUBLINGS));
    let is_due = proposal.made_at.checked_add(pause).is_ok_and(|due| due <= case.now);
    Ok(!is_due && *known(&case.facts.has_older_rival, Query::OlderRival)?)
}
