//! Failures from public issue threads, through `claimdesk diagnose`.

use std::fs;
use std::path::Path;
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
    let condition = |kind, reason, message: &Value| {
        let status = if ["Failed", "Stalled"].contains(&kind) { "True" } else { "False" };
        json!({"type": kind, "status": status, "reason": reason, "message": message})
    };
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

/// Every line of every `*.jsonl` in the folder, with a name for its object.
fn failures(folder: &Path) -> Vec<(String, Value)> {
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    files.retain(|it| it.extension().is_some_and(|it| it == "jsonl"));
    files.sort();
    let contents: Vec<_> = files.iter().map(|it| fs::read_to_string(it).unwrap()).collect();
    let lines = contents.iter().flat_map(|it| it.lines()).filter(|it| !it.trim().is_empty());
    (lines.enumerate())
        .map(|(index, line)| (format!("case-{index}"), serde_json::from_str(line).unwrap()))
        .collect()
}

/// Whether this is the labelled cause, or one that `also` lists as acceptable.
fn is_right(failure: &Value, cause: &str) -> bool {
    let others = failure["also"].as_array().into_iter().flatten();
    others.chain([&failure["cause"]]).any(|it| it == cause)
}

#[test]
fn nine_in_ten_reported_failures_get_their_cause_from_a_dump() {
    let Some(folder) = needs::shared("failures") else { return };
    let failures = failures(&folder);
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
    let resources = output["resources"].as_array().unwrap();
    let (mut right, mut unknown, mut wrong) = (0, 0, 0);
    for (name, failure) in &failures {
        let resource = resources.iter().find(|it| it["name"] == **name);
        let diagnosis = resource.map_or(&Value::Null, |it| &it["diagnosis"]);
        let cause = diagnosis["cause"].as_str().unwrap_or("unknown");
        if is_right(failure, cause) {
            right += 1;
            continue;
        }
        *(if cause == "unknown" { &mut unknown } else { &mut wrong }) += 1;
        let (label, message) = (text(&failure["cause"]), text(&failure["message"]));
        println!("{cause} by the rule {}, not {label}: {message}", diagnosis["rule"]);
    }
    let total = failures.len();
    println!("Of {total} messages, {right} are right, {unknown} unknown and {wrong} wrong");
    assert!(total > 0 && right * 10 >= total * 9);
}
