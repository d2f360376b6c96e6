//! `Ready` and `Synced`, read with their traps in mind.

use serde_json::Value;

use crate::model::{Diagnosis, Health, Status, WhoActs};

/// The health of a live claim, composite or managed resource.
pub fn assess(object: &Value) -> Status {
    // Conditions are frozen while an object is deleted or paused, so those come first.
    if !object["metadata"]["deletionTimestamp"].is_null() {
        return Health::Deleting.into();
    }
    let synced = condition(object, "Synced");
    if object["metadata"]["annotations"]["crossplane.io/paused"] == "true"
        || synced.is_some_and(|it| it["reason"] == "ReconcilePaused")
    {
        return diagnosed(object, Health::Paused, "is paused", synced);
    }

    // An error leaves an earlier Ready=True standing, so faults are looked for before it.
    for failed in
        ["Synced", "LastAsyncOperation"].into_iter().filter_map(|it| condition(object, it))
    {
        if failed["status"] == "False" {
            // Most managed resources say this for a while on their way to being well.
            return match message_of(failed).contains("cannot resolve references") {
                true => {
                    diagnosed(object, Health::Progressing, "waits for a reference", Some(failed))
                }
                false => diagnosed(object, Health::Failing, "is failing", Some(failed)),
            };
        }
    }

    let is_ready = condition(object, "Ready").is_some_and(|ready| ready["status"] == "True");
    // A plain CRD may have no Synced at all; one that is stale or unknown is another matter.
    let is_synced = match synced {
        Some(synced) => synced["status"] == "True",
        None => all_conditions(object).all(|it| it["type"] != "Synced"),
    };
    if is_ready && is_synced { Health::Ready } else { Health::Progressing }.into()
}

fn all_conditions(object: &Value) -> impl Iterator<Item = &Value> {
    object["status"]["conditions"].as_array().into_iter().flatten()
}

/// A condition, unless it describes an older spec. Crossplane 1 does not say which it describes.
fn condition<'a>(object: &'a Value, kind: &str) -> Option<&'a Value> {
    let found = all_conditions(object).find(|it| it["type"] == kind)?;
    match (found["observedGeneration"].as_i64(), object["metadata"]["generation"].as_i64()) {
        (Some(observed), Some(current)) if observed < current => None,
        _ => Some(found),
    }
}

fn message_of(condition: &Value) -> &str {
    condition["message"].as_str().or(condition["reason"].as_str()).unwrap_or_default()
}

fn diagnosed(object: &Value, health: Health, state: &str, condition: Option<&Value>) -> Status {
    const SUMMARY_LENGTH: usize = 200;
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let resource = format!("{}/{}", text(&object["kind"]), text(&object["metadata"]["name"]));
    let message = condition.map(message_of).unwrap_or_default();
    let summary = match message.lines().next() {
        Some(line) if health != Health::Paused => {
            format!("{resource} {state}: {}", line.chars().take(SUMMARY_LENGTH).collect::<String>())
        }
        _ => format!("{resource} {state}"),
    };
    let about_composition = ["cannot select Composition", "cannot fetch Composition"]
        .iter()
        .any(|it| message.contains(it));
    let (cause, who_acts) = match health {
        Health::Progressing => ("waiting-on-reference", WhoActs::Nobody),
        _ if about_composition => ("composition", WhoActs::Platform),
        _ => ("unknown", WhoActs::Platform),
    };
    let diagnosis = Diagnosis {
        cause: cause.to_owned(),
        who_acts,
        summary,
        resource,
        message: message.to_owned(),
        rule: None,
        field: None,
        fix: None,
    };
    Status { health, diagnosis: Some(diagnosis) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(conditions: &[(&str, &str, Option<i64>)]) -> Value {
        let conditions = conditions.iter().map(|(kind, status, observed)| {
            json!({"type": kind, "status": status, "observedGeneration": observed, "message": "no room"})
        });
        json!({
            "kind": "Cache",
            "metadata": {"name": "cart", "generation": 2},
            "status": {"conditions": conditions.collect::<Value>()},
        })
    }

    #[test]
    fn ready_takes_both_conditions_at_the_current_generation() {
        for (conditions, health) in [
            (&[][..], Health::Progressing),
            (&[("Synced", "True", Some(2)), ("Ready", "False", Some(2))], Health::Progressing),
            (&[("Synced", "True", Some(2)), ("Ready", "True", Some(2))], Health::Ready),
            (&[("Synced", "True", None), ("Ready", "True", None)], Health::Ready),
            (&[("Synced", "True", Some(2)), ("Ready", "True", Some(1))], Health::Progressing),
            (&[("Synced", "True", Some(1)), ("Ready", "True", None)], Health::Progressing),
            (&[("Synced", "False", Some(1)), ("Ready", "False", Some(1))], Health::Progressing),
            (&[("Synced", "False", Some(2)), ("Ready", "True", Some(2))], Health::Failing),
            (&[("LastAsyncOperation", "False", None), ("Ready", "True", None)], Health::Failing),
            (&[("Ready", "True", None)], Health::Ready),
        ] {
            assert_eq!(assess(&object(conditions)).health, health, "{conditions:?}");
        }
    }

    #[test]
    fn a_fault_is_told_with_its_message() {
        let diagnosis = assess(&object(&[("Synced", "False", None)])).diagnosis.unwrap();
        assert_eq!(diagnosis.summary, "Cache/cart is failing: no room");
        assert_eq!(diagnosis.message, "no room");
    }

    #[test]
    fn an_unresolved_reference_is_told_but_is_no_failure() {
        let mut waiting = object(&[("Synced", "False", None)]);
        waiting["status"]["conditions"][0]["message"] = json!("cannot resolve references: no vpc");
        let status = assess(&waiting);
        assert_eq!((status.health, status.needs_person()), (Health::Progressing, false));
        assert!(status.diagnosis.unwrap().summary.ends_with("no vpc"));
    }

    #[test]
    fn frozen_conditions_do_not_count() {
        let mut ready = object(&[("Synced", "True", None), ("Ready", "True", None)]);
        ready["metadata"]["annotations"] = json!({"crossplane.io/paused": "true"});
        assert_eq!(assess(&ready).health, Health::Paused);
        ready["metadata"]["deletionTimestamp"] = json!("2026-01-01T00:00:00Z");
        assert_eq!(assess(&ready).health, Health::Deleting);
    }
}
