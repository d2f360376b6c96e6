//! The paths that a build depends on, whether they exist or not.

use std::collections::BTreeSet;

use crate::delivery::path;

#[derive(Debug, Clone, Default)]
pub struct Inputs {
    pub files: BTreeSet<String>,
    /// Whatever lies in these counts too.
    pub folders: BTreeSet<String>,
}

impl Inputs {
    pub fn extend(&mut self, other: &Self) {
        self.files.extend(other.files.iter().cloned());
        self.folders.extend(other.folders.iter().cloned());
    }

    pub fn has(&self, file: &str) -> bool {
        self.files.contains(file) || self.folders.iter().any(|it| path::is_within(it, file))
    }
}
