//! The files of one commit, in memory. A copy costs nothing, and an edit only what it changes.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use git2::{ObjectType, Oid};
use imbl::{OrdMap, OrdSet};
use serde_json::Value;

use super::kustomization::{Kustomization, Role};
use super::path;
use crate::manifest::{self, KUSTOMIZATION_FILES};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Gives the files that a tree does not hold, which are all but YAML and JSON.
pub trait Blobs: Send + Sync {
    fn read(&self, path: &str, version: Oid) -> io::Result<Vec<u8>>;
}

#[derive(Clone)]
pub struct Tree {
    files: OrdMap<String, Arc<File>>,
    /// Each path that a kustomization names, with that kustomization's path.
    references: OrdSet<(String, String, Role)>,
    unreadable: OrdSet<String>,
    links: usize,
    blobs: Arc<dyn Blobs>,
}

#[derive(Debug)]
pub struct File {
    /// The id of its blob.
    pub version: Oid,
    pub documents: Vec<Arc<Value>>,
    /// Why it does not parse.
    pub fault: Option<String>,
    pub link: Option<String>,
    bytes: Option<Box<[u8]>>,
    kustomization: Option<Arc<Kustomization>>,
}

impl File {
    /// Whether a file of this name is held in memory and parsed.
    pub fn is_data(path: &str) -> bool {
        [".yaml", ".yml", ".json", "Kustomization"].iter().any(|it| path.ends_with(it))
    }

    pub fn new(path: &str, bytes: Vec<u8>) -> Self {
        let version = Oid::hash_object(ObjectType::Blob, &bytes).unwrap_or(Oid::ZERO_SHA1);
        let read = if Self::is_data(path) { manifest::read(&bytes) } else { Ok(Vec::new()) };
        let fault = read.as_ref().err().map(ToString::to_string);
        let documents = Vec::from_iter(read.into_iter().flatten().map(|it| Arc::new(it.object)));
        let kustomization = Kustomization::is_named(path).then(|| {
            let object = documents.first().cloned().unwrap_or_default();
            Arc::new(Kustomization::new(path, object, fault.clone()))
        });
        Self { documents, fault, bytes: Some(bytes.into()), kustomization, ..Self::unread(version) }
    }

    /// A file whose content is left to [`Blobs`].
    pub fn unread(version: Oid) -> Self {
        let documents = Vec::new();
        Self { version, documents, fault: None, link: None, bytes: None, kustomization: None }
    }

    pub fn link(version: Oid, target: String) -> Self {
        Self { link: Some(target), ..Self::unread(version) }
    }

    /// Whether it is a kustomization that does no more than list.
    pub fn only_lists(&self) -> bool {
        self.kustomization.as_ref().is_some_and(|it| it.only_lists)
    }

    /// None unless it is held, and in UTF-8.
    pub fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes.as_deref()?).ok()
    }
}

impl Tree {
    pub fn new(blobs: Arc<dyn Blobs>) -> Self {
        let (files, references, unreadable) = Default::default();
        Self { files, references, unreadable, links: 0, blobs }
    }

    /// Adds, replaces or removes a file.
    pub fn set(&mut self, path: &str, mut file: Option<File>) {
        let old = self.files.remove(path);
        let before = old.as_ref().and_then(|it| it.kustomization.as_deref());
        // Otherwise its bases and patches would pass for manifests until it is mended.
        if let (Some(before), Some(File { fault: Some(why), kustomization, .. })) =
            (before, &mut file)
        {
            *kustomization = Some(Arc::new(before.broken(why)));
        }
        let after = file.as_ref().and_then(|it| it.kustomization.as_deref());
        for (target, role) in Kustomization::changed_references(before, after) {
            let reference = (target.clone(), path.to_owned(), *role);
            if self.references.remove(&reference).is_none() {
                self.references.insert(reference);
            }
        }
        self.unreadable.remove(path);
        self.links -= usize::from(old.is_some_and(|it| it.link.is_some()));
        let Some(file) = file else { return };
        self.unreadable.extend(file.fault.as_ref().map(|_| path.to_owned()));
        self.links += usize::from(file.link.is_some());
        self.files.insert(path.to_owned(), Arc::new(file));
    }

