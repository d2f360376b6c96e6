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
    /// For a fault that may be gone at the next try, such as a dependency that is not found.
    pub passing: SignedDuration,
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
            // A provider waits for up to a minute between two tries.
            passing: SignedDuration::from_secs(90),
            waiting: SignedDuration::from_mins(30),
            operation: SignedDuration::from_hours(2),
            settling: SignedDuration::from_secs(3),
        }
    }
}
