//! The one filter between what we know and what a caller is told.
//!
//! A request's timeline, events and audit entries have many readers, so they never name anything
//! of another team's. All that may is in the fields that are filtered here: files, their paths, a
//! GitOps tool's own words, and the parts of a resource.

mod diagnoses;
mod files;
mod parts;
mod views;

pub use diagnoses::add_tools_words;
pub use files::holds_only;
pub use parts::{Part, connection, sources, tree};
pub use views::{Choices, PlanView, RequestView};
