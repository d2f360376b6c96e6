//! The files that a set of changes leaves, such that the repository stays deployable.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::git::{Draft, Index, Kustomization, folders_above};
use crate::manifest;
use crate::model::{Action, Change, Fault, FileChange, Problem, ProblemKind};

/// The manifests come first, then the files that go with them.
pub(super) fn draft(
    index: &Index,
    changes: &[Change],
    warnings: &mut Vec<Fault>,
) -> Result<Draft, Problem> {
    let base = index.commit.ok_or_else(|| Problem::unavailable("Git has not been fetched yet"))?;
    let mut tree = Tree { index, written: BTreeMap::new(), warnings };
    for change in changes {
        match &change.old {
            Some(old) => tree.alter(change, old)?,
            None => tree.create(change)?,
        }
    }
    let witnesses = tree.keep_folders();

    let changed = tree.written.into_iter().filter(|(path, new)| index.text(path) != new.as_deref());
    let mut files: Vec<_> = changed
        .map(|(path, new)| {
            let old = index.text(&path);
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
        })
        .collect();
    files.sort_by_key(|file| {
        changes.iter().position(|it| it.path == file.path).unwrap_or(usize::MAX)
    });
    let paths = files.iter().map(|it| &it.path).chain(&witnesses);
    let footing = paths.map(|path| (path.clone(), index.version_of(path))).collect();
    Ok(Draft { base, files, footing })
}

struct Tree<'a> {
    index: &'a Index,
    /// None for a file that is deleted.
    written: BTreeMap<String, Option<String>>,
    warnings: &'a mut Vec<Fault>,
}

impl<'a> Tree<'a> {
    fn create(&mut self, change: &Change) -> Result<(), Problem> {
        let Change { resource, path, new, .. } = change;
        if let Some(obstacle) = self.index.obstacle_to(path) {
            let message = format!("{resource} would go in {path}, but Git already has {obstacle}");
            return Err(conflict("path_taken", message));
        }
        self.written.insert(path.clone(), Some(manifest::write(new)));

        let all = &self.index.kustomizations;
        let missing = self.missing_entries(path);
        let listers = all.listing(path).chain(missing.iter().map(|(lister, _)| *lister));
        let is_moved =
            |to: Option<&str>| to.zip(resource.namespace.as_deref()).is_some_and(|(a, b)| a != b);
        if let Some(other) =
            all.renditions(listers).iter().find(|it| it.renames() || is_moved(it.namespace))
        {
            let overlay = other.by.unwrap_or_default();
            let message = format!("{overlay} would give {resource} another name or namespace");
            return Err(conflict("overlay_conflict", message));
        }
        missing.into_iter().try_for_each(|(lister, listed)| self.list(lister, listed))
    }

