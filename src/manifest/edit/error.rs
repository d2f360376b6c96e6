//! Why a file could not be edited.

use crate::manifest::{Document, ReadError};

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
    pub(super) fn side_effect_of(document: &Document) -> Self {
        if document.root.has_anchor() { Self::SharedValue } else { Self::SideEffect }
    }
}
