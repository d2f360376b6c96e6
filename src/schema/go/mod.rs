//! Parsers that accept exactly what Go's do, where the Rust crates for the same job differ.

pub mod net;
mod pattern;
pub mod time;
pub mod url;

pub use pattern::Pattern;

/// A regular expression of our own, compiled on first use.
macro_rules! regex {
    ($source:expr) => {{
        static REGEX: std::sync::LazyLock<::regex::Regex> = std::sync::LazyLock::new(|| {
            ::regex::Regex::new($source).expect("the expression is a tested constant")
        });
        &*REGEX
    }};
}
pub(super) use regex;
