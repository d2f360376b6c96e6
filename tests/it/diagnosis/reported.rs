//! Failures from public issue threads, through `claimdesk diagnose`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::app::text;
use crate::support::{BINARY, needs};

/// The object that the line describes, and the event if it was seen as one.
fn objects(name: &str, failure: &Value) -> Vec<Value> {
    let or = |key: &str, usual| failure[key].as_str().unwrap_or(usual);
    let written = or("kind", "Instance.rds.aws.upbound.io");
    let (kind, group) = written.split_once('.').unwrap_or((written, "example.com"));
    let (api_version, message) = (format!("{group}/v1"), &failure["message"]);
    let condition = |kind, reason, message: &Value| json!({"type": kind, "status": "False", "reason": reason, "message": message});
    let is_event = failure["seen_as"] == "event";
    let condition = match group {
        "argoproj.io" => json!({"type": or("condition_type", "SyncError"), "message": message}),
        _ if is_event => condition("Ready", "Creating", &Value::Null),
        _ => condition(or("condition_type", "Synced"), or("reason", "ReconcileError"), message),
    };
    let object = json!({
        "apiVersion": api_version, "kind": kind, "metadata": {"name": name},
        "spec": {}, "status": {"conditions": [condition]},
    });
    let event = json!({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": name, "namespace": "default"},
        "type": "Warning", "reason": failure["reason"], "message": message,
        "involvedObject": {"apiVersion": api_version, "kind": kind, "name": name},
    });
    [object].into_iter().chain(is_event.then_some(event)).collect()
}

#[test]
fn nine_in_ten_reported_failures_get_their_cause_from_a_dump() {
    let Some(folder) = needs::shared("failures") else { return };
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    let lines = read("crossplane.jsonl") + &read("cloud.jsonl");
    let failures: Vec<(String, Value)> = (lines.lines().enumerate())
        .map(|(index, line)| (format!("case-{index}"), serde_json::from_str(line).unwrap()))
        .collect();
    let items: Value = failures.iter().flat_map(|(name, it)| objects(name, it)).collect();
    let dump = tempfile::NamedTempFile::new().unwrap();
    fs::write(&dump, json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string())
        .unwrap();

    let run = Command::new(BINARY)
        .args(["diagnose", "--output", "json"])
        .arg(dump.path())
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let output: Value = serde_json::from_slice(&run.stdout).unwrap();
    let wrong = failures.iter().filter_map(|(name, failure)| {
        let mut resources = output["resources"].as_array().unwrap().iter();
        let cause = resources.find(|it| it["name"] == **name).map(|it| &it["diagnosis"]["cause"]);
        (cause != Some(&failure["cause"]))
            .then(|| format!("{cause:?}: {}", text(&failure["message"])))
    });
    let (wrong, total) = (wrong.collect::<Vec<_>>(), failures.len());
    println!("{} of {total} are right\n{}", total - wrong.len(), wrong.join("\n"));
    assert!(total > 0 && wrong.len() * 10 <= total);
}
