//! Why an input could not be read.

use std::fmt;

use super::position::Position;
use crate::model::Code;

/// An input that is not YAML or JSON, or is beyond a limit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct ReadError {
    pub message: String,
    pub position: Option<Position>,
    code: Code,
}

impl ReadError {
    pub(super) fn new(code: Code, message: impl Into<String>, position: Option<Position>) -> Self {
        Self { message: message.into(), position, code }
    }

    pub fn code(&self) -> Code {
        self.code
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Position { line, column }) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}
