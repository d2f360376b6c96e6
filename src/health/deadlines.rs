//! Waiting is normal until it has lasted too long.

use jiff::{SignedDuration, Timestamp};

use super::finding::{Finding, WAITING_ON_REFERENCE, Weight};
use super::settings::Timeouts;
use super::{Found, Mismatch, Node, Object, Tree, retries};
use crate::model::{Diagnosis, Health, WhoActs};

/// A maintenance window comes once a week.
const BETWEEN_WINDOWS: SignedDuration = SignedDuration::from_hours(7 * 24);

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
    ) -> Option<Finding> {
        // Such a spec only describes the cloud resource, rightly or not.
        if object.external.as_ref().is_some_and(|it| it.is_observed) {
            return None;
        }
        let Mismatch { field, wanted, reported, is_blank, .. } = mismatch;
        let reported = if reported.is_null() { "nothing".to_owned() } else { reported.to_string() };
        let state = format!("asks for {wanted} in {field}, and the cloud still reports {reported}");
        let say = |cause, who_acts, rest: &str| {
            Diagnosis::of(&object.id, cause, who_acts, &format!("{state}{rest}"))
        };
        let window = object.cloud.deferred_to.as_deref();
        let timeout = match window {
            Some(_) => self.timeouts.operation.saturating_add(BETWEEN_WINDOWS),
            None => self.timeouts.operation,
        };
        Some(if *is_blank {
            // Terraform also reports nothing for what it cannot read back.
            let is_early = !self.has_passed(since, self.timeouts.passing);
            is_early.then(|| Weight::Remark.with(say("transient", WhoActs::Nobody, "")))?
        } else if object.cloud.is_never_updated {
            let rest = "; its managementPolicies allow no update";
            Weight::Fault.with(say("composition", WhoActs::Platform, rest))
        } else if self.has_passed(since, timeout) {
            let rest = format!(" after {timeout:#}");
            Weight::Overdue.with(say(Diagnosis::UNKNOWN, WhoActs::Platform, &rest))
        } else if let Some(window) = window {
            let rest = format!("; it may keep the change for its maintenance window {window}");
            let rule = Some(Diagnosis::MAINTENANCE_WINDOW.to_owned());
            Weight::Remark
                .with(Diagnosis { rule, ..say("transient", WhoActs::Nobody, rest.trim_end()) })
        } else {
            Weight::Remark.with(say("transient", WhoActs::Nobody, ""))
        })
    }

    /// Whether its provider may not have tried the current spec yet.
    pub(super) fn is_newly_changed(&mut self, object: &Object) -> bool {
        let changed = object.spec_change.as_ref().map(|it| it.at);
        changed.is_some_and(|at| !self.has_passed(at, self.timeouts.passing))
    }

    /// Whether the finding only repeats the error of an earlier spec.
    pub(super) fn is_echo(&mut self, object: &Object, finding: &Finding) -> bool {
        let said = object.spec_change.as_ref().zip(finding.diagnosis.as_ref());
        said.is_some_and(|(change, it)| change.repeats_old_error(&it.message))
            && self.is_newly_changed(object)
    }

    /// Drops a roll-up of what can be seen for itself, and times out what is late.
    pub(super) fn reconsider(&mut self, tree: &Tree, index: usize, finding: Finding) -> Finding {
        let (node, below) = (&tree.nodes[index], tree.below(index));
        let Some(object) = node.object() else { return finding };
        let is_unwell = |it: &&Node| it.status.health != Health::Ready;
        let mut unwell = below.iter().filter(is_unwell).map(|it| &it.found);
        match finding.weight {
            Weight::Fault | Weight::Vague => {
                let until = retries::excused_until(tree, node, object, &finding, &self.timeouts);
                // Tries that fail and succeed in turn would never last, but for the second limit.
                let is_excused = until.is_some_and(|it| !self.has_passed(it, SignedDuration::ZERO))
                    && self.limit_operation(tree, node, object).is_none();
                if is_excused { retries::excuse(finding) } else { finding }
            }
            Weight::Wait => self.limit_wait(tree, node, object, finding),
            Weight::RollUp if unwell.clone().any(|it| matches!(it, Found::Object(_))) => {
                Weight::Busy.into()
            }
            Weight::RollUp
                if !below.is_empty()
                    && unwell.clone().all(|it| matches!(it, Found::NotInspected)) =>
            {
                self.limit_readiness_check(tree, node, object, finding)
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
            since = since.max(last_ready(tree).max(tree.shrank_at).unwrap_or(since));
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

    /// A composite still waits for parts that have nothing more to do.
    fn limit_readiness_check(
        &mut self,
        tree: &Tree,
        node: &Node,
        object: &Object,
        finding: Finding,
    ) -> Finding {
        let timeout = self.timeouts.waiting;
        let since = object.unready_since.max(last_ready(tree).unwrap_or(object.unready_since));
        let Some(said) = finding.diagnosis.as_ref().filter(|_| self.has_passed(since, timeout))
        else {
            return finding;
        };
        let state = format!(
            "has waited for more than {timeout:#}, though none of its parts is at work. Its \
             Composition lacks a readiness check for one of them, or has one that never holds"
        );
        let diagnosis = Diagnosis::of(&node.id, "composition", WhoActs::Platform, &state);
        Weight::Overdue.with(Diagnosis { message: said.message.clone(), ..diagnosis })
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
                object.state.as_ref().map_or("is not ready, and reports no error".to_owned(), |it| it.phrase()),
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

/// When a part last became ready.
fn last_ready(tree: &Tree) -> Option<Timestamp> {
    tree.below(0).iter().filter_map(Node::ready_since).max()
}
