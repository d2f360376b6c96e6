//! Regular expressions that are constants.

/// A regular expression of our own, compiled on first use.
macro_rules! regex {
    ($source:expr) => {{
        static REGEX: std::sync::LazyLock<::regex::Regex> = std::sync::LazyLock::new(|| {
            ::regex::Regex::new($source).expect("the expression is a tested constant")
        });
        &*REGEX
    }};
}
pub(in crate::schema) use regex;
