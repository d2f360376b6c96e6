//! Who may do what.

mod access;
mod owner;
mod patterns;
mod risks;

pub use access::{Access, Grant, Right};
pub use owner::OwnerKey;
pub use patterns::Patterns;
pub use risks::{RISKS, shrinkage};
