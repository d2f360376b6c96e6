//! Why an input could not be read.

use std::fmt;

use super::MAX_DEPTH;
use super::source::{Position, Source};

/// An input that is not YAML or JSON, or is beyond a limit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct ReadError {
    pub message: String,
    pub position: Option<Position>,
    cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    BadEncoding,
    MalformedYaml,
    MalformedJson,
    UnportableYaml,
    DuplicateKey,
    TooDeep,
    TooManyAliases,
    TooLarge,
    TooComplex,
}

impl ReadError {
    pub(super) fn new(
        cause: Cause,
        message: impl Into<String>,
        position: Option<Position>,
    ) -> Self {
        Self { message: message.into(), position, cause }
    }

    pub(super) fn too_deep(source: &Source, offset: usize) -> Self {
        let message = format!("maps and lists are nested deeper than the limit of {MAX_DEPTH}");
        source.error(Cause::TooDeep, offset, message)
    }

    pub(super) fn too_many_values(source: &Source, offset: usize, most: usize) -> Self {
        let message = format!("there are more than the limit of {most} values");
        source.error(Cause::TooComplex, offset, message)
    }

    /// A stable word for programs, such as `malformed_yaml`.
    pub fn code(&self) -> &'static str {
        self.cause.into()
    }

    pub(super) fn is(&self, cause: Cause) -> bool {
        self.cause == cause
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
