//! One entry of `status.conditions`, and what kind of statement it is.

use arcstr::{ArcStr, literal};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::scalars::time;

/// False is an error for these, whatever the message.
const MUST_HOLD: [&str; 6] =
    ["Synced", "LastAsyncOperation", "Unknown", "Healthy", "ValidPipeline", "Installed"];
/// True is an error for these.
const MUST_NOT_HOLD: [&str; 4] = ["Stalled", "Failed", "Degraded", "ReplicaFailure"];
/// These say nothing of health. `Responsive` is false while Crossplane slows a busy watch.
const IDLE: [&str; 3] = ["Responsive", "Test", "Reconciling"];
/// Nearly every object on the cluster has these words, and none needs a copy of its own.
const USUAL: [ArcStr; 10] = [
    literal!(""),
    literal!("True"),
    literal!("Ready"),
    literal!("Available"),
    literal!("Synced"),
    literal!("ReconcileSuccess"),
    literal!("LastAsyncOperation"),
    literal!("Success"),
    literal!("Responsive"),
    literal!("WatchCircuitClosed"),
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    #[schema(value_type = String)]
    pub kind: ArcStr,
    #[schema(value_type = String)]
    pub status: ArcStr,
    #[schema(value_type = String)]
    pub reason: ArcStr,
    /// Text from the cluster.
    #[schema(value_type = String)]
    pub message: ArcStr,
    /// It resets with every change of the message, so the state may be older.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub last_transition_time: Option<Timestamp>,
    /// True when it describes an earlier generation of the spec.
    pub outdated: bool,
}

impl Condition {
    pub(super) fn all_of(object: &Value) -> Vec<Self> {
        let generation = object["metadata"]["generation"].as_i64();
        let read = |it: &Value| Self {
            kind: shared(&it["type"]),
            status: match &it["status"] {
                // A dump that was written by hand may lack the quotes.
                Value::Bool(holds) => if *holds { "True" } else { "False" }.into(),
                status => shared(status),
            },
            reason: shared(&it["reason"]),
            message: shared(&it["message"]),
            last_transition_time: time(&it["lastTransitionTime"]),
            outdated: is_behind(&it["observedGeneration"], generation),
        };
        let mut all: Vec<_> =
            object["status"]["conditions"].as_array().into_iter().flatten().map(read).collect();
        // Upjet tells of the success that follows an unclassified error under another type.
        let success = all.iter().find(|it| it.kind == "LastAsyncOperation" && it.holds());
        let success = success.and_then(|it| it.last_transition_time);
        for error in all.iter_mut().filter(|it| it.kind == "Unknown") {
            error.outdated |= error.last_transition_time.is_some_and(|at| Some(at) < success);
        }
        all
    }

    pub(super) fn holds(&self) -> bool {
        self.status == "True" && !self.outdated
    }

    /// Whether it reports an error by its type or its reason alone.
    pub(super) fn is_error(&self) -> bool {
        let kind = self.kind.as_str();
        match self.status.as_str() {
            _ if self.outdated || IDLE.contains(&kind) || self.is_pause() => false,
            // Argo CD's conditions have no status.
            "True" | "" => MUST_NOT_HOLD.contains(&kind) || kind.ends_with("Error"),
            "False" if self.reason == "UnpackingPackage" => !self.message.is_empty(),
            "False" if MUST_HOLD.contains(&kind) => true,
            "False" if kind == "Progressing" => self.reason == "ProgressDeadlineExceeded",
            "False" if kind == "Ready" => {
                ["Error", "Fail"].iter().any(|it| self.reason.contains(it))
            }
            _ => false,
        }
    }

    /// Whether it says that something is not so, in words that may or may not tell of an error.
    pub(super) fn is_remark(&self) -> bool {
        let kind = self.kind.as_str();
        let is_relevant = !IDLE.contains(&kind) && !MUST_NOT_HOLD.contains(&kind);
        let says_no = self.status != "True" && !self.message.is_empty();
        is_relevant && says_no && !self.outdated && !self.is_pause()
    }

    pub(super) fn is_pause(&self) -> bool {
        self.reason == "ReconcilePaused" && !self.outdated
    }
}

fn shared(text: &Value) -> ArcStr {
    let text = text.as_str().unwrap_or_default();
    USUAL.into_iter().find(|it| it == text).unwrap_or_else(|| text.into())
}

/// A generation that is not reported is unknown, not old: Crossplane 1 reports none.
pub(super) fn is_behind(observed: &Value, generation: Option<i64>) -> bool {
    observed.as_i64().zip(generation).is_some_and(|(seen, now)| (1..now).contains(&seen))
}
