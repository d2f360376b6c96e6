//! The files that differ between two commits.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use git2::{DiffOptions, FileMode, Oid, Repository};

use super::{Result, log};
use crate::delivery::{Blobs, File, Tree};
use crate::manifest::check_length;
use crate::render::Inputs;

#[derive(Default)]
pub struct Changes {
    /// With no content for one that is gone.
    pub files: Vec<(String, Option<File>)>,
    /// These are all the files that there are.
    pub is_whole: bool,
}

pub(super) fn changes(repository: &Repository, from: Option<Oid>, to: Oid) -> Result<Changes> {
    let tree_of = |commit| repository.find_commit(commit)?.tree();
    // After a forced push, a fresh clone lacks the earlier commit.
    let old = from.and_then(|commit| tree_of(commit).ok());
    let mut options = DiffOptions::new();
    options.include_typechange(true);
    let difference =
        repository.diff_tree_to_tree(old.as_ref(), Some(&tree_of(to)?), Some(&mut options))?;
    let mut files = Vec::new();
    for delta in difference.deltas() {
        let new = delta.new_file();
        let path = String::from_utf8_lossy(new.path_bytes().unwrap_or_default()).into_owned();
        let file = new
            .exists()
            .then(|| read(repository, &path, new.id(), new.mode().into()))
            .transpose()?;
        files.push((path, file));
    }
    Ok(Changes { files, is_whole: old.is_none() })
}

/// What `tree` lacks of a commit, as far as these paths go.
pub(super) fn changes_among(
    repository: &Repository,
    tree: &Tree,
    commit: Oid,
    paths: &Inputs,
) -> Result<Changes> {
    let then = log::files_at(repository, commit, paths)?;
    let in_folders = paths.folders.iter().flat_map(|it| tree.below(it));
    let held = paths.files.iter().map(String::as_str).chain(in_folders);
    let gone = held.filter(|it| tree.file(it).is_some() && !then.contains_key(*it));
    let mut files = Vec::from_iter(gone.map(|it| (it.to_owned(), None)));
    for (path, (blob, mode)) in then {
        if tree.file(&path).is_none_or(|it| it.version != blob) {
            let file = read(repository, &path, blob, mode)?;
            files.push((path, Some(file)));
        }
    }
    Ok(Changes { files, is_whole: false })
}

fn read(repository: &Repository, path: &str, id: Oid, mode: i32) -> Result<File> {
    let blob = || repository.find_blob(id);
    Ok(if mode == i32::from(FileMode::Link) {
        File::link(id, String::from_utf8_lossy(blob()?.content()).into_owned())
    } else if mode == i32::from(FileMode::Commit) {
        // A submodule is like a link to somewhere out of our reach.
        File::link(id, "/".to_owned())
    } else if File::is_data(path) {
        match check_length(repository.odb()?.read_header(id)?.0) {
            Ok(()) => File::committed(path, id, blob()?.content()),
            Err(error) => File::faulty(id, error.to_string()),
        }
    } else {
        File::unread(id)
    })
}

pub(super) fn empty_tree(repository: PathBuf) -> Tree {
    Tree::new(Arc::new(ObjectDatabase(repository)))
}

/// It opens the repository anew, so that no render waits behind a fetch.
struct ObjectDatabase(PathBuf);

impl Blobs for ObjectDatabase {
    fn read(&self, _: &str, version: Oid) -> io::Result<Vec<u8>> {
        let read = || {
            Ok::<_, git2::Error>(Repository::open(&self.0)?.find_blob(version)?.content().to_vec())
        };
        read().map_err(|error| io::Error::other(error.message()))
    }
}
