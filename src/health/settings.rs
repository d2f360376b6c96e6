//! What health is judged by: the rules, and the timeouts.

use jiff::SignedDuration;

use super::diagnosis::Rules;

/// What health is judged by, as the operator has set it.
pub struct HealthSettings {
    pub rules: Rules,
    pub timeouts: Timeouts,
}

/// How long things may take.
#[derive(Debug, Clone, Copy)]
pub struct Timeouts {
    /// For an error that should pass by itself, such as an unresolved reference.
    pub waiting: SignedDuration,
    /// For a creation, update or deletion that reports no error.
    pub operation: SignedDuration,
    /// How long a tree has to stay ready and unchanged before it is called so.
    pub settling: SignedDuration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            waiting: SignedDuration::from_mins(30),
            operation: SignedDuration::from_hours(2),
            settling: SignedDuration::from_secs(3),
        }
    }
}
