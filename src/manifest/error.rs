//! Why an input could not be read.

use std::fmt;

use super::MAX_DEPTH;
use super::source::{Position, Source};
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

    pub(super) fn too_deep(source: &Source, offset: usize) -> Self {
        let message = format!("maps and lists are nested deeper than the limit of {MAX_DEPTH}");
        source.error(Code::TooDeep, offset, message)
    }

    pub(super) fn too_many_values(source: &Source, offset: usize, most: usize) -> Self {
        let message = format!("there are more than the limit of {most} values");
        source.error(Code::TooComplex, offset, message)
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
