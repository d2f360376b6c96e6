//! The manifests on a branch, by identity, wherever they lie. It moves from commit to commit by
//! reading only the files that differ.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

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
    /// What it was before its last change, if this process saw that.
    pub previous: OnceLock<Value>,
}

impl Entry {
    /// The namespace as written; the GitOps tool may supply one that is left out.
    pub fn namespace(&self) -> Option<&str> {
        self.object["metadata"]["namespace"].as_str().filter(|it| !it.is_empty())
    }

    /// Remembers `old`, if that is an earlier form of it.
    fn succeed(&self, old: &Self) {
        if (&self.name, &self.product, self.namespace())
            == (&old.name, &old.product, old.namespace())
        {
            let previous =
                if self.object == old.object { old.previous.get() } else { Some(&old.object) };
            previous.inspect(|it| _ = self.previous.set((*it).clone()));
        }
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
    /// Why each file that does not parse does not.
    faults: BTreeMap<String, String>,
}

#[derive(Default)]
struct File {
    text: Option<String>,
    entries: Vec<Arc<Entry>>,
    blob: Option<Oid>,
    /// These two are here only on their way into the index.
    fault: Option<String>,
    kustomization: Option<Box<Kustomization>>,
}

pub(super) struct Update {
    commit: Oid,
    /// The files are all that there are, not a difference.
    whole: bool,
    files: Vec<(String, Option<File>)>,
}

impl Index {
    pub fn named<'a>(
        &'a self,
        product: &str,
        name: &str,
    ) -> impl Iterator<Item = &'a Arc<Entry>> + use<'a> {
        let entries = self.by_name.get(&(product.to_owned(), name.to_owned()));
        entries.into_iter().flatten().filter(|it| !self.kustomizations.is_patch(&it.path))
    }

    pub fn of_product<'a>(&'a self, product: &'a str) -> impl Iterator<Item = &'a Arc<Entry>> {
        let from = self.by_name.range((product.to_owned(), String::new())..);
        let entries = from.take_while(move |((own, _), _)| own == product).flat_map(|(_, it)| it);
        entries.filter(|it| !self.kustomizations.is_patch(&it.path))
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.by_name.values().flatten().filter(|it| !self.kustomizations.is_patch(&it.path))
    }

    /// The manifests whose kind and name another has too.
    pub fn namesakes(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.by_name.values().filter(|entries| entries.len() > 1).flatten()
    }

    /// A kustomization that includes the manifest, and has a patch for it by name.
    pub fn patcher_of(&self, entry: &Entry) -> Option<&Kustomization> {
        let namesakes = || self.by_name.get(&entry.key()).into_iter().flatten();
        self.kustomizations.acting_on(&entry.path).into_iter().find(|it| {
            it.patches(&entry.object) || namesakes().any(|patch| it.patches_with(&patch.path))
        })
    }

    /// Whether a Flux Kustomization or an Argo CD Application in this branch syncs the folder.
    pub fn is_synced_itself(&self, folder: &str) -> bool {
        let tools = ["kustomization.kustomize.toolkit.fluxcd.io", "application.argoproj.io"];
        let specs =
            tools.into_iter().flat_map(|it| self.of_product(it)).map(|it| &it.object["spec"]);
        let sources = specs.flat_map(|spec| {
            [spec, &spec["source"]]
                .into_iter()
                .chain(spec["sources"].as_array().into_iter().flatten())
        });
        let plain = |path: &str| path.trim_start_matches("./").trim_matches('/').to_owned();
        sources.filter_map(|it| it["path"].as_str()).any(|path| plain(path) == plain(folder))
    }

