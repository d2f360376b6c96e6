//! What one object's conditions and events amount to.

use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};
use regex::Regex;
use serde_json::Value;

use super::cloud_state::CloudState;
use super::{Condition, Node, Object, Rules, Symptom, Warning};
use crate::catalog::looks_like_credential;
use crate::model::{Diagnosis, Health, WhoActs};

pub(super) const WAITING_ON_REFERENCE: &str = "waiting-on-reference";

/// A composite says this of children that the API server refused, and tells why in events only.
const VAGUE: [&str; 2] = ["Unsynced resources:", "Invalid resources:"];
/// Kubernetes records a repeating event at least every five minutes.
const REPEATS_WITHIN: SignedDuration = SignedDuration::from_mins(10);

static SOUNDS_WRONG: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)\b(failed|error|cannot|denied)\b").ok());

/// From the least to the most telling. A tree is as its weightiest finding says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    Well,
    /// No sign of a fault, and no proof of health.
    Unconfirmed,
    Busy,
    /// It only says that something below it is not ready.
    RollUp,
    Remark,
    /// An error that should pass by itself.
    Wait,
    /// A fault that may be gone at the next try.
    Passing,
    Unreadable,
    Paused,
    Overdue,
    /// An error that does not say what is wrong.
    Vague,
    Fault,
}

#[derive(Debug, Clone)]
pub(super) struct Finding {
    pub weight: Weight,
    pub diagnosis: Option<Box<Diagnosis>>,
    /// A controller reported it, and will try again.
    pub is_retried: bool,
}

impl Weight {
    pub fn health(self) -> Health {
        match self {
            Self::Well => Health::Ready,
            Self::Unconfirmed | Self::Unreadable => Health::Unknown,
            Self::Busy | Self::RollUp | Self::Remark | Self::Wait | Self::Passing => {
                Health::Progressing
            }
            Self::Paused => Health::Paused,
            Self::Overdue | Self::Vague | Self::Fault => Health::Failing,
        }
    }

    pub fn with(self, diagnosis: Diagnosis) -> Finding {
        Finding { weight: self, diagnosis: Some(diagnosis.into()), is_retried: false }
    }
}

impl From<Weight> for Finding {
    fn from(weight: Weight) -> Self {
        Self { weight, diagnosis: None, is_retried: false }
    }
}

impl Finding {
    pub fn cause(&self) -> &str {
        self.diagnosis.as_ref().map_or(Diagnosis::UNKNOWN, |it| &it.cause)
    }

    /// Decides between findings of one weight. What is absent is often absent by another's fault.
    pub fn clarity(&self) -> u8 {
        match self.cause() {
            Diagnosis::UNKNOWN => 0,
            "not-found-dependency" => 1,
            _ => 2,
        }
    }
}

/// Turns conditions and events into findings.
pub(super) struct Diagnoser<'a> {
    pub rules: &'a Rules,
    /// The root as it is on the cluster, to whose fields a fault is traced.
    pub requested: Option<&'a Value>,
}

