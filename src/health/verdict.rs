//! From the findings of all nodes to the one status of a tree.

use std::fmt::Display;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::finding::{Finding, WAITING_ON_REFERENCE, Weight};
use super::{Found, Link, Mismatch, Node, Object, Standards, Tree};
use crate::model::{Diagnosis, Health, Status, WhoActs};

pub struct Judge<'a> {
    pub(super) standards: &'a Standards,
    /// The root as it is on the cluster, to whose fields a fault is traced.
    pub(super) requested: Option<&'a Value>,
    now: Timestamp,
    due: Option<Timestamp>,
}

/// The status of an object that we cannot read.
pub fn unreadable(object: &impl Display, why: &str) -> Status {
    let cause = if why.contains("forbidden") { "permission" } else { Diagnosis::UNKNOWN };
    let diagnosis =
        Diagnosis::of(object, cause, WhoActs::Platform, &format!("cannot be read: {why}"));
    Status { health: Health::Unknown, diagnosis: Some(diagnosis) }
}

impl<'a> Judge<'a> {
    pub fn new(standards: &'a Standards, requested: Option<&'a Value>, now: Timestamp) -> Self {
        Self { standards, requested, now, due: None }
    }

    pub fn judge(mut self, mut tree: Tree) -> Tree {
        let root = tree.root();
        let is_leaving = matches!(root.found, Found::Missing)
            || root.object().is_some_and(|it| it.deletion.is_some());
        let goes = |node: &Node| {
            node.object()
                .is_some_and(|it| is_leaving || node.link == Link::Former || it.deletion.is_some())
        };
        let status = |node: &Node, finding: &Finding| Status {
            health: match node.found {
                _ if goes(node) => Health::Deleting,
                Found::Missing | Found::NotServed if finding.weight == Weight::Busy => {
                    Health::Missing
                }
                Found::NotInspected => Health::Unknown,
                _ => finding.weight.health(),
            },
            diagnosis: finding.diagnosis.clone(),
        };

        let mut findings = Vec::with_capacity(tree.nodes.len());
        for index in 0..tree.nodes.len() {
            let node = &tree.nodes[index];
            let finding = self.examine(node, tree.below(index), goes(node));
            tree.nodes[index].status = status(node, &finding);
            findings.push(finding);
        }
        // How long a node may take depends on how the others are doing.
        let in_context: Vec<_> = (findings.into_iter().enumerate())
            .map(|(index, finding)| self.reconsider(&tree, index, finding))
            .collect();
        for (node, finding) in tree.nodes.iter_mut().zip(&in_context) {
            node.status = status(node, finding);
        }

        let ranked = tree.nodes.iter().zip(in_context).rev();
        let worst = ranked.max_by_key(|(node, it)| (it.weight, node.depth, it.clarity()));
        let Finding { weight, diagnosis } = worst.map_or(Weight::Well.into(), |(_, it)| it);
        let health = if is_leaving { Health::Deleting } else { weight.health() };
        Tree { status: Status { health, diagnosis }, due: self.due, ..tree }
    }

    /// The finding of a managed resource whose change of this field the cloud does not show yet.
    pub fn await_cloud(
        &mut self,
        object: &Object,
        mismatch: &Mismatch,
        since: Timestamp,
    ) -> Status {
        let Finding { weight, diagnosis } = self.lagging(object, mismatch, since);
        Status { health: weight.health(), diagnosis }
    }

    fn examine(&mut self, node: &Node, below: &[Node], goes: bool) -> Finding {
        let say = |cause, who_acts, state: &str| Diagnosis::of(&node.id, cause, who_acts, state);
        let unconfirmed =
            |state| Weight::Unconfirmed.with(say(Diagnosis::UNKNOWN, WhoActs::Nobody, state));
        match &node.found {
            Found::Object(object) if goes => self.examine_leaving(node, object),
            Found::Object(object) => self.examine_object(node, object, below),
            Found::NotInspected => Weight::Well.into(),
            Found::NotServed if node.is_remembered() => {
                let state = format!(
                    "may still exist: the cluster no longer serves {}",
                    node.id.api_version
                );
                Weight::Unreadable.with(say(Diagnosis::UNKNOWN, WhoActs::Platform, &state))
            }
            // A reference is written before its object.
            Found::Missing | Found::NotServed => Weight::Busy.into(),
            Found::Loading => Weight::Unconfirmed.into(),
            Found::NotInDump => {
                self.complaint(node, false).unwrap_or_else(|| unconfirmed("is not in the dump"))
            }
            Found::Unreadable(why) => Finding {
                weight: Weight::Unreadable,
                diagnosis: unreadable(&node.id, why).diagnosis,
            },
        }
    }

