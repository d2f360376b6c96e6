//! Compares a file's documents with objects: to find the one to edit, and to verify the result.

use serde_json::Value;

use super::error::EditError;
use crate::manifest::fields::same;
use crate::manifest::{Document, read};

pub fn position_of(object: &Value, documents: &[Document]) -> Result<usize, EditError> {
    let mut matching = (0..documents.len()).filter(|at| same(&documents[*at].object, object));
    match (matching.next(), matching.next()) {
        (Some(only), None) => Ok(only),
        (None, _) => Err(EditError::Missing),
        _ => Err(EditError::Repeated),
    }
}

/// Whether the text reads as exactly these objects.
pub fn holds(text: &str, objects: &[&Value]) -> bool {
    read(text.as_bytes()).is_ok_and(|found| {
        found.len() == objects.len() && found.iter().zip(objects).all(|(a, b)| same(&a.object, b))
    })
}