impl Diagnoser<'_> {
    /// The most telling thing that an object says against itself.
    pub(super) fn complaint(&self, node: &Node, is_ready: bool) -> Option<Finding> {
        let object = node.object().map(AsRef::as_ref);
        let conditions = object.iter().flat_map(|it| &it.conditions);
        let said = best(conditions.filter_map(|it| self.weigh_condition(node, it, is_ready)));
        // A condition is the present state. An event may be history, so it only fills a gap.
        let is_plain = |it: &Finding| {
            let has_words = it.diagnosis.as_ref().is_some_and(|it| it.message.contains(' '));
            matches!(it.weight, Weight::Wait | Weight::Fault) && (it.clarity() > 0 || has_words)
        };
        if said.as_ref().map_or(is_ready, is_plain) {
            return said;
        }
        let horizon = object.and_then(horizon);
        let is_synced = object.and_then(|it| it.condition("Synced")).is_some_and(Condition::holds);
        // One try may leave several, all at one time.
        let newest = node.warnings.first().and_then(|it| it.last_seen).max(horizon);
        let current =
            node.warnings.iter().filter(|it| it.last_seen.is_none() || it.last_seen >= newest);
        let mut told = best(current.map(|it| self.weigh_warning(node, it, is_synced)));

        let vague = said
            .as_ref()
            .filter(|it| it.weight == Weight::Vague && it.cause() != Diagnosis::LOOK_DEEPER);
        let unrecognised =
            told.as_mut().filter(|it| it.clarity() == 0).and_then(|it| it.diagnosis.as_mut());
        if let (Some(vague), Some(detail)) = (vague, unrecognised) {
            vague.cause().clone_into(&mut detail.cause);
        }
        best(said.into_iter().chain(told))
    }

    fn weigh_condition(
        &self,
        node: &Node,
        condition: &Condition,
        is_ready: bool,
    ) -> Option<Finding> {
        let Condition { reason, message, .. } = condition;
        if condition.is_error() {
            return Some(self.weigh(node, reason, message, true));
        }
        let says_ready = node.object().is_some_and(|it| it.is_ready == Some(true));
        let sounds_wrong = || SOUNDS_WRONG.as_ref().is_some_and(|it| it.is_match(message));
        let finding = condition
            .is_remark()
            .then(|| self.weigh(node, reason, message, !says_ready && sounds_wrong()));
        finding.filter(|it| !is_ready || it.weight >= Weight::Wait)
    }

    fn weigh_warning(&self, node: &Node, warning: &Warning, is_synced: bool) -> Finding {
        let mut finding = self.weigh(node, &warning.reason, &warning.message, !is_synced);
        // If the last round went well, what should pass by itself is not what takes so long.
        if is_synced && finding.weight == Weight::Wait {
            finding.weight = Weight::Remark;
        }
        finding
    }

    /// `is_error` says whether it is one even if no rule knows the words.
    fn weigh(&self, node: &Node, reason: &str, message: &str, is_error: bool) -> Finding {
        let message = if message.is_empty() { reason } else { message };
        let id = &node.id;
        let symptom = Symptom {
            api_version: &id.api_version,
            kind: &id.kind,
            name: &id.name,
            reason,
            message,
        };
        let mut diagnosis = self.rules.diagnose(&symptom, self.requested);
        let cause = diagnosis.cause.as_str();
        let weight = match cause {
            _ if VAGUE.iter().any(|it| message.starts_with(it)) => Weight::Vague,
            Diagnosis::LOOK_DEEPER => Weight::RollUp,
            Diagnosis::UNKNOWN if !is_error => {
                let state = format!("is not ready: {}", message.lines().next().unwrap_or_default());
                diagnosis.summary = Diagnosis::of(id, cause, WhoActs::Nobody, &state).summary;
                Weight::Remark
            }
            _ if diagnosis.who_acts == WhoActs::Nobody => Weight::Wait,
            _ => Weight::Fault,
        };
        if weight <= Weight::Wait {
            diagnosis.who_acts = WhoActs::Nobody;
        }
        Finding { is_retried: true, ..weight.with(diagnosis) }
    }

    /// A fault that only the cloud's own state shows. Its reason, or else the newest warning, may
    /// tell the cause: the error that broke it is cleared once the resource exists.
    pub(super) fn weigh_state(&self, node: &Node, state: &CloudState) -> Finding {
        let mut told =
            Diagnosis::of(&node.id, Diagnosis::UNKNOWN, WhoActs::Platform, &state.phrase());
        let warning = node.warnings.first().map(|it| &it.message);
        let found = state.reason.iter().chain(warning).map(|it| self.weigh(node, "", it, true));
        let mut causes = found.filter(|it| it.weight == Weight::Fault && it.clarity() > 0);
        match (causes.find_map(|it| it.diagnosis), &state.reason) {
            (Some(cause), _) => {
                told = Diagnosis {
                    summary: format!("{}. {}", told.summary, cause.summary),
                    message: format!("{}: {}", told.message, cause.message),
                    ..*cause
                };
            }
            (None, Some(reason)) => {
                told.message = format!("{}: {reason}", told.message);
                if looks_like_credential(reason).is_none() {
                    told.summary = told.message.chars().take(Diagnosis::LONGEST_SUMMARY).collect();
                }
            }
            (None, None) => {}
        }
        Weight::Fault.with(told)
    }
}

/// The first of the most telling.
fn best(findings: impl DoubleEndedIterator<Item = Finding>) -> Option<Finding> {
    findings.rev().max_by_key(|it| (it.weight, it.clarity()))
}

/// Events from before this are about a state that the object has left.
fn horizon(object: &Object) -> Option<Timestamp> {
    let synced = object.condition("Synced")?;
    let changed = synced.last_transition_time?;
    let horizon = if synced.status == "True" {
        Some(changed)
    } else {
        changed.checked_sub(REPEATS_WITHIN).ok()
    };
    // A change may be seen only after the event that it caused, so an error that stands keeps its events.
    let change = object.spec_change.as_ref().filter(|it| !synced.is_error() || it.has_old_error());
    // An event's time is cut to the second.
    let spec_changed = change.map(|it| it.at.as_second());
    horizon.max(spec_changed.and_then(|it| Timestamp::from_second(it).ok()))
}
