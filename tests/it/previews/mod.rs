//! Previews, with a function that Crossplane's Python SDK serves.

mod cluster;
mod commands;
mod function;
mod guards;
mod public;
pub mod reference;
mod troubles;
mod without_functions;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::app::{App, text, with};
use crate::support::project;

const FUNCTION: &str = "function-recorded";

/// The fixture's catalog, with some words replaced.
fn catalog(replacements: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    write_catalog(folder.path(), replacements);
    folder
}

fn write_catalog(folder: &Path, replacements: &[(&str, &str)]) {
    let original = fs::read_to_string(project("tests/fixtures/previews/catalog.yaml")).unwrap();
    let changed = replacements.iter().fold(original, |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    // A service that follows the folder must not see half of it.
    fs::write(folder.join("next"), changed).unwrap();
    fs::rename(folder.join("next"), folder.join("catalog.yaml")).unwrap();
}

fn ledger(spec: Value) -> Value {
    json!({"product": "ledger", "namespace": "shop", "name": "books", "spec": spec})
}

fn update(spec: Value) -> Value {
    with(ledger(spec), json!({"action": "update"}))
}

async fn plan(app: &App, body: &Value) -> Value {
    app.post("developer", "/v1/plans?preview=true", body).await.expect(200)
}

/// The preview of the first change of a plan or a request.
fn preview_of(body: &Value) -> &Value {
    &body["changes"][0]["preview"]
}

/// Each part as `action name`, and each field of an update as `field before after`.
#[track_caller]
pub fn lines(preview: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for part in preview["parts"].as_array().unwrap_or_else(|| panic!("{preview}")) {
        lines.push(format!("{} {}", text(&part["action"]), text(&part["name"])));
        let fields =
            part["fields"].as_array().unwrap().iter().filter(|_| part["action"] == "update");
        lines.extend(
            fields.map(|it| format!("{} {} {}", text(&it["field"]), it["before"], it["after"])),
        );
    }
    lines
}

const RESIZED: &str = r#"spec.forProvider.class "t.small" "r.large""#;
