//! The words that every layer shares: names, requests, phases and problems.

mod fault;

pub use fault::{Fault, FieldPath, Step};
