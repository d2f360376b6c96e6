//! From an error message to its cause, by rules that are data.

mod diagnose;
mod rule;
mod rule_set;
mod symptom;
mod text;
mod trace;

pub use diagnose::Rules;
pub use symptom::Symptom;

#[cfg(test)]
mod tests;
