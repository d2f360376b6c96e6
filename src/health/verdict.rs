//! From the findings of all nodes to the one status of a tree.

use std::collections::BTreeMap;
use std::fmt::Display;

use jiff::Timestamp;
use serde_json::Value;

use super::deadlines::Deadlines;
use super::finding::{Diagnoser, Finding, Weight};
use super::settings::HealthSettings;
use super::{Found, Link, Node, Object, Tree};
use crate::model::{Baseline, Diagnosis, Health, Status, WhoActs};

pub struct Judge<'a> {
    diagnoser: Diagnoser<'a>,
    deadlines: Deadlines,
}

/// The status of an object that we cannot read.
pub fn unreadable(object: &impl Display, why: &str) -> Status {
    let cause = if why.contains("forbidden") { "permission" } else { Diagnosis::UNKNOWN };
    let diagnosis =
        Diagnosis::of(object, cause, WhoActs::Platform, &format!("cannot be read: {why}"));
    Status { health: Health::Unknown, diagnosis: Some(diagnosis.into()) }
}

impl<'a> Judge<'a> {
    pub fn new(
        health_settings: &'a HealthSettings,
        requested: Option<&'a Value>,
        now: Timestamp,
    ) -> Self {
        Self {
            diagnoser: Diagnoser { rules: &health_settings.rules, requested },
            deadlines: Deadlines {
                timeouts: health_settings.timeouts,
                now,
                due: None,
                awaits_controller: false,
            },
        }
    }

    /// For a product, which some controller has to report on. A dump may hold any kind.
    pub fn awaiting_controller(mut self) -> Self {
        self.deadlines.awaits_controller = true;
        self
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
            let finding = self.examine(&tree, index, goes(node));
            tree.nodes[index].status = status(node, &finding);
            findings.push(finding);
        }
        // How long a node may take depends on how the others are doing.
        let in_context: Vec<_> = (findings.into_iter().enumerate())
            .map(|(index, finding)| self.deadlines.reconsider(&tree, index, finding))
            .collect();
        for (node, finding) in tree.nodes.iter_mut().zip(&in_context) {
            node.status = status(node, finding);
        }

        let ranked = tree.nodes.iter().zip(in_context).rev();
        let worst = ranked.max_by_key(|(node, it)| (it.weight, node.depth, it.clarity()));
        let Finding { weight, diagnosis } = worst.map_or(Weight::Well.into(), |(_, it)| it);
        let health = if is_leaving { Health::Deleting } else { weight.health() };
        Tree { status: Status { health, diagnosis }, due: self.deadlines.due, ..tree }
    }

    /// The status of a tree whose cloud does not show all that has changed since the baselines.
    pub fn await_cloud(
        mut self,
        tree: &Tree,
        baselines: &BTreeMap<String, Baseline>,
        since: Timestamp,
    ) -> Option<Status> {
        let (object, mismatch) = tree.mismatches_since(baselines).next()?;
        let Finding { weight, diagnosis } = self.deadlines.lagging(object, mismatch, since);
        Some(Status { health: weight.health(), diagnosis })
    }

    fn examine(&mut self, tree: &Tree, index: usize, goes: bool) -> Finding {
        let node = &tree.nodes[index];
        // Events outlast their fault. With no conditions beside them, they only explain an unready root.
        let needs_reason = tree.root().object().is_some_and(|it| it.is_ready != Some(true));
        let say = |cause, who_acts, state: &str| Diagnosis::of(&node.id, cause, who_acts, state);

        match &node.found {
            Found::Object(object) if goes => self.examine_leaving(node, object),
            Found::Object(object) => {
                // A part that cannot say whether it is ready leaves that to its composite.
                let is_presumed_ready = index > 0 && (!needs_reason || node.warnings.is_empty());
                self.examine_object(
                    node,
                    object,
                    tree.below(index),
                    object.is_ready.unwrap_or(is_presumed_ready),
                )
            }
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
            Found::NotInDump => match self.diagnoser.complaint(node, false) {
                Some(finding) if needs_reason => finding,
                Some(Finding { diagnosis: Some(it), .. }) => {
                    let summary = format!(
                        "{} is not in the dump, so its warning may be old: {}",
                        node.id, it.summary
                    );
                    Weight::Unconfirmed.with(Diagnosis { summary, ..*it })
                }
                _ => Weight::Unconfirmed.with(say(
                    Diagnosis::UNKNOWN,
                    WhoActs::Nobody,
                    "is not in the dump",
                )),
            },
            Found::Unreadable(why) => Finding {
                weight: Weight::Unreadable,
                diagnosis: unreadable(&node.id, why).diagnosis,
            },
        }
    }

    fn examine_object(
        &mut self,
        node: &Node,
        object: &Object,
        below: &[Node],
        is_ready: bool,
    ) -> Finding {
        // The conditions of a paused object are frozen.
        if object.is_paused {
            return Weight::Paused.with(Diagnosis::of(
                &node.id,
                Diagnosis::UNKNOWN,
                WhoActs::Platform,
                "is paused",
            ));
        }

        let complaint = self.diagnoser.complaint(node, is_ready);
        let mut awaited = object.cloud.mismatches.iter();
        let lag =
            awaited.find_map(|it| Some(self.deadlines.lagging(object, it, it.awaited_since?)));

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
                .diagnoser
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
}
