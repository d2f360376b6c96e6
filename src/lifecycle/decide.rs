//! The one entry: which rules a request is under, and how each run ends.

use jiff::Timestamp;

use super::action::{Action, Query, Sleep, Wake};
use super::case::{Case, Rule, apply, known, sleep};
use super::facts::{Facts, Failure, Turn};
use super::{previews, pull, push, review, rollout, status, waiting};
use crate::model::{ObstacleKind, Request, RequestEvent, State};

/// No run takes this many actions. One that does has met a fault in these rules, and is broken off.
pub const MOST_ACTIONS: usize = 64;

/// The next thing to do for the request.
pub fn decide(request: &Request, facts: &Facts, now: Timestamp) -> Action {
    let case = &Case { request, setting: facts.setting, facts: &facts.known, now };
    let idle = Action::Sleep(Wake::OnChange.into());
    if let Some(failure) = &case.facts.failure {
        return retry(case, failure).err().unwrap_or(idle);
    }
    match advance(case).err().unwrap_or(idle) {
        end @ Action::Sleep(_) => wrap_up(case).err().unwrap_or(end),
        action => action,
    }
}

fn advance(case: &Case) -> Rule {
    let Case { request, setting, .. } = case;
    // The facts of one phase say little about the next, except along the rollout.
    if request.phase() != setting.phase && !setting.phase.is_rolling_out() {
        return sleep(wake_in_new_phase(case));
    }
    previews::take_news(case)?;
    remember_parts(case)?;
    push::finish(case)?;
    if request.state.closing().is_some() {
        return pull::close(case);
    }
    match &request.state {
        State::AwaitingApproval(_) => waiting::await_approval(case),
        State::Waiting(_) => waiting::await_others(case),
        State::Queued(_) => review::open(case),
        State::InReview(in_review) => review::follow(case, in_review),
        State::Syncing(_) | State::Provisioning(_) | State::Deleting(_) => rollout::follow(case),
        State::Unmerged(unmerged) => pull::look_for_late_merge(case, unmerged),
        State::Ready(..) | State::Deleted(_) | State::Superseded(..) | State::Parent(_) => Ok(()),
    }
}

fn wake_in_new_phase(Case { request, .. }: &Case) -> Wake {
    match request.state {
        State::AwaitingApproval(_) => Wake::RECHECK,
        // One that was adopted may have been changed since, which the next run finds out.
        State::InReview(_) if request.is_published() && !request.is_approved() => Wake::OnChange,
        _ if request.phase().is_done() => Wake::OnChange,
        _ => Wake::AT_ONCE,
    }
}

/// The cluster forgets what a resource was composed of.
fn remember_parts(Case { request, facts, .. }: &Case) -> Rule {
    if request.state.obstacle().is_none() || request.changes.iter().all(|it| it.old.is_none()) {
        return Ok(());
    }
    let (parts, notes) = known(&facts.parts, Query::Parts)?;
    if *parts == request.parts && !notes.iter().any(|note| request.would_note(note)) {
        return Ok(());
    }
    apply(RequestEvent::PartsSeen { parts: parts.clone(), notes: notes.clone() })
}

fn wrap_up(case: &Case) -> Rule {
    status::report(case)?;
    match case.since(ObstacleKind::Retry) {
        Some(_) => apply(RequestEvent::Recovered),
        None => Ok(()),
    }
}

fn retry(case: &Case, Failure { message, retry_after }: &Failure) -> Rule {
    let note = format!("A step failed, and will be tried again: {message}");
    case.show(ObstacleKind::Retry.saying(format!("another try, because {message}")), Some(note))?;
    // While others are ahead of it, it holds up nobody.
    let keeps_turn = case.facts.turn == Some(Turn::Behind);
    sleep(Sleep { wake: Wake::Retry(*retry_after), keeps_turn })
}
