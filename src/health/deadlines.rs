//! Waiting is normal until it has lasted too long.

use jiff::{SignedDuration, Timestamp};

use super::finding::{Finding, WAITING_ON_REFERENCE, Weight};
use super::settings::Timeouts;
use super::{Found, Mismatch, Node, Object, Tree};
use crate::model::{Diagnosis, Health, WhoActs};

/// Applies the timeouts to one tree, and notes the next one to run out.
pub(super) struct Deadlines {
    pub timeouts: Timeouts,
    pub now: Timestamp,
    pub due: Option<Timestamp>,
    /// A root with no conditions is late too.
    pub awaits_controller: bool,
}

impl Deadlines {
    /// The finding of a managed resource whose change of this field the cloud does not show yet.
    pub(super) fn lagging(
        &mut self,
        object: &Object,
        mismatch: &Mismatch,
        since: Timestamp,
    ) -> Finding {
        let Mismatch { field, wanted, reported, .. } = mismatch;
        let state = format!("asks for {wanted} in {field}, and the cloud still reports {reported}");
        let say = |cause, who_acts, rest: &str| {
            Diagnosis::of(&object.id, cause, who_acts, &format!("{state}{rest}"))
        };
        let timeout = self.timeouts.operation;
        if object.cloud.is_never_updated {
            Weight::Fault.with(say(
                "composition",
                WhoActs::Platform,
                "; its managementPolicies allow no update",
            ))
        } else if self.has_passed(since, timeout) {
            Weight::Overdue.with(say(
                Diagnosis::UNKNOWN,
                WhoActs::Platform,
                &format!(" after {timeout:#}"),
            ))
        } else {
            Weight::Remark.with(say("transient", WhoActs::Nobody, ""))
        }
    }

    /// Drops a roll-up of what can be seen for itself, and times out what is late.
    pub(super) fn reconsider(&mut self, tree: &Tree, index: usize, finding: Finding) -> Finding {
        let (node, below) = (&tree.nodes[index], tree.below(index));
        let Some(object) = node.object() else { return finding };
        let is_unwell = |it: &&Node| it.status.health != Health::Ready;
        let mut unwell = below.iter().filter(is_unwell).map(|it| &it.found);
        match finding.weight {
            Weight::Wait => self.limit_wait(tree, node, object, finding),
            Weight::RollUp if unwell.clone().any(|it| matches!(it, Found::Object(_))) => {
                Weight::Busy.into()
            }
            Weight::Busy | Weight::RollUp | Weight::Remark
                if unwell.all(|it| {
                    matches!(it, Found::Missing | Found::NotServed | Found::NotInspected)
                }) =>
            {
                self.limit_operation(tree, node, object).unwrap_or(finding)
            }
            _ => finding,
        }
    }

    fn limit_wait(
        &mut self,
        tree: &Tree,
        node: &Node,
        object: &Object,
        finding: Finding,
    ) -> Finding {
        let mut since =
            object.erring_since.or(tree.leaving_since()).unwrap_or(object.unready_since);
        // It may be waiting for a sibling, whose own time is limited.
        if [WAITING_ON_REFERENCE, Diagnosis::DELETION_BLOCKED].contains(&finding.cause()) {
            if tree.at_work().any(|it| it.id != node.id) {
                return finding;
            }
            let ready = tree.below(0).iter().filter_map(|it| it.object()?.condition("Ready"));
            let latest =
                ready.filter(|it| it.holds()).filter_map(|it| it.last_transition_time).max();
            since = since.max(latest.unwrap_or(since));
        }
        let timeout = self.timeouts.waiting;
        match finding.diagnosis {
            Some(it) if self.has_passed(since, timeout) => {
                let summary = format!(
                    "{}. That has lasted for more than {timeout:#}.",
                    it.summary.trim_end_matches('.')
                );
                Weight::Overdue.with(Diagnosis { who_acts: WhoActs::Platform, summary, ..*it })
            }
            _ => finding,
        }
    }

    fn limit_operation(&mut self, tree: &Tree, node: &Node, object: &Object) -> Option<Finding> {
        let timeout = self.timeouts.operation;
        let (since, cause, state) = match &object.deletion {
            Some(deletion) => {
                let state = format!(
                    "is still there, with the finalizers {}",
                    deletion.finalizers.join(", ")
                );
                (deletion.since, Diagnosis::DELETION_BLOCKED, state)
            }
            None if node.status.health == Health::Deleting => (
                tree.leaving_since()?,
                Diagnosis::DELETION_BLOCKED,
                "has not been told to go".to_owned(),
            ),
            None if object.is_ready == Some(false) => (
                object.unready_since,
                Diagnosis::UNKNOWN,
                "is not ready, and reports no error".to_owned(),
            ),
            None if node.depth == 0 && self.awaits_controller && object.conditions.is_empty() && object.is_ready.is_none() => (
                object.unready_since,
                Diagnosis::UNKNOWN,
                "has been taken up by no controller; is Crossplane running? It has no conditions".to_owned(),
            ),
            None => return None,
        };
        let state = format!("{state}, after more than {timeout:#}");
        let diagnosis = Diagnosis::of(&node.id, cause, WhoActs::Platform, &state);
        self.has_passed(since, timeout).then(|| Weight::Overdue.with(diagnosis))
    }

    /// If it has not, the tree is due to be judged again when it has.
    fn has_passed(&mut self, since: Timestamp, timeout: SignedDuration) -> bool {
        let Ok(deadline) = since.checked_add(timeout) else { return false };
        if deadline > self.now {
            self.due = Some(self.due.map_or(deadline, |due| due.min(deadline)));
        }
        deadline <= self.now
    }
}
