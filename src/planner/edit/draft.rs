//! From the proved edits to the files of a commit.

use std::collections::BTreeSet;

use super::branch::BranchEdit;
use super::editor;
use crate::delivery::path;
use crate::git::Draft;
use crate::manifest;
use crate::model::{Action, Change, Fault, FileChange, Problem};

impl BranchEdit<'_> {
    /// The files of `changes` come first, then those that go with them.
    pub fn finish(mut self, changes: &[Change]) -> Result<(Draft, Vec<Fault>), Problem> {
        let base =
            self.base.commit.ok_or_else(|| Problem::unavailable("Git has not been fetched yet"))?;
        let remaining_files = self.remaining_files();
        let tree = &self.base.tree;
        let changed =
            self.written.into_iter().filter(|(path, new)| tree.text(path) != new.as_deref());
        let mut files: Vec<_> =
            changed.map(|(path, new)| file_change(tree.text(&path), path.clone(), new)).collect();
        files.sort_by_key(|file| {
            changes.iter().position(|it| it.path == file.path).unwrap_or(usize::MAX)
        });
        let paths = files.iter().map(|it| &it.path).chain(&remaining_files);
        let file_versions = paths.map(|path| (path.clone(), self.base.version_of(path))).collect();
        Ok((Draft { base, files, file_versions }, self.warnings))
    }

    /// For each folder that loses a file and needs no `.gitkeep`, a file that remains in it.
    fn remaining_files(&mut self) -> Vec<String> {
        let (before, after) = (&self.base.tree, &self.snapshot.tree);
        let deleted = self
            .written
            .iter()
            .filter(|(path, text)| text.is_none() && before.referrers(path).next().is_none());
        let folders = BTreeSet::from_iter(deleted.map(|(file, _)| path::parent(file)));
        let staying =
            folders.into_iter().filter(|it| !it.is_empty()).filter_map(|it| after.below(it).next());
        let remaining_files = staying.map(str::to_owned).collect();
        // A later change may have filled a folder that an earlier one emptied.
        self.written.retain(|file, _| {
            let is_alone = || after.below(path::parent(file)).all(|it| it == file);
            path::file_name(file) != editor::PLACEHOLDER || is_alone()
        });
        remaining_files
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
