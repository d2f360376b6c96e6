//! Edit, then prove: the files that make a branch render as a request wants it to.
//!
//! Choosing where to write is a guess, and may be a poor one. What is safe is the proof: the
//! edited branch is rendered, and must differ by just what was asked for.

mod creation;
mod editor;
mod fields;
mod helm;
mod layers;
mod patches;
mod proof;
mod rewrite;
mod values;

use std::collections::BTreeSet;

pub use creation::Placed;
pub use proof::Reader;

use crate::delivery::path;
use crate::git::Draft;
use crate::inventory::{Inventory, Manifest, Snapshot};
use crate::manifest::{self, is_same_object};
use crate::model::{
    Action, Change, Code, Fault, FileChange, Problem, ProblemKind, ResourceId, Target, text,
};
use editor::Files;

/// A branch with the edits that have been proved so far.
#[derive(Clone)]
pub struct BranchEdit<'a> {
    inventory: &'a Inventory,
    target: &'a Target,
    reader: &'a Reader<'a>,
    base: Snapshot,
    snapshot: Snapshot,
    written: Files,
    /// Each calls for a review.
    pub warnings: Vec<Fault>,
}

impl<'a> BranchEdit<'a> {
    /// Its methods block while kustomize or Helm runs.
    pub fn new(
        inventory: &'a Inventory,
        target: &'a Target,
        reader: &'a Reader<'a>,
    ) -> Result<Self, Problem> {
        let base = Snapshot::clone(&inventory.branch(target)?.snapshot());
        let (written, warnings) = Default::default();
        Ok(Self { inventory, target, reader, snapshot: base.clone(), base, written, warnings })
    }

    pub fn apply(&mut self, change: &Change) -> Result<(), Problem> {
        let id = &change.resource;
        let moved_on = |what| {
            conflict(
                Code::ChangedInGit,
                format!("{what} has changed in Git since the request was made"),
            )
        };
        let Some(old) = &change.old else {
            let made = self.create(id, change.asked(), &change.path)?;
            return match is_same_object(made.value(), &change.new) {
                true => Ok(()),
                false => Err(moved_on(format!("what its environment adds to {id}"))),
            };
        };
        let now = self
            .manifest(id)
            .filter(|it| is_same_object(it.value(), old))
            .ok_or_else(|| moved_on(id.to_string()))?;
        self.require_rendered(&now.object)?;
        match change.action() {
            Action::Delete => self.delete(id, &now.object),
            _ => self.update(id, now.object, &change.new),
        }
    }

    /// Whether the branch, with these edits, has a delivery make the namespace.
    pub fn makes_namespace(&self, name: &str) -> bool {
        self.snapshot.makes_namespace(name)
    }

    fn manifest(&self, id: &ResourceId) -> Option<Manifest> {
        self.inventory.manifests_in(self.target, &self.snapshot, id).into_iter().next()
    }

    /// The files of `changes` come first, then those that go with them.
    pub fn finish(mut self, changes: &[Change]) -> Result<(Draft, Vec<Fault>), Problem> {
        let base =
            self.base.commit.ok_or_else(|| Problem::unavailable("Git has not been fetched yet"))?;
        let witnesses = self.witnesses();
        let tree = &self.base.tree;
        let changed =
            self.written.into_iter().filter(|(path, new)| tree.text(path) != new.as_deref());
        let mut files: Vec<_> =
            changed.map(|(path, new)| file_change(tree.text(&path), path.clone(), new)).collect();
        files.sort_by_key(|file| {
            changes.iter().position(|it| it.path == file.path).unwrap_or(usize::MAX)
        });
        let paths = files.iter().map(|it| &it.path).chain(&witnesses);
        let file_versions = paths.map(|path| (path.clone(), self.base.version_of(path))).collect();
        Ok((Draft { base, files, file_versions }, self.warnings))
    }

    /// For each folder that loses a file and needs no `.gitkeep`, a file that it stays by.
    fn witnesses(&mut self) -> Vec<String> {
        let (before, after) = (&self.base.tree, &self.snapshot.tree);
        let deleted = self
            .written
            .iter()
            .filter(|(path, text)| text.is_none() && before.referrers(path).next().is_none());
        let folders = BTreeSet::from_iter(deleted.map(|(file, _)| path::parent(file)));
        let staying =
            folders.into_iter().filter(|it| !it.is_empty()).filter_map(|it| after.below(it).next());
        let witnesses = staying.map(str::to_owned).collect();
        // A later change may have filled a folder that an earlier one emptied.
        self.written.retain(|file, _| {
            let is_alone = || after.below(path::parent(file)).all(|it| it == file);
            path::file_name(file) != editor::PLACEHOLDER || is_alone()
        });
        witnesses
    }
}

fn file_change(old: Option<&str>, path: String, new: Option<String>) -> FileChange {
    let action = match (old, &new) {
        (None, _) => Action::Create,
        (_, None) => Action::Delete,
        _ => Action::Update,
    };
    let content = new.unwrap_or_default();
    FileChange {
        diff: manifest::diff(&path, old, &content),
        path,
        action,
        content,
        withheld: false,
    }
}

fn conflict(code: Code, message: String) -> Problem {
    Problem::about(ProblemKind::Conflict, Fault::new("", code, message))
}
