//! The problem that refuses an edit.

use crate::model::{Code, Fault, Problem, ProblemKind};

pub(super) fn conflict(code: Code, message: String) -> Problem {
    Problem::about(ProblemKind::Conflict, Fault::new("", code, message))
}
