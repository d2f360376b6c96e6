//! Bounds the work that the rules may do on one object.
//!
//! The limits are the API server's, and a step is priced much as its cost unit is: one for a
//! variable, a field or a call, and one for ten characters.

use std::collections::HashMap;
use std::sync::Arc;

use super::error::{EvalError, error};
use crate::schema::go::Pattern;

const BYTES_PER_STEP: usize = 10;
/// Patterns that the object itself supplies are compiled here, which no number of steps reflects.
const MOST_SUPPLIED_PATTERNS: usize = 256;

#[derive(Debug, Default)]
pub struct Meter {
    in_all: usize,
    in_expression: usize,
    patterns: HashMap<String, Arc<Pattern>>,
}

impl Meter {
    pub const STEPS_PER_RULE: usize = 1_000_000;
    pub const STEPS_PER_OBJECT: usize = 10_000_000;

    pub(super) fn start_expression(&mut self) {
        self.in_expression = 0;
    }

    pub(super) fn steps(&mut self, steps: usize) -> Result<(), EvalError> {
        self.bytes(steps.saturating_mul(BYTES_PER_STEP))
    }

    /// Call this before reading or making that many bytes.
    pub(super) fn bytes(&mut self, bytes: usize) -> Result<(), EvalError> {
        self.in_all = self.in_all.saturating_add(bytes);
        self.in_expression = self.in_expression.saturating_add(bytes);
        let is_spent = self.in_expression / BYTES_PER_STEP > Self::STEPS_PER_RULE
            || self.in_all / BYTES_PER_STEP > Self::STEPS_PER_OBJECT;
        if is_spent { Err(EvalError::OutOfSteps) } else { Ok(()) }
    }

    /// A pattern that is not a literal of the rule.
    pub(super) fn pattern(&mut self, source: &str) -> Result<Arc<Pattern>, EvalError> {
        self.bytes(source.len())?;
        if let Some(pattern) = self.patterns.get(source) {
            return Ok(pattern.clone());
        }
        if self.patterns.len() == MOST_SUPPLIED_PATTERNS {
            let what = format!("more than {MOST_SUPPLIED_PATTERNS} computed patterns");
            return Err(EvalError::Unsupported(what));
        }
        let pattern = Pattern::new(source).map_err(|why| error(format!("bad pattern: {why}")))?;
        let pattern = Arc::new(pattern.kept_small());
        self.patterns.insert(source.to_owned(), pattern.clone());
        Ok(pattern)
    }
}
