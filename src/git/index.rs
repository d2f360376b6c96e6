//! The manifests on a branch, by identity, wherever they lie. It moves from commit to commit by
//! reading only the files that differ.

use std::collections::BTreeMap;
use std::sync::Arc;

use git2::{DiffFile, FileMode, Oid, Repository};
use serde_json::Value;

use super::Result;
use super::kustomization::{Kustomization, Kustomizations};
use crate::manifest;
use crate::model::product_id;

/// One manifest in one file.
#[derive(Debug, PartialEq)]
pub struct Entry {
    pub path: String,
    pub product: String,
    pub name: String,
    pub object: Value,
}

impl Entry {
    /// The namespace as written; the GitOps tool may supply one that is left out.
    pub fn namespace(&self) -> Option<&str> {
        self.object["metadata"]["namespace"].as_str().filter(|it| !it.is_empty())
    }

    fn key(&self) -> (String, String) {
        (self.product.clone(), self.name.clone())
    }
}

#[derive(Default)]
pub struct Index {
    /// None until the first fetch.
    pub commit: Option<Oid>,
    pub kustomizations: Kustomizations,
    files: BTreeMap<String, File>,
    by_name: BTreeMap<(String, String), Vec<Arc<Entry>>>,
}

#[derive(Default)]
struct File {
    text: Option<String>,
    entries: Vec<Arc<Entry>>,
    is_unreadable: bool,
    /// Only on its way into the index.
    kustomization: Option<Kustomization>,
}

pub(super) struct Update {
    commit: Oid,
    /// The files are all that there are, not a difference.
    whole: bool,
    files: Vec<(String, Option<File>)>,
}

impl Index {
    pub fn named(&self, product: &str, name: &str) -> &[Arc<Entry>] {
        self.by_name.get(&(product.to_owned(), name.to_owned())).map_or(&[], Vec::as_slice)
    }

    pub fn of_product<'a>(&'a self, product: &'a str) -> impl Iterator<Item = &'a Arc<Entry>> {
        let from = self.by_name.range((product.to_owned(), String::new())..);
        from.take_while(move |((own, _), _)| own == product).flat_map(|(_, entries)| entries)
    }

    /// The text of a YAML or JSON file that is in UTF-8.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.files.get(path)?.text.as_deref()
    }

    /// Whether the file is there, but does not parse.
    pub fn is_unreadable(&self, path: &str) -> bool {
        self.files.get(path).is_some_and(|file| file.is_unreadable)
    }

    fn has_file(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// The file that keeps a new one from being written at `path`: at, above or below it.
    pub fn obstacle_to<'a>(&'a self, path: &'a str) -> Option<&'a str> {
        let mut above = path.match_indices('/').map(|(slash, _)| &path[..slash]).chain([path]);
        above.find(|it| self.has_file(it)).or_else(|| {
            let folder = format!("{path}/");
            let (next, _) = self.files.range(folder.clone()..).next()?;
            next.starts_with(&folder).then_some(next.as_str())
        })
    }

    /// Gives the entries that went and those that came, or none if others may be affected too.
    pub(super) fn apply(&mut self, update: Update) -> Vec<Arc<Entry>> {
        let mut touched = Vec::new();
        let mut moves_others = false;
        if update.whole {
            touched.extend(std::mem::take(self).by_name.into_values().flatten());
        }
        for (path, mut file) in update.files {
            if Kustomization::is_named(&path) {
                let new = file.as_mut().and_then(|it| it.kustomization.take());
                moves_others |= self.kustomizations.replace(&path, new);
            }
            for gone in self.files.remove(&path).unwrap_or_default().entries {
                let mut others = self.by_name.remove(&gone.key()).unwrap_or_default();
                others.retain(|other| other.path != path);
                if !others.is_empty() {
                    self.by_name.insert(gone.key(), others);
                }
                touched.push(gone);
            }
            let Some(file) = file else { continue };
            for entry in &file.entries {
                self.by_name.entry(entry.key()).or_default().push(entry.clone());
                touched.push(entry.clone());
            }
            self.files.insert(path, file);
        }
        self.commit = Some(update.commit);
        if moves_others { Vec::new() } else { touched }
    }
}

pub(super) fn read_update(repository: &Repository, from: Option<Oid>, to: Oid) -> Result<Update> {
    let tree_of = |commit| repository.find_commit(commit)?.tree();
    // After a forced push, a fresh clone lacks the commit that was indexed.
    let old = from.and_then(|commit| tree_of(commit).ok());
    let mut options = git2::DiffOptions::new();
    options.include_typechange(true);
    let difference =
        repository.diff_tree_to_tree(old.as_ref(), Some(&tree_of(to)?), Some(&mut options))?;
    let mut files = Vec::new();
    for delta in difference.deltas() {
        let new = delta.new_file();
        let path = String::from_utf8_lossy(new.path_bytes().unwrap_or_default()).into_owned();
        let file = new.exists().then(|| read_file(repository, &path, &new)).transpose()?;
        files.push((path, file));
    }
    Ok(Update { commit: to, whole: old.is_none(), files })
}

fn read_file(repository: &Repository, path: &str, file: &DiffFile) -> Result<File> {
    let is_data = [".yaml", ".yml", ".json", "Kustomization"].iter().any(|it| path.ends_with(it));
    if !is_data || matches!(file.mode(), FileMode::Link | FileMode::Commit) {
        return Ok(File::default());
    }
    let blob = repository.find_blob(file.id())?;
    let objects = objects_in(blob.content())
        .inspect_err(|error| tracing::warn!(path, "left out of the index: {error}"));
    let is_unreadable = objects.is_err();
    let objects = objects.unwrap_or_default();
    Ok(File {
        text: str::from_utf8(blob.content()).ok().map(str::to_owned),
        kustomization: Kustomization::is_named(path)
            .then(|| Kustomization::new(path, objects.first().unwrap_or(&Value::Null))),
        entries: entries_of(path, objects),
        is_unreadable,
    })
}

pub(super) fn objects_in(bytes: &[u8]) -> Result<Vec<Value>, manifest::ReadError> {
    Ok(manifest::read(bytes)?.into_iter().map(|document| document.object).collect())
}

pub(super) fn entries_of(path: &str, objects: Vec<Value>) -> Vec<Arc<Entry>> {
    let entry = |object: Value| {
        let name = object["metadata"]["name"].as_str()?.to_owned();
        Some(Arc::new(Entry { path: path.to_owned(), product: product_id(&object)?, name, object }))
    };
    objects.into_iter().filter_map(entry).collect()
}
