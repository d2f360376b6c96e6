//! Changing the fields of one document.

use serde_json::Value;

use super::editor::Editor;
use super::error::EditError;
use super::matching::{holds, position_of};
use crate::manifest::read;

/// Changes the document that equals `old` into `new`.
pub fn edit(text: &str, old: &Value, new: &Value) -> Result<String, EditError> {
    let documents = read(text.as_bytes())?;
    let target = position_of(old, &documents)?;
    let document = &documents[target];
    let byte_order_mark = &text[..text.len() - document.source.text.len()];

    let mut intended: Vec<_> = documents.iter().map(|it| &it.object).collect();
    intended[target] = new;
    // Text under `|` would swallow an indented comment below it. In quotes it cannot.
    [true, false]
        .into_iter()
        .filter_map(|text_blocks| Editor::new(document, text_blocks).run(new))
        .map(|edited| format!("{byte_order_mark}{edited}"))
        .find(|edited| holds(edited, &intended))
        .ok_or_else(|| EditError::side_effect_of(document))
}
