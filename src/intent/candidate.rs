//! A value that some words may give to a field.

use serde_json::Value;

use super::text::Span;
use crate::model::FieldPath;

/// What some words would mean, if they are meant.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub field: FieldPath,
    pub value: Value,
    /// The value's words, and those that name its field.
    pub span: Span,
    pub form: Form,
    /// False when the words could as well mean something else.
    pub is_sure: bool,
}

/// How a value is said, which decides how the words around it bear on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// "large", which may as well describe another noun.
    Adjective,
    /// "with high availability", whose denial is a value too.
    Flag,
    /// "2 replicas", which may as well count something else.
    Amount,
    /// "backups", which says something only when it is denied. The value is that for "none".
    Topic,
    Plain,
}

impl Form {
    /// Whether its denial gives the field a value.
    pub fn is_switch(self) -> bool {
        matches!(self, Self::Flag | Self::Topic)
    }
}
