//! The manifests on a branch, by identity, wherever they lie. It moves from commit to commit by
//! reading only the files that differ.

use std::collections::BTreeMap;
use std::sync::Arc;

use git2::{DiffFile, FileMode, Oid, Repository};
use serde_json::Value;

use super::Result;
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
    files: BTreeMap<String, File>,
    by_name: BTreeMap<(String, String), Vec<Arc<Entry>>>,
}

#[derive(Default)]
struct File {
    text: Option<String>,
    entries: Vec<Arc<Entry>>,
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

    pub fn has_file(&self, path: &str) -> bool {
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

    /// Gives the entries that went and those that came.
    pub(super) fn apply(&mut self, update: Update) -> Vec<Arc<Entry>> {
        let mut touched = Vec::new();
        if update.whole {
            touched.extend(std::mem::take(self).by_name.into_values().flatten());
        }
        for (path, file) in update.files {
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
        touched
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
    let text = str::from_utf8(blob.content()).ok().map(str::to_owned);
    Ok(File { text, entries: entries_in(path, blob.content()) })
}

pub(super) fn entries_in(path: &str, bytes: &[u8]) -> Vec<Arc<Entry>> {
    let documents = manifest::read(bytes).unwrap_or_else(|error| {
        tracing::warn!(path, "left out of the index: {error}");
        Vec::new()
    });
    let entry = |object: Value| {
        let name = object["metadata"]["name"].as_str()?.to_owned();
        Some(Arc::new(Entry { path: path.to_owned(), product: product_id(&object)?, name, object }))
    };
    documents.into_iter().filter_map(|document| entry(document.object)).collect()
}
