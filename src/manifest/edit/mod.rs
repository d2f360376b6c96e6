//! Changing one document of a file, and no other byte.
//!
//! New text is spliced in at the places that the parser reported, so the file is understood
//! exactly as [`read`] understands it. The result is then read again, and given out only if it
//! holds the data that was asked for.

mod editor;
mod lines;
mod members;

use serde_json::Value;

use self::editor::Editor;
use super::{Document, ReadError, read, scalar};

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("the file cannot be read: {0}")]
    Unreadable(#[from] ReadError),
    #[error("the file no longer holds this manifest")]
    Missing,
    #[error("the file holds this manifest more than once")]
    Repeated,
    #[error(
        "the change cannot be made without changing something else in the file, \
         such as a value shared through a YAML anchor; edit the file by hand"
    )]
    SideEffect,
}

/// Changes the document that equals `old` into `new`.
pub fn edit(text: &str, old: &Value, new: &Value) -> Result<String, EditError> {
    let documents = read(text.as_bytes())?;
    let mut matching = (0..documents.len()).filter(|at| same(&documents[*at].object, old));
    let target = matching.next().ok_or(EditError::Missing)?;
    if matching.next().is_some() {
        return Err(EditError::Repeated);
    }
    let document = &documents[target];
    let byte_order_mark = &text[..text.len() - document.source.text.len()];

    let is_intended = |edited: &String| {
        let intended = |at: usize| if at == target { new } else { &documents[at].object };
        let matches = |(at, found): (usize, &Document)| same(&found.object, intended(at));
        read(edited.as_bytes()).is_ok_and(|found| {
            found.len() == documents.len() && found.iter().enumerate().all(matches)
        })
    };
    // Text under `|` would swallow an indented comment below it. In quotes it cannot.
    [true, false]
        .into_iter()
        .filter_map(|text_blocks| Editor::new(document, text_blocks).run(new))
        .map(|edited| format!("{byte_order_mark}{edited}"))
        .find(is_intended)
        .ok_or(EditError::SideEffect)
}

/// Equality as the cluster sees it, where `1.0` is `1`.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => scalar::canonical(a) == scalar::canonical(b),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

#[cfg(test)]
mod tests;
