//! The ways in which an evaluation ends without a value.

/// Why an expression has no value.
#[derive(Debug, Clone, PartialEq)]
pub enum EvalError {
    /// It fails on the API server too. The text never holds a value from the object.
    Failed(String),
    /// The API server may well have an answer, but we lack what is named here.
    Unsupported(String),
    OutOfSteps,
}

pub fn error(message: impl Into<String>) -> EvalError {
    EvalError::Failed(message.into())
}

pub fn overflow() -> EvalError {
    error("a result is out of range")
}
