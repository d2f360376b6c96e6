//! A stand-in for Crossplane on a real API server: the conditions that it would write next.

use serde_json::{Value, json};

/// Makes the object fail. Its value, unless it is `true`, becomes part of the message.
const FAIL_ANNOTATION: &str = "sandbox.claimdesk.io/fail";

/// The object's conditions after one more round of work, or none when it has come to rest.
pub fn next_conditions(object: &Value) -> Option<Value> {
    let annotations = &object["metadata"]["annotations"];
    let generation = &object["metadata"]["generation"];
    let current = &object["status"]["conditions"];
    let existing = |kind: &str| current.as_array()?.iter().find(|it| it["type"] == kind);
    let condition = |kind: &str, status: &str, reason: &str, message: &str| {
        let mut new = json!({"type": kind, "status": status, "reason": reason});
        new["observedGeneration"] = generation.clone();
        if !message.is_empty() {
            new["message"] = message.into();
        }
        let says_the_same = |old: &&Value| {
            ["status", "reason", "message", "observedGeneration"]
                .iter()
                .all(|it| old[it] == new[it])
        };
        existing(kind).filter(says_the_same).cloned().unwrap_or_else(|| {
            new["lastTransitionTime"] = format!("{:.0}", jiff::Timestamp::now()).into();
            new
        })
    };

    let failure = annotations[FAIL_ANNOTATION].as_str().filter(|it| *it != "false");
    // As with Crossplane, a pause or an error touches only Synced and leaves Ready as it was.
    let (synced, ready) = if annotations["crossplane.io/paused"] == "true" {
        let message = "Reconciliation is paused by an annotation";
        (condition("Synced", "False", "ReconcilePaused", message), existing("Ready").cloned())
    } else if let Some(failure) = failure {
        let cause = if failure == "true" { FAIL_ANNOTATION } else { failure };
        let message = format!("cannot compose resources: simulated failure: {cause}");
        (condition("Synced", "False", "ReconcileError", &message), existing("Ready").cloned())
    } else {
        let ready = match existing("Ready") {
            Some(_) => condition("Ready", "True", "Available", ""),
            None => condition("Ready", "False", "Creating", "Unready resources: simulated"),
        };
        (condition("Synced", "True", "ReconcileSuccess", ""), Some(ready))
    };
    let next = std::iter::once(synced).chain(ready).collect();
    (next != *current).then_some(next)
}