    fn examine_object(&mut self, node: &Node, object: &Object, below: &[Node]) -> Finding {
        // The conditions of a paused object are frozen.
        if object.is_paused {
            return Weight::Paused.with(Diagnosis::of(
                &node.id,
                Diagnosis::UNKNOWN,
                WhoActs::Platform,
                "is paused",
            ));
        }
        // A part that cannot say whether it is ready leaves that to its composite.
        let is_ready = object.is_ready.unwrap_or(node.depth > 0);
        let complaint = self.complaint(node, is_ready);
        let mut awaited = object.cloud.mismatches.iter();
        let lag = awaited.find_map(|it| Some(self.lagging(object, it, it.awaited_since?)));

        let composite = below.first().and_then(|it| it.object()?.binding.as_ref());
        let claim = object.binding.as_ref().filter(|it| it.claim.is_none());
        let is_ahead =
            claim.zip(composite).is_some_and(|(claim, composite)| claim.is_ahead_of(composite));
        let quiet = if is_ready && !is_ahead { Weight::Well } else { Weight::Busy };
        lag.into_iter().chain(complaint).max_by_key(|it| it.weight).unwrap_or(quiet.into())
    }

    fn examine_leaving(&self, node: &Node, object: &Object) -> Finding {
        let blocked =
            |who_acts, state| Diagnosis::of(&node.id, Diagnosis::DELETION_BLOCKED, who_acts, state);
        match &object.deletion {
            Some(_) if object.is_paused => {
                Weight::Paused.with(blocked(WhoActs::Platform, "is paused, and so is its deletion"))
            }
            Some(_) => self
                .complaint(node, false)
                .filter(|it| it.weight >= Weight::Wait)
                .unwrap_or(Weight::Busy.into()),
            None if object.is_held_by_usage => {
                Weight::Wait.with(blocked(WhoActs::Nobody, "is kept by a Usage"))
            }
            // The garbage collector has yet to come to it.
            None => Weight::Busy.into(),
        }
    }

    fn lagging(&mut self, object: &Object, mismatch: &Mismatch, since: Timestamp) -> Finding {
        let Mismatch { field, wanted, reported, .. } = mismatch;
        let state = format!("asks for {wanted} in {field}, and the cloud still reports {reported}");
        let say = |cause, who_acts, rest: &str| {
            Diagnosis::of(&object.id, cause, who_acts, &format!("{state}{rest}"))
        };
        let patience = self.standards.patience.operation;
        if object.cloud.is_never_updated {
            Weight::Fault.with(say(
                "composition",
                WhoActs::Platform,
                "; its managementPolicies allow no update",
            ))
        } else if self.has_passed(since, patience) {
            Weight::Overdue.with(say(
                Diagnosis::UNKNOWN,
                WhoActs::Platform,
                &format!(" after {patience:#}"),
            ))
        } else {
            Weight::Remark.with(say("transient", WhoActs::Nobody, ""))
        }
    }

    /// Drops a roll-up of what can be seen for itself, and ends the patience with what is late.
    fn reconsider(&mut self, tree: &Tree, index: usize, finding: Finding) -> Finding {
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
        let patience = self.standards.patience.waiting;
        match finding.diagnosis {
            Some(it) if self.has_passed(since, patience) => {
                let summary = format!(
                    "{}. That has lasted for more than {patience:#}.",
                    it.summary.trim_end_matches('.')
                );
                Weight::Overdue.with(Diagnosis { who_acts: WhoActs::Platform, summary, ..it })
            }
            _ => finding,
        }
    }

    fn limit_operation(&mut self, tree: &Tree, node: &Node, object: &Object) -> Option<Finding> {
        let patience = self.standards.patience.operation;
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
            None => return None,
        };
        let state = format!("{state}, after more than {patience:#}");
        let diagnosis = Diagnosis::of(&node.id, cause, WhoActs::Platform, &state);
        self.has_passed(since, patience).then(|| Weight::Overdue.with(diagnosis))
    }

    /// If it has not, the tree is due to be judged again when it has.
    fn has_passed(&mut self, since: Timestamp, patience: SignedDuration) -> bool {
        let Ok(deadline) = since.checked_add(patience) else { return false };
        if deadline > self.now {
            self.due = Some(self.due.map_or(deadline, |due| due.min(deadline)));
        }
        deadline <= self.now
    }
}
