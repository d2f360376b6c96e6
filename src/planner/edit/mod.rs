//! Edit, then prove: the files that make a branch render as a request wants it to.
//!
//! Choosing where to write is a guess, and may be a poor one. What is safe is the proof: the
//! edited branch is rendered, and must differ by just what was asked for.

mod apply;
mod branch;
mod conflict;
mod creation;
mod draft;
mod editor;
mod fields;
mod helm;
mod layers;
mod patches;
mod proof;
mod rewrite;
mod template;
mod values;

pub use branch::{BranchEdit, Reader};
pub use creation::Placed;