    /// What kustomizations on the way to a new file have to list, for the file to be applied.
    fn missing_entries<'p>(&self, path: &'p str) -> Vec<(&'a Kustomization, &'p str)> {
        let all = &self.index.kustomizations;
        let (mut missing, mut inner) = (Vec::new(), path);
        for folder in folders_above(path) {
            let is_listed = all.listing(inner).next().is_some();
            if let Some(kustomization) = all.in_folder(folder) {
                let is_listed_here = all.listing(inner).any(|it| it.path == kustomization.path);
                if is_listed && !is_listed_here {
                    // It is the base of an overlay elsewhere.
                    break;
                }
                missing.extend((!is_listed).then_some((kustomization, inner)));
                inner = folder;
            }
            if self.index.is_synced_itself(folder) {
                break;
            }
        }
        missing
    }

    fn list(&mut self, lister: &Kustomization, listed: &str) -> Result<(), Problem> {
        if self.index.kustomizations.in_folder(listed).is_some_and(|it| !it.is_empty()) {
            let message = format!(
                "{} did not list {listed}, so all else in that folder gets applied too",
                lister.path
            );
            self.warnings.push(Fault::new("", "applies_folder", message));
        }
        let entry = listed[lister.folder().len()..].trim_end_matches('/');
        self.edit_kustomization(&lister.path, |object| {
            let mut entries = object["resources"].as_array().cloned().unwrap_or_default();
            // A sorted list stays sorted, which also spares most pull requests a conflict.
            let position = match entries.is_sorted_by_key(Value::as_str) {
                true => entries.partition_point(|it| it.as_str() < Some(entry)),
                false => entries.len(),
            };
            if entries.iter().all(|it| it != entry) {
                entries.insert(position, entry.into());
            }
            json_patch::merge(object, &json!({"resources": entries}));
        })
    }

    fn alter(&mut self, change: &Change, old: &Value) -> Result<(), Problem> {
        let Change { resource, path, new, .. } = change;
        if self.index.named(&resource.product, &resource.name).all(|it| it.object != *old) {
            let message = format!("{resource} has changed in Git since the request was made");
            return Err(conflict("changed_in_git", message));
        }
        match change.action() {
            Action::Delete => self.remove(path, old),
            _ if old == new => Ok(()),
            _ => self.edit(path, old, new),
        }
    }

    fn remove(&mut self, path: &str, old: &Value) -> Result<(), Problem> {
        let rest =
            manifest::remove(self.text(path)?, old).map_err(|error| uneditable(path, error))?;
        let is_gone = rest.is_none();
        let mut above =
            folders_above(path).filter_map(|it| self.index.kustomizations.in_folder(it));
        if let Some(broken) = above.find(|it| is_gone && self.index.is_unreadable(&it.path)) {
            return Err(uneditable(&broken.path, "it does not parse, and may list the file"));
        }
        self.written.insert(path.to_owned(), rest);
        // A listed file that is missing fails the whole build.
        for lister in self.index.kustomizations.listing(path).filter(|_| is_gone) {
            let stays = |entry: &Value| {
                entry.as_str().and_then(|it| lister.resolve(it)).is_none_or(|it| it != path)
            };
            self.edit_kustomization(&lister.path, |object| {
                for key in Kustomization::LISTS {
                    object
                        .get_mut(key)
                        .and_then(Value::as_array_mut)
                        .into_iter()
                        .for_each(|it| it.retain(stays));
                }
            })?;
        }
        Ok(())
    }

    /// Git has no empty folders, and neither Argo CD nor Flux prunes a path that is missing.
    /// Gives, for each folder that stays by itself, a file that it stays by.
    fn keep_folders(&mut self) -> Vec<String> {
        let deleted = self.written.iter().filter(|(_, text)| text.is_none());
        // A folder whose file a kustomization listed is not what is synced: the kustomization's is.
        let unlisted =
            deleted.filter(|(path, _)| self.index.kustomizations.listing(path).next().is_none());
        let mut folders: Vec<_> = unlisted
            .filter_map(|(path, _)| folders_above(path).next())
            .map(str::to_owned)
            .collect();
        folders.sort();
        let mut witnesses = Vec::new();
        for folder in folders.into_iter().rev().filter(|it| !it.is_empty()) {
            let written =
                self.written.keys().map(String::as_str).filter(|it| it.starts_with(&folder));
            let stays = |path: &&str| self.written.get(*path).is_none_or(Option::is_some);
            let witness =
                self.index.files_in(&folder).chain(written).find(stays).map(str::to_owned);
            match witness {
                Some(path) => witnesses.push(path),
                None => _ = self.written.insert(format!("{folder}.gitkeep"), Some(String::new())),
            }
        }
        witnesses
    }

    fn edit_kustomization(
        &mut self,
        path: &str,
        change: impl FnOnce(&mut Value),
    ) -> Result<(), Problem> {
        let documents =
            manifest::read(self.text(path)?.as_bytes()).map_err(|error| uneditable(path, error))?;
        match &documents[..] {
            [only] if only.object.is_object() => {
                let mut new = only.object.clone();
                change(&mut new);
                self.edit(path, &only.object, &new)
            }
            _ => Err(uneditable(path, "it does not hold exactly one kustomization")),
        }
    }

    fn edit(&mut self, path: &str, old: &Value, new: &Value) -> Result<(), Problem> {
        let edited =
            manifest::edit(self.text(path)?, old, new).map_err(|error| uneditable(path, error))?;
        self.written.insert(path.to_owned(), Some(edited));
        Ok(())
    }

    fn text(&self, path: &str) -> Result<&str, Problem> {
        let text = self.written.get(path).map_or_else(|| self.index.text(path), Option::as_deref);
        text.ok_or_else(|| uneditable(path, "it is no plain file in UTF-8"))
    }
}

fn conflict(code: &str, message: String) -> Problem {
    Problem::about(ProblemKind::Conflict, Fault::new("", code, message))
}

fn uneditable(path: &str, why: impl std::fmt::Display) -> Problem {
    conflict("uneditable_file", format!("{path} cannot be edited safely: {why}"))
}