    /// The files in a folder and below it.
    pub fn files_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let paths = self.files.range(folder.to_owned()..).map(|(path, _)| path.as_str());
        paths.take_while(move |path| path.starts_with(folder))
    }

    /// Changes whenever the file does.
    pub fn version_of(&self, path: &str) -> Option<String> {
        self.files.get(path)?.blob.map(|blob| blob.to_string())
    }

    /// Each file that does not parse, and why.
    pub fn unreadable(&self) -> impl Iterator<Item = (&str, &str)> {
        self.faults.iter().map(|(path, why)| (path.as_str(), why.as_str()))
    }

    /// The text of a YAML or JSON file that is in UTF-8.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.files.get(path)?.text.as_deref()
    }

    /// Whether the file is there, but does not parse.
    pub fn is_unreadable(&self, path: &str) -> bool {
        self.faults.contains_key(path)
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
        let mut rendered_anew = BTreeSet::new();
        let read: Vec<_> = update.files.iter().map(|(path, _)| path.clone()).collect();
        if update.whole {
            touched.extend(std::mem::take(self).by_name.into_values().flatten());
        }
        for (path, mut file) in update.files {
            if Kustomization::is_named(&path) {
                let new = file.as_mut().and_then(|it| it.kustomization.take()).map(|it| *it);
                rendered_anew.extend(self.kustomizations.replace(&path, new));
            }
            for gone in self.files.remove(&path).unwrap_or_default().entries {
                file.iter().flat_map(|it| &it.entries).for_each(|new| new.succeed(&gone));
                let mut others = self.by_name.remove(&gone.key()).unwrap_or_default();
                others.retain(|other| other.path != path);
                if !others.is_empty() {
                    self.by_name.insert(gone.key(), others);
                }
                touched.push(gone);
            }
            self.faults.remove(&path);
            let Some(mut file) = file else { continue };
            self.faults.extend(file.fault.take().map(|why| (path.clone(), why)));
            for entry in &file.entries {
                self.by_name.entry(entry.key()).or_default().push(entry.clone());
                touched.push(entry.clone());
            }
            self.files.insert(path, file);
        }
        self.commit = Some(update.commit);
        if rendered_anew.is_subset(&BTreeSet::from_iter(read)) { touched } else { Vec::new() }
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
    let read = match is_data(path) && !matches!(file.mode(), FileMode::Link | FileMode::Commit) {
        true => File::parse(path, repository.find_blob(file.id())?.content()),
        false => File::default(),
    };
    Ok(File { blob: Some(file.id()), ..read })
}

pub(super) fn is_data(path: &str) -> bool {
    [".yaml", ".yml", ".json", "Kustomization"].iter().any(|it| path.ends_with(it))
}

impl File {
    fn parse(path: &str, bytes: &[u8]) -> Self {
        let objects = objects_in(bytes)
            .inspect_err(|error| tracing::warn!(path, "left out of the index: {error}"));
        let fault = objects.as_ref().err().map(ToString::to_string);
        let objects = objects.unwrap_or_default();
        Self {
            text: str::from_utf8(bytes).ok().map(str::to_owned),
            kustomization: Kustomization::is_named(path).then(|| {
                Box::new(Kustomization::new(path, objects.first().unwrap_or(&Value::Null)))
            }),
            entries: entries_of(path, objects),
            blob: None,
            fault,
        }
    }
}

impl Update {
    /// Files that differ from a commit, with no content for one that is gone.
    pub(super) fn on_top_of(commit: Oid, files: &[(String, Option<Vec<u8>>)]) -> Self {
        let parse = |(path, bytes): &(String, Option<Vec<u8>>)| {
            (path.clone(), bytes.as_ref().map(|it| File::parse(path, it)))
        };
        Self { commit, whole: false, files: files.iter().map(parse).collect() }
    }
}

pub(super) fn objects_in(bytes: &[u8]) -> Result<Vec<Value>, manifest::ReadError> {
    Ok(manifest::read(bytes)?.into_iter().map(|document| document.object).collect())
}

pub(super) fn entries_of(path: &str, objects: Vec<Value>) -> Vec<Arc<Entry>> {
    let entry = |object: Value| {
        let name = object["metadata"]["name"].as_str()?.to_owned();
        Some(Arc::new(Entry {
            path: path.to_owned(),
            product: product_id(&object)?,
            name,
            object,
            previous: OnceLock::new(),
        }))
    };
    objects.into_iter().filter_map(entry).collect()
}
