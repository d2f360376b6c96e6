//! Lists of names with wildcards, as grants and placements write them.

use serde::Deserialize;
use wildmatch::WildMatch;

/// Names in which `*` stands for any run of characters. The default matches everything.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Patterns(Vec<WildMatch>);

impl Patterns {
    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.pattern_chars() == ['*'] || pattern.matches(name))
    }

    /// A product may be written as its id or as its kind.
    pub fn matches_product(&self, id: &str) -> bool {
        self.matches(id) || id.split_once('.').is_some_and(|(kind, _)| self.matches(kind))
    }

    /// Those that have no wildcard.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(WildMatch::pattern).filter(|it| !it.contains(['*', '?']))
    }

    /// Whether `pattern` itself is in the list.
    pub fn lists(&self, pattern: &str) -> bool {
        self.0.iter().any(|listed| listed.pattern() == pattern)
    }
}

impl From<Vec<String>> for Patterns {
    fn from(patterns: Vec<String>) -> Self {
        Self(patterns.iter().map(|pattern| WildMatch::new(&pattern.to_lowercase())).collect())
    }
}

impl Default for Patterns {
    fn default() -> Self {
        vec!["*".to_owned()].into()
    }
}
