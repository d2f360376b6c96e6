//! Who may do what, within which rules, and at what price.

mod access;
mod case;
mod expiry;
mod expression;
mod owner;
mod patterns;
mod policies;
mod prices;
mod quota;
mod read;
mod risks;
#[cfg(test)]
mod tests;
mod unknown;

pub use access::{Access, Grant, Right};
pub use case::{Case, Remains, Subject};
pub use expiry::{Ttl, expires_at};
pub use owner::OwnerKey;
pub use patterns::Patterns;
pub use policies::Policies;
pub use prices::Prices;
pub use quota::{Quota, Usage};
pub use risks::{RISKS, shrinkage};
