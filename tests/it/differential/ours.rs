//! Asks `claimdesk validate`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tokio::process::Command;

use super::subject::Subject;
use super::{items, xrd_with};
use crate::support::BINARY;

/// The entry of the JSON report for each of `objects`, in order.
pub async fn validate(definitions: &[&Value], objects: &[&Value], old: &[&Value]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, items: &[&Value]| {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        fs::write(folder.path().join(name), list.to_string()).unwrap();
    };
    fs::create_dir(folder.path().join("catalog")).unwrap();
    write("catalog/definitions.json", definitions);
    // The command does not run on a catalog in which everything is broken.
    let spare = Subject::new(Path::new("spare"), xrd_with(json!({})), Vec::new());
    write("catalog/spare.json", &[&spare.definition]);
    write("new.json", objects);
    let mut command = Command::new(BINARY);
    command.current_dir(&folder).args(["validate", "--catalog", "catalog", "--output", "json"]);
    if !old.is_empty() {
        write("old.json", old);
        command.args(["--old", "old.json"]);
    }

    let output = command.arg("new.json").output().await.unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}: {complaint}", output.status);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let entries = items(&report["manifests"]);
    assert_eq!(entries.len(), objects.len(), "{report}");
    assert!(entries.iter().all(|entry| entry["skipped"] != true), "{report}");
    entries.to_vec()
}
