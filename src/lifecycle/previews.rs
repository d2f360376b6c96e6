//! Making the previews again, as the last look before a merge.

use super::action::{Query, Wake};
use super::case::{Case, Rule, apply, known, sleep};
use super::repair;
use crate::model::{InReview, RequestEvent};

/// Passes if they show nothing that the approver has not seen.
pub(super) fn confirm(case: &Case, review: &InReview) -> Rule {
    match known(&case.facts.previews, Query::Previews)? {
        Ok(_) => Ok(()),
        Err(refusal) => repair::await_repair(case, review, refusal),
    }
}

/// News makes a new revision, of which this run's other facts say nothing.
pub(super) fn take_news(case: &Case) -> Rule {
    let Some(Ok(Some(news))) = &case.facts.previews else { return Ok(()) };
    match case.request.revision.number == case.setting.revision {
        true => apply(RequestEvent::Repreviewed(Box::new(news.clone()))),
        false => sleep(Wake::AT_ONCE),
    }
}
