//! Parsers that accept exactly what Go's do, where the Rust crates for the same job differ.

mod lazy_regex;
pub mod net;
mod pattern;
pub mod time;
pub mod url;

pub(super) use lazy_regex::regex;
pub use pattern::Pattern;
