//! The repository that a file on disk lies in, rendered as its deliveries would.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use anyhow::Context as _;
use git2::Oid;
use walkdir::WalkDir;

use crate::delivery::{Blobs, Configured, Context, File, Kustomization, Tree, references};
use crate::git::{Changes, Checkout};
use crate::inventory::Snapshot;
use crate::manifest::KUSTOMIZATION_FILES;

pub struct Repository {
    /// Without links.
    pub root: PathBuf,
    pub snapshot: Snapshot,
}

/// What `--config` says of the branch.
#[derive(Default)]
pub struct Settings {
    pub configured: Vec<Configured>,
}

impl Settings {
    pub fn context(&self, url: String) -> Context {
        Context { url, configured: self.configured.clone(), ..Context::default() }
    }
}

impl Repository {
    /// The Git checkout around a file or folder. Outside of one, the folder with what its
    /// kustomizations name; and none for a file that has no kustomization or chart above it.
    pub fn around(path: &Path, settings: &Settings) -> anyhow::Result<Option<Self>> {
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let (root, paths, url) = match Checkout::open(folder).ok().filter(|it| !it.ignores(path)) {
            Some(checkout) => {
                (checkout.root.clone(), checkout.altered_since(None)?, checkout.url())
            }
            None => {
                let steers = |it: &&Path| {
                    KUSTOMIZATION_FILES
                        .iter()
                        .chain(&["Chart.yaml"])
                        .any(|name| it.join(name).is_file())
                };
                let Some(top) =
                    folder.ancestors().filter(steers).last().or(path.is_dir().then_some(path))
                else {
                    return Ok(None);
                };
                let (root, paths) = reached_from(top)?;
                (root, paths, String::new())
            }
        };
        let changes = read(&root, &paths, File::is_data)?;
        let empty = Snapshot::new(Tree::new(Arc::new(Folder(root.clone()))));
        Ok(Some(Self {
            snapshot: empty.update(changes, Some(settings.context(url))).snapshot,
            root,
        }))
    }

    /// What it calls a file, if it has it.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        inner_path(&self.root, file).filter(|it| self.snapshot.tree.file(it).is_some())
    }
}

/// The absolute path, also of something that has been deleted.
pub fn without_links(path: &Path) -> anyhow::Result<PathBuf> {
    let whole = std::path::absolute(path)?;
    let resolved = whole
        .ancestors()
        .find_map(|it| Some(it.canonicalize().ok()?.join(whole.strip_prefix(it).ok()?)));
    Ok(resolved.unwrap_or(whole).components().collect())
}

pub fn inner_path(root: &Path, file: &Path) -> Option<String> {
    Some(file.strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// These files as they are on disk. Those that it `holds` are read now, and others when needed.
pub fn read(root: &Path, paths: &[String], holds: fn(&str) -> bool) -> anyhow::Result<Changes> {
    let file = |path: &str| -> io::Result<_> {
        let place = root.join(path);
        Ok(match place.symlink_metadata() {
            Ok(it) if it.is_symlink() => {
                Some(File::link(Oid::ZERO_SHA1, place.read_link()?.to_string_lossy().into_owned()))
            }
            Ok(it) if it.is_file() && holds(path) => Some(File::new(path, fs::read(place)?)),
            Ok(it) if it.is_file() => Some(File::unread(Oid::ZERO_SHA1)),
            _ => None,
        })
    };
    let files = paths
        .iter()
        .map(|path| Ok((path.clone(), file(path).with_context(|| format!("cannot read {path}"))?)));
    Ok(Changes { files: files.collect::<anyhow::Result<_>>()?, is_whole: false })
}

/// The files in a folder and those that its kustomizations name, with the folder that holds them all.
fn reached_from(top: &Path) -> anyhow::Result<(PathBuf, Vec<String>)> {
    let (mut root, mut pending, mut files) =
        (top.to_owned(), vec![top.to_owned()], BTreeSet::new());
    let mut walked = Vec::<PathBuf>::new();
    while let Some(start) = pending.pop() {
        if walked.iter().any(|it| start.starts_with(it)) || !start.exists() {
            continue;
        }
        while !start.starts_with(&root) && root.pop() {}
        let entries = WalkDir::new(&start).into_iter().filter_entry(|it| it.file_name() != ".git");
        // A folder that cannot be read is reported if it is among the inputs.
        for file in entries
            .flatten()
            .filter(|it| !it.file_type().is_dir())
            .map(walkdir::DirEntry::into_path)
        {
            let name = file
                .file_name()
                .and_then(|it| it.to_str())
                .filter(|it| Kustomization::is_named(it));
            for object in name
                .into_iter()
                .flat_map(|it| File::new(it, fs::read(&file).unwrap_or_default()).documents)
            {
                let named = references(&object)
                    .into_iter()
                    .filter(|it| !it.is_remote() && !it.written.starts_with('/'));
                for reference in named {
                    let target = without_links(&file.with_file_name(reference.written))?;
                    let is_whole = target.is_file()
                        || KUSTOMIZATION_FILES.iter().any(|it| target.join(it).is_file());
                    pending.extend(is_whole.then_some(target));
                }
            }
            files.insert(file);
        }
        walked.push(start);
    }
    let paths = files.iter().filter_map(|it| inner_path(&root, it)).collect();
    Ok((root, paths))
}

struct Folder(PathBuf);

impl Blobs for Folder {
    fn read(&self, path: &str, _: Oid) -> io::Result<Vec<u8>> {
        fs::read(self.0.join(path))
    }
}
