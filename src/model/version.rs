//! Guarding a write against a stale read.

use super::Digest;

/// The versions that a caller has read, as an `If-Match` header lists them.
#[derive(Debug, Clone)]
pub struct IfMatch(Vec<String>);

impl IfMatch {
    /// Quotes may be left out, and a tag counts also where a proxy has marked it as weak.
    pub fn parse(header: &str) -> Self {
        let bare = |tag: &str| tag.trim().trim_start_matches("W/").trim_matches('"').to_owned();
        Self(header.split(',').map(bare).collect())
    }

    pub fn allows(&self, version: &Digest) -> bool {
        self.0.iter().any(|tag| tag == "*" || *version == **tag)
    }
}
