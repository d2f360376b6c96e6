//! When an object's spec last changed, and whether its error is older than that.
//!
//! Upjet's `LastAsyncOperation` has no generation. It stays false while the next operation runs,
//! and the provider even repeats it in `Synced` as that operation starts.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Condition;
use super::scalars::time;
use crate::model::items;

const ASYNC_RESULT: &str = "LastAsyncOperation";
/// A provider's longest pause between two tries, and a little more.
const LONGEST_BACKOFF: SignedDuration = SignedDuration::from_secs(75);

#[derive(Debug, Clone)]
pub(super) struct SpecChange {
    pub at: Timestamp,
    /// The error of an earlier spec, while the object still shows it.
    old_error: Option<Condition>,
}

/// What is known of the object as it was last seen.
pub(super) struct Before<'a> {
    pub generation: Option<i64>,
    pub conditions: &'a [Condition],
    pub change: Option<&'a SpecChange>,
}

impl SpecChange {
    /// None for a spec that is not known to have changed.
    pub fn read(
        object: &Value,
        conditions: &[Condition],
        before: Option<Before>,
        now: Timestamp,
    ) -> Option<Self> {
        let generation = object["metadata"]["generation"].as_i64();
        let synced = conditions.iter().find(|it| it.kind == "Synced");
        let mut change = match before {
            Some(before) if before.generation == generation => before.change?.clone(),
            Some(before) => Self { at: now, old_error: failure(before.conditions).cloned() },
            None => {
                // Only an error makes it worth keeping a time that is inferred.
                let failed = failure(conditions).filter(|_| generation > Some(1))?;
                let accepted =
                    synced.filter(|it| it.holds()).and_then(|it| it.last_transition_time);
                let at = last_written(object)
                    .or(accepted)
                    .filter(|at| failed.last_transition_time.is_some_and(|it| it < *at))?;
                Self { at, old_error: Some(failed.clone()) }
            }
        };
        // The new spec may fail in the very same words, which leaves the condition as it was.
        let has_failed_again = synced.is_some_and(Condition::is_error)
            && now.duration_since(change.at) > LONGEST_BACKOFF;
        let is_shown = |old: &Condition| {
            failure(conditions).is_some_and(|it| {
                (it.last_transition_time, &it.message) == (old.last_transition_time, &old.message)
            })
        };
        change.old_error = change.old_error.filter(|it| is_shown(it) && !has_failed_again);
        Some(change)
    }

    pub fn has_old_error(&self) -> bool {
        self.old_error.is_some()
    }

    /// Providers that call the Terraform program never clear an error. The others do, once the
    /// cloud has what the spec asks for.
    pub fn is_being_applied(&self) -> bool {
        self.old_error.as_ref().is_some_and(|it| it.reason.starts_with("Async"))
    }

    pub fn outdate(&self, conditions: &mut [Condition]) {
        for condition in conditions.iter_mut().filter(|it| it.kind == ASYNC_RESULT) {
            condition.outdated |= self.has_old_error();
        }
    }

    pub fn repeats_old_error(&self, message: &str) -> bool {
        let old = self.old_error.as_ref().filter(|it| !it.message.is_empty());
        old.is_some_and(|it| message.ends_with(&*it.message))
    }
}

fn failure(conditions: &[Condition]) -> Option<&Condition> {
    conditions.iter().find(|it| it.kind == ASYNC_RESULT && it.status == "False")
}

/// By the API server's own record, which `kubectl get` leaves out.
fn last_written(object: &Value) -> Option<Timestamp> {
    let entries = items(&object["metadata"]["managedFields"]);
    let of_spec = entries.filter(|it| it["fieldsV1"]["f:spec"].is_object());
    of_spec.filter_map(|it| time(&it["time"])).max()
}
