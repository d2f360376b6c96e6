//! Telling a Helm template's actions from plain text.

use super::conflict::conflict;
use super::editor::Files;
use crate::inventory::{Object, Snapshot};
use crate::model::{Code, Problem};

const ACTION: &str = "{{";

/// Whether its template has no action, and so is a manifest like any other.
pub fn is_literal(snapshot: &Snapshot, object: &Object) -> bool {
    snapshot.tree.text(&object.path).is_some_and(|it| !it.contains(ACTION))
}

/// Helm would run a caller's text that got into a template.
pub fn refuse_actions(snapshot: &Snapshot, files: &Files) -> Result<(), Problem> {
    let runs = |(path, text): &(&String, &Option<String>)| {
        snapshot.tree.is_template(path) && text.as_ref().is_some_and(|it| it.contains(ACTION))
    };
    files.iter().find(runs).map_or(Ok(()), |(path, _)| {
        Err(conflict(
            Code::UneditableFile,
            format!("{path} is a Helm template, so it cannot take text with {ACTION}"),
        ))
    })
}
