//! The files that a set of changes leaves, on top of one commit.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::git::Index;
use crate::manifest;
use crate::model::{Action, Change, Fault, FileChange, Problem, ProblemKind};

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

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
            // When the file holds this very resource, the clash of names says it better.
            let is_namesake =
                self.index.named(&resource.product, &resource.name).iter().any(|it| {
                    it.path == obstacle && it.namespace() == resource.namespace.as_deref()
                });
            if !is_namesake {
                return Err(conflict(
                    "path_taken",
                    format!("{resource} would go in {path}, but Git already has {obstacle}"),
                ));
            }
        }
        self.written.insert(path.clone(), manifest::write(new));
        self.list_in_kustomization(path)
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
    fn list_in_kustomization(&mut self, path: &str) -> Result<(), Problem> {
        let folders = path.rmatch_indices('/').map(|(slash, _)| slash + 1).chain([0]);
        let mut candidates = folders.flat_map(|end| {
            KUSTOMIZATIONS.map(|name| (format!("{}{name}", &path[..end]), &path[end..]))
        });
        let Some((kustomization, entry)) = candidates.find(|(file, _)| self.index.has_file(file))
        else {
            return Ok(());
        };
        let documents = manifest::read(self.text(&kustomization)?.as_bytes())
            .map_err(|error| uneditable(&kustomization, error))?;
        let old = match &documents[..] {
            [only] if only.object.is_object() => &only.object,
            _ => {
                return Err(uneditable(
                    &kustomization,
                    "it does not hold exactly one kustomization",
                ));
            }
        };
        let mut listed = old["resources"].as_array().cloned().unwrap_or_default();
        if listed.iter().filter_map(Value::as_str).any(|it| it.trim_start_matches("./") == entry) {
            return Ok(());
        }
        // A sorted list stays sorted, which also spares most pull requests a conflict.
        let position = match listed.is_sorted_by_key(Value::as_str) {
            true => listed.partition_point(|it| it.as_str() < Some(entry)),
            false => listed.len(),
        };
        listed.insert(position, entry.into());
        let mut new = old.clone();
        json_patch::merge(&mut new, &json!({"resources": listed}));
        self.edit(&kustomization, old, &new)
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
