//! Who may do what.

mod access;
mod owner;
mod patterns;

pub use access::{Access, Grant, Right};
pub use owner::OwnerKey;
pub use patterns::Patterns;