    pub fn file(&self, path: &str) -> Option<&Arc<File>> {
        self.files.get(path)
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.file(path)?.text()
    }

    pub fn documents(&self, path: &str) -> &[Arc<Value>] {
        self.file(path).map_or(&[], |it| &it.documents)
    }

    pub fn bytes<'a>(&self, path: &str, file: &'a File) -> io::Result<Cow<'a, [u8]>> {
        match &file.bytes {
            Some(bytes) => Ok(Cow::Borrowed(bytes)),
            None => self.blobs.read(path, file.version).map(Cow::Owned),
        }
    }

    /// The files in a folder, at any depth.
    pub fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let start = path::child(folder, "");
        let paths = self.files.range(start.clone()..).map(|(path, _)| path.as_str());
        paths.take_while(move |it| it.starts_with(&start))
    }

    /// The folders directly in a folder. It skips over their files.
    pub fn folders_in(&self, folder: &str) -> Vec<&str> {
        let start = path::child(folder, "");
        let (mut folders, mut from) = (Vec::new(), start.clone());
        while let Some((path, _)) =
            self.files.range(from..).next().filter(|(it, _)| it.starts_with(&start))
        {
            let inner = path[start.len()..].find('/').map(|slash| &path[..start.len() + slash]);
            // `0` is the character after the slash.
            from = inner.map_or_else(|| format!("{path}\0"), |it| format!("{it}0"));
            folders.extend(inner);
        }
        folders
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        folder.is_empty() || self.below(folder).next().is_some()
    }

    /// The file that keeps a new one from being written at `path`: at, above or below it.
    pub fn obstacle_to<'a>(&'a self, path: &'a str) -> Option<&'a str> {
        let mut above = std::iter::once(path).chain(path::ancestors(path));
        above.find(|it| self.file(it).is_some()).or_else(|| self.below(path).next())
    }

    /// The path with its symbolic links followed. None if one leads out, or in a circle.
    pub fn resolve(&self, path: &str) -> Option<String> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let steps = std::iter::once(&*path)
                .chain(path::ancestors(&path))
                .take_while(|_| self.links > 0);
            let link =
                steps.filter_map(|it| Some((it.to_owned(), self.file(it)?.link.as_ref()?))).last();
            let Some((link, target)) = link else { return Some(path) };
            if target.starts_with('/') {
                return None;
            }
            path = path::join(path::parent(&link), &format!("{target}{}", &path[link.len()..]))?;
        }
        None
    }

    pub fn kustomization(&self, folder: &str) -> Option<&Arc<Kustomization>> {
        let in_file = |name| self.file(&path::child(folder, name))?.kustomization.as_ref();
        KUSTOMIZATION_FILES.into_iter().find_map(in_file)
    }

    /// The kustomizations that name a file or folder, and as what.
    pub fn referrers<'a>(
        &'a self,
        path: &'a str,
    ) -> impl Iterator<Item = (&'a Arc<Kustomization>, Role)> {
        let from = self.references.range((path.to_owned(), String::new(), Role::Resource)..);
        from.take_while(move |(target, ..)| target == path)
            .filter_map(|(_, by, role)| Some((self.file(by)?.kustomization.as_ref()?, *role)))
    }

    /// The kustomizations that have a file or folder among their resources.
    pub fn listers<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Arc<Kustomization>> {
        self.referrers(path).filter(|(_, role)| *role == Role::Resource).map(|(it, _)| it)
    }

    pub fn is_chart(&self, folder: &str) -> bool {
        self.file(&path::child(folder, "Chart.yaml")).is_some()
    }

    /// Whether a path lies among a chart's templates.
    pub fn is_template(&self, path: &str) -> bool {
        let mut folders = std::iter::once(path).chain(path::ancestors(path));
        folders.any(|it| path::file_name(it) == "templates" && self.is_chart(path::parent(it)))
    }

    pub fn is_unreadable(&self, path: &str) -> bool {
        self.unreadable.contains(path) && !self.is_template(path)
    }

    /// Each file that should parse and does not, and why.
    pub fn unreadable(&self) -> impl Iterator<Item = (&str, &str)> {
        let paths = self.unreadable.iter().filter(|it| !self.is_template(it));
        paths.filter_map(|it| Some((it.as_str(), self.file(it)?.fault.as_deref()?)))
    }
}
