//! The files that a set of changes leaves, on top of one commit.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::git::Index;
use crate::manifest;
use crate::model::{Action, Change, Fault, FileChange, Problem, ProblemKind};

#[derive(Debug)]
pub struct Draft {
    pub base: git2::Oid,
    /// The manifests first, then the kustomizations that list them.
    pub files: Vec<FileChange>,
}

impl Draft {
    pub(super) fn new(index: &Index, changes: &[Change]) -> Result<Self, Problem> {
        let base =
            index.commit.ok_or_else(|| Problem::unavailable("Git has not been fetched yet"))?;
        let mut tree = Tree { index, written: BTreeMap::new() };
        for change in changes {
            match &change.old {
                Some(old) => tree.update(change, old)?,
                None => tree.create(change)?,
            }
        }
        let changed = tree.written.into_iter().filter(|(path, new)| index.text(path) != Some(new));
        let mut files: Vec<_> = changed
            .map(|(path, content)| {
                let old = index.text(&path);
                let action = if old.is_some() { Action::Update } else { Action::Create };
                FileChange { diff: manifest::diff(&path, old, &content), path, action, content }
            })
            .collect();
        files.sort_by_key(|file| {
            changes.iter().position(|it| it.path == file.path).unwrap_or(usize::MAX)
        });
        Ok(Self { base, files })
    }
}

struct Tree<'a> {
    index: &'a Index,
    written: BTreeMap<String, String>,
}

impl Tree<'_> {
    fn create(&mut self, change: &Change) -> Result<(), Problem> {
        let Change { resource, path, new, .. } = change;
        if let Some(obstacle) = self.index.obstacle_to(path) {
            let message = format!("{resource} would go in {path}, but Git already has {obstacle}");
            return Err(conflict("path_taken", message));
        }
        self.written.insert(path.clone(), manifest::write(new));
        self.list_in_kustomization(change)
    }

    fn update(&mut self, change: &Change, old: &Value) -> Result<(), Problem> {
        let Change { resource, path, new, .. } = change;
        if self.index.named(&resource.product, &resource.name).iter().all(|it| it.object != *old) {
            return Err(conflict(
                "changed_in_git",
                format!("{resource} has changed in Git since the request was made"),
            ));
        }
        if old == new { Ok(()) } else { self.edit(path, old, new) }
    }

    /// Where a kustomization governs the folder, a file that it does not list is never applied.
    fn list_in_kustomization(
        &mut self,
        Change { resource, path, .. }: &Change,
    ) -> Result<(), Problem> {
        let all = &self.index.kustomizations;
        let Some(nearest) = all.nearest(path) else { return Ok(()) };
        let outer = all.including(nearest.folder()).filter(|it| it.path != nearest.path);
        let governing: Vec<_> = std::iter::once(nearest).chain(outer).collect();
        let moving = governing.iter().rfind(|it| it.namespace.is_some());
        let moving =
            moving.filter(|it| resource.namespace.is_some() && it.namespace != resource.namespace);
        if let Some(overlay) = moving.or(governing.iter().find(|it| it.renames)) {
            let message =
                format!("{} would give {resource} another name or namespace", overlay.path);
            return Err(conflict("overlay_conflict", message));
        }
        if nearest.lists(path) {
            return Ok(());
        }

        let (kustomization, entry) = (nearest.path.as_str(), &path[nearest.folder().len()..]);
        let documents = manifest::read(self.text(kustomization)?.as_bytes())
            .map_err(|error| uneditable(kustomization, error))?;
        let old = match &documents[..] {
            [only] if only.object.is_object() => &only.object,
            _ => {
                return Err(uneditable(
                    kustomization,
                    "it does not hold exactly one kustomization",
                ));
            }
        };
        let mut listed = old["resources"].as_array().cloned().unwrap_or_default();
        // A sorted list stays sorted, which also spares most pull requests a conflict.
        let position = match listed.is_sorted_by_key(Value::as_str) {
            true => listed.partition_point(|it| it.as_str() < Some(entry)),
            false => listed.len(),
        };
        listed.insert(position, entry.into());
        let mut new = old.clone();
        json_patch::merge(&mut new, &json!({"resources": listed}));
        self.edit(kustomization, old, &new)
    }

    fn edit(&mut self, path: &str, old: &Value, new: &Value) -> Result<(), Problem> {
        let edited =
            manifest::edit(self.text(path)?, old, new).map_err(|error| uneditable(path, error))?;
        self.written.insert(path.to_owned(), edited);
        Ok(())
    }

    fn text(&self, path: &str) -> Result<&str, Problem> {
        let text = self.written.get(path).map(String::as_str).or_else(|| self.index.text(path));
        text.ok_or_else(|| uneditable(path, "it is no plain file in UTF-8"))
    }
}

fn conflict(code: &str, message: String) -> Problem {
    Problem::about(ProblemKind::Conflict, Fault::new("", code, message))
}

fn uneditable(path: &str, why: impl std::fmt::Display) -> Problem {
    conflict("uneditable_file", format!("{path} cannot be edited safely: {why}"))
}
