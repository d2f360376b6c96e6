//! Asking the policies and the branch's rule again, before a pull request is opened, updated or merged.

use super::action::{Query, Revocation, Wake};
use super::case::{Case, Rule, apply, known};
use super::{repair, status};
use crate::model::{
    BranchRule, CommitStatus, ObstacleKind, PolicyDecision, Problem, RequestEvent,
    RequiredApproval, WaitingFor,
};

/// Passes if the request may go on.
pub(super) fn consult(case: &Case) -> Rule {
    let request = case.request;
    let has_stale_reviews = !revoke_earlier_revision(case)?;
    let decision = match known(&case.facts.policies, Query::Policies)? {
        Ok(decision) => decision,
        Err(denial) => return yield_to(case, denial),
    };
    let decision = decision.clone().requiring(branch_review(case, decision, has_stale_reviews)?);
    if request.approvals.reconsidered(decision.clone()) != request.approvals.decision {
        return apply(RequestEvent::Reconsidered(decision));
    }
    if let Some(wait) = request.approvals.decision.waiting_for() {
        if request.is_published() {
            status::revoke(case, CommitStatus::Pending, Revocation::ApprovalRequired)?;
        }
        return case.wait(wait, Wake::RECHECK);
    }
    match request.state.review() {
        Some(review) if review.is_in_forge_queue && !request.is_approved() => {
            status::withdraw(case)
        }
        _ => Ok(()),
    }
}

/// Says whether nothing is left of what the forge's users gave the revision before this one.
fn revoke_earlier_revision(case: &Case) -> Rule<bool> {
    let request = case.request;
    if request.revision.number == 1 || request.is_published() {
        return Ok(true);
    }
    let is_stuck = request.waits_for(WaitingFor::Conflict);
    let status = if is_stuck { CommitStatus::Failure } else { CommitStatus::Pending };
    status::revoke(case, status, Revocation::Amended)
}

/// The approval that a revision needs before it may be shown on the forge.
fn branch_review(
    case: &Case,
    decision: &PolicyDecision,
    has_stale_reviews: bool,
) -> Rule<Option<RequiredApproval>> {
    let (request, before) = (case.request, &case.request.approvals.decision);
    if !decision.required.is_empty() {
        return Ok(None);
    }
    if !request.approvals.approvers.is_empty() {
        return Ok(before.required.iter().find(|it| it.policy == BranchRule::POLICY).cloned());
    }
    let is_automatic =
        request.is_approved() && (before.auto_merge.is_none() || decision.auto_merge.is_some());
    if is_automatic || request.is_published() {
        return Ok(None);
    }
    // Requests that wait share one reading.
    let since = request.updated_at.max(case.now - BranchRule::LIFETIME);
    let rule = known(&case.facts.rule, Query::BranchRule { since })?;
    let stale = || rule.required_approval_despite_stale_reviews().filter(|_| has_stale_reviews);
    Ok(rule.required_approval(&request.target.branch, &request.authors()).or_else(stale))
}

fn yield_to(case: &Case, denial: &Problem) -> Rule {
    let wait = match case.request.state.review() {
        Some(review) => {
            let wait = repair::conflict(case, review, denial)?;
            status::revoke(case, CommitStatus::Failure, Revocation::Denied)?;
            wait
        }
        None => ObstacleKind::Conflict
            .saying(format!("an amendment, a cancel, or other policies: {denial}")),
    };
    if !case.is_shown(&wait) {
        return apply(RequestEvent::Denied(denial.clone(), wait));
    }
    case.wait(wait, Wake::RECHECK)
}
