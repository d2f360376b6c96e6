//! Reads an object's health from Crossplane's conditions, and tells whether a spec has arrived.

mod conditions;
mod rollout;

pub use conditions::assess;
pub use rollout::{first_difference, first_leftover, pending_choice};
