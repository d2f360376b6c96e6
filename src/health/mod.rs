//! Judges a resource by all the objects that it is made of, and tells whether a spec has arrived.
//!
//! An [`Object`] is what is kept of one of them, a [`Tree`] is grown from any [`Objects`], each
//! node gives a finding, and the weightiest finding is the tree's status.

mod builtin;
mod cloud;
mod condition;
mod connection;
mod deadlines;
mod diagnosis;
mod drift;
mod dump;
mod finding;
mod gitops;
mod object;
mod references;
mod rollout;
mod tree;
mod verdict;
mod warning;

use jiff::SignedDuration;

pub use cloud::Mismatch;
pub use condition::Condition;
pub use connection::Connection;
pub use diagnosis::{Rules, Symptom};
pub use drift::{Drift, FlippingField, Flips};
pub use dump::Dump;
pub use gitops::{
    Audience, Files, Merged, Survey, SyncDelay, Tools, assess_deliverer, audience_of,
};
pub use object::Object;
pub use rollout::{first_difference, first_leftover, pending_choice};
pub use tree::{Found, Link, Node, Objects, Tree};
pub use verdict::{Judge, unreadable};
pub use warning::Warning;

/// What health is judged by, as the operator has set it.
pub struct Standards {
    pub rules: Rules,
    pub patience: Patience,
}

/// How long things may take.
#[derive(Debug, Clone, Copy)]
pub struct Patience {
    /// For an error that should pass by itself, such as an unresolved reference.
    pub waiting: SignedDuration,
    /// For a creation, update or deletion that reports no error.
    pub operation: SignedDuration,
    /// How long a tree has to stay ready and unchanged before it is called so.
    pub settling: SignedDuration,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            waiting: SignedDuration::from_mins(30),
            operation: SignedDuration::from_hours(2),
            settling: SignedDuration::from_secs(3),
        }
    }
}

#[cfg(test)]
mod tests;
