//! Reads an object's health from Crossplane's conditions, and tells whether a spec has arrived.

mod conditions;
mod diagnosis;
mod gitops;
mod rollout;

pub use conditions::assess;
pub use diagnosis::*;
pub use gitops::*;
pub use rollout::{first_difference, first_leftover, pending_choice};

/// What health is judged by, as the operator has set it.
pub struct Standards {
    pub rules: Rules,
}
