//! Reading a branch's earlier commits, without holding up its fetches.

use std::path::Path;

use git2::{Oid, Repository};
use parking_lot::Mutex;

use super::Result;
use super::files::{self, Changes};
use super::log::{self, Log, LogEntry};
use crate::delivery::Tree;
use crate::render::Inputs;

/// Its methods block.
pub struct Past<'a> {
    repository: Repository,
    log: &'a Mutex<Log>,
}

impl<'a> Past<'a> {
    pub(super) fn open(folder: &Path, log: &'a Mutex<Log>, head: Oid) -> Result<Self> {
        let repository = Repository::open_bare(folder)?;
        log.lock().extend_to(&repository, head)?;
        Ok(Self { repository, log })
    }

    /// Whether the commit is on the branch's own line.
    pub fn has(&self, commit: Oid) -> bool {
        self.log.lock().has(commit)
    }

    /// The newest commit, up to `until`, that has touched one of the paths.
    pub fn latest(&self, paths: &Inputs, until: Oid) -> Result<Option<LogEntry>> {
        let commit = self.log.lock().latest(paths, until);
        commit.map(|it| log::entry(&self.repository, it)).transpose()
    }

    /// What brings these paths of a tree to how they were at a commit.
    pub fn changes_to(&self, commit: Oid, paths: &Inputs, tree: &Tree) -> Result<Changes> {
        files::changes_among(&self.repository, tree, commit, paths)
    }
}
