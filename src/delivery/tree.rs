//! The files of one commit, in memory. A copy costs nothing, and an edit only what it changes.

use std::borrow::Cow;
use std::io;
use std::sync::{Arc, OnceLock};

use git2::{ObjectType, Oid};
use imbl::{OrdMap, OrdSet};
use serde_json::Value;

use super::kustomization::{Kustomization, Role};
use super::path;
use crate::manifest::{self, KUSTOMIZATION_FILES};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// Parsed, a value takes some hundred bytes.
const MOST_VALUES_IN_A_FILE: usize = 500_000;
/// A larger file is looked through for a manifest before it is parsed.
const LARGEST_UNSKIMMED: usize = 256 << 10;
/// A text this short takes little more than its entry, and saves a look into Git.
const LONGEST_KEPT_TEXT: usize = 2 << 10;

/// Gives the files that a tree does not hold.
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
    /// Empty if it is deferred, and so has no manifest.
    pub documents: Vec<Arc<Value>>,
    /// Why it does not parse.
    pub fault: Option<String>,
    pub link: Option<String>,
    bytes: Option<Box<[u8]>>,
    kustomization: Option<Arc<Kustomization>>,
    /// For YAML or JSON with no manifest: the whole of it, once something has needed it, as a
    /// chart does its values.
    deferred: Option<OnceLock<Box<File>>>,
}

impl File {
    /// Whether a file of this name is parsed.
    pub fn is_data(path: &str) -> bool {
        [".yaml", ".yml", ".json", "Kustomization"].iter().any(|it| path.ends_with(it))
    }

    pub fn new(path: &str, bytes: Vec<u8>) -> Self {
        let version = Oid::hash_object(ObjectType::Blob, &bytes).unwrap_or(Oid::ZERO_SHA1);
        let read = if Self::is_data(path) { Self::parse(&bytes) } else { Ok(Vec::new()) };
        let fault = read.as_ref().err().map(ToString::to_string);
        let documents = Vec::from_iter(read.into_iter().flatten().map(|it| Arc::new(it.object)));
        let kustomization = Kustomization::is_named(path).then(|| {
            let object = documents.first().cloned().unwrap_or_default();
            Arc::new(Kustomization::new(path, object, fault.clone()))
        });
        Self { documents, fault, bytes: Some(bytes.into()), kustomization, ..Self::unread(version) }
    }

    /// Within the limit on a file's values.
    pub fn parse(bytes: &[u8]) -> Result<Vec<manifest::Document>, manifest::ReadError> {
        manifest::read_within(bytes, MOST_VALUES_IN_A_FILE)
    }

    /// As [`Self::new`], for a file that [`Blobs`] can give again. Only manifests are held.
    pub fn committed(path: &str, version: Oid, bytes: &[u8]) -> Self {
        let deferred = Self { deferred: Some(OnceLock::new()), ..Self::unread(version) };
        if Kustomization::is_named(path) {
            return Self::new(path, bytes.to_vec());
        }
        if bytes.len() > LARGEST_UNSKIMMED && manifest::is_plain_data(bytes) {
            return deferred;
        }
        let whole = Self::new(path, bytes.to_vec());
        let is_manifest = |it: &Arc<Value>| {
            it["kind"].is_string() && !(it["apiVersion"].is_null() && it["metadata"].is_null())
        };
        let may_hold_manifests = match whole.fault {
            Some(_) => {
                whole.text().is_some_and(|it| it.contains("kind") && it.contains("apiVersion"))
            }
            None => whole.documents.iter().any(is_manifest),
        };
        if may_hold_manifests {
            return whole;
        }
        let bytes = whole.bytes.filter(|it| it.len() <= LONGEST_KEPT_TEXT);
        Self { fault: whole.fault, bytes, ..deferred }
    }

    /// A file whose content is left to [`Blobs`].
    pub fn unread(version: Oid) -> Self {
        let (documents, fault, link, bytes, kustomization, deferred) = Default::default();
        Self { version, documents, fault, link, bytes, kustomization, deferred }
    }

    /// A file that cannot be read, for this reason.
    pub fn faulty(version: Oid, why: String) -> Self {
        Self { fault: Some(why), ..Self::unread(version) }
    }

    pub fn link(version: Oid, target: String) -> Self {
        Self { link: Some(target), ..Self::unread(version) }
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

    /// It loads a deferred file for good. To look through many, use [`File::text`].
    pub fn text(&self, path: &str) -> Option<&str> {
        self.file(path)?.text().or_else(|| self.whole(path)?.text())
    }

    /// It loads a deferred file for good. To look for manifests, use [`File::documents`].
    pub fn documents(&self, path: &str) -> &[Arc<Value>] {
        self.whole(path).map_or(&[], |it| &it.documents)
    }

    fn whole(&self, path: &str) -> Option<&File> {
        let file = self.file(path)?;
        let Some(deferred) = &file.deferred else { return Some(file) };
        if deferred.get().is_none() {
            // A failure is not kept. Whatever renders the file reads it too, and fails with it.
            let bytes = self.bytes(path, file);
            let bytes = bytes.inspect_err(|error| tracing::warn!(path, "cannot be read: {error}"));
            _ = deferred.set(Box::new(File::new(path, bytes.ok()?.into_owned())));
        }
        deferred.get().map(AsRef::as_ref)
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    /// One blob, and how often it has been read. The first read fails.
    struct Flaky(String, AtomicUsize);

    impl Blobs for Flaky {
        fn read(&self, _: &str, _: Oid) -> io::Result<Vec<u8>> {
            match self.1.fetch_add(1, Ordering::Relaxed) {
                0 => Err(io::Error::other("the clone is being fetched")),
                _ => Ok(self.0.clone().into_bytes()),
            }
        }
    }

    #[test]
    fn a_file_without_manifests_is_read_once_it_is_needed() {
        let text = format!("replicas: 3\n# {}\n", "x".repeat(LONGEST_KEPT_TEXT));
        let blobs = Arc::new(Flaky(text.clone(), AtomicUsize::new(0)));
        let mut tree = Tree::new(blobs.clone());
        let file = File::committed("values.yaml", Oid::ZERO_SHA1, text.as_bytes());
        assert!(file.text().is_none() && file.documents.is_empty());
        tree.set("values.yaml", Some(file));

        assert_eq!(tree.text("values.yaml"), None);
        assert_eq!(tree.documents("values.yaml")[0]["replicas"], 3);
        assert_eq!(tree.text("values.yaml"), Some(&*text));
        assert_eq!(blobs.1.load(Ordering::Relaxed), 2);
    }

    #[test]
    fn a_manifest_is_held_however_long_and_even_if_broken() {
        let manifest = format!("# {}\napiVersion: v1\nkind: A\n", "x".repeat(LARGEST_UNSKIMMED));
        let read = |text: &str| File::committed("a.yaml", Oid::ZERO_SHA1, text.as_bytes());
        assert_eq!(read(&manifest).documents.len(), 1);
        let broken = read(&format!("{manifest}spec: ["));
        assert!(broken.fault.is_some() && broken.text().is_some());
        let broken_data = read(&format!("a: [{}", "x".repeat(LONGEST_KEPT_TEXT)));
        assert!(broken_data.fault.is_some() && broken_data.text().is_none());
    }
}
