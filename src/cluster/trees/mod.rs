//! Keeps the tree of each resource judged, so that a read costs one look-up.
//!
//! A change marks the trees that it concerns. Whoever comes first judges them again: a reader, or
//! the task that tells the rest of the service.

mod access;
mod judging;
mod parts;
mod report;
mod sharing;
mod state;

pub use report::Report;
pub use state::{Trees, Update};
