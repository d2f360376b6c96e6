//! Changing one document of a file, and no other byte.
//!
//! New text is spliced in at the places that the parser reported, so the file is understood
//! exactly as [`read`] understands it. The result is then read again, and given out only if it
//! holds the data that was asked for.

mod editor;
mod lines;
mod members;
mod removal;

use serde_json::Value;

pub use self::removal::remove;

use self::editor::Editor;
use super::{Document, ReadError, read, scalar};

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    /// The reason may quote any document in it.
    #[error("the file does not parse")]
    Unreadable(#[from] ReadError),
    #[error("the file no longer holds this manifest")]
    Missing,
    #[error("the file holds this manifest more than once")]
    Repeated,
    #[error(
        "the change cannot be made without changing something else in the file, \
         such as a value shared through a YAML anchor; edit the file by hand"
    )]
    SharedValue,
    #[error(
        "the change cannot be made without changing something else in the file; \
         edit the file by hand"
    )]
    SideEffect,
}

impl EditError {
    /// Why no edit of the document held what was asked for.
    fn side_effect_of(document: &Document) -> Self {
        if document.root.has_anchor() { Self::SharedValue } else { Self::SideEffect }
    }
}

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

fn position_of(object: &Value, documents: &[Document]) -> Result<usize, EditError> {
    let mut matching = (0..documents.len()).filter(|at| same(&documents[*at].object, object));
    match (matching.next(), matching.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(EditError::Missing),
        _ => Err(EditError::Repeated),
    }
}

/// Whether the text reads as exactly these objects.
fn holds(text: &str, objects: &[&Value]) -> bool {
    read(text.as_bytes()).is_ok_and(|found| {
        found.len() == objects.len() && found.iter().zip(objects).all(|(a, b)| same(&a.object, b))
    })
}

/// Equality as the cluster sees it, where `1.0` is `1`.
pub(super) fn same(a: &Value, b: &Value) -> bool {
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
