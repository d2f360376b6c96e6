//! Which faults may be gone at the controller's next try.
//!
//! Crossplane applies all parts at once, so in a healthy create or delete the first tries fail:
//! a grant before its role is there, a network before its subnets have gone.

use jiff::Timestamp;

use super::finding::{Finding, Weight};
use super::settings::Timeouts;
use super::{Found, Node, Object, Tree};
use crate::model::{Diagnosis, WhoActs};

/// These may pass whatever the rest of the tree does.
const MAY_PASS: [&str; 6] = [
    "not-found-dependency",
    // A provider also says so when its cache lags behind its own note that the creation succeeded.
    "create-result-unknown",
    Diagnosis::DELETION_BLOCKED,
    "provider-config",
    "function-unavailable",
    Diagnosis::UNKNOWN,
];
/// These pass only if another part supplies what is lacking, such as a key or a role.
const MAY_PASS_BY_SIBLING: [&str; 4] = ["credentials", "permission", "api-disabled", "composition"];

/// Until when the fault is no cause for alarm. None if it cannot pass.
pub(super) fn excused_until(
    tree: &Tree,
    node: &Node,
    object: &Object,
    finding: &Finding,
    timeouts: &Timeouts,
) -> Option<Timestamp> {
    let cause = finding.cause();
    let may_pass = MAY_PASS.contains(&cause);
    if !finding.is_retried || !may_pass && !MAY_PASS_BY_SIBLING.contains(&cause) {
        return None;
    }
    let unready_since = (object.is_ready == Some(false)).then_some(object.unready_since);
    let began = object.erring_since.or(tree.leaving_since()).or(unready_since)?;
    let asked = [object.spec_change.as_ref().map(|it| it.at), tree.leaving_since()];
    let began = asked.into_iter().flatten().fold(began, Timestamp::max);

    let siblings = || tree.below(0).iter().filter(|it| it.id != node.id);
    let is_unseen =
        |it: &Node| matches!(it.found, Found::Missing | Found::Loading | Found::NotInspected);
    let own_time = (may_pass || siblings().any(is_unseen)).then_some(began);
    let became_ready = siblings().filter_map(Node::ready_since);
    let last_move = became_ready.chain(tree.shrank_at).chain(own_time).max();
    let after_last_move = last_move.and_then(|at| at.checked_add(timeouts.passing).ok());

    // The part that is at work may be waiting for this one, so the excuse does not last for ever.
    let longest = match cause {
        Diagnosis::DELETION_BLOCKED => timeouts.operation,
        _ => timeouts.waiting,
    };
    let is_sibling_at_work = tree.at_work().any(|it| it.depth > 0 && it.id != node.id);
    after_last_move.max(began.checked_add(longest).ok().filter(|_| is_sibling_at_work))
}

/// The same diagnosis, for which nobody has to act yet.
pub(super) fn excuse(finding: Finding) -> Finding {
    let Some(diagnosis) = finding.diagnosis else { return Weight::Busy.into() };
    let summary = format!("{}. This may pass by itself.", diagnosis.summary.trim_end_matches('.'));
    Weight::Passing.with(Diagnosis { who_acts: WhoActs::Nobody, summary, ..*diagnosis })
}
