//! The files that differ between two commits.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use git2::{DiffFile, DiffOptions, FileMode, Oid, Repository};

use super::Result;
use crate::delivery::{Blobs, File, Tree};
use crate::manifest::check_length;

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
        let file = new.exists().then(|| read(repository, &path, &new)).transpose()?;
        files.push((path, file));
    }
    Ok(Changes { files, is_whole: old.is_none() })
}

fn read(repository: &Repository, path: &str, file: &DiffFile) -> Result<File> {
    let blob = || repository.find_blob(file.id());
    Ok(match file.mode() {
        FileMode::Link => {
            File::link(file.id(), String::from_utf8_lossy(blob()?.content()).into_owned())
        }
        // A submodule is like a link to somewhere out of our reach.
        FileMode::Commit => File::link(file.id(), "/".to_owned()),
        _ if File::is_data(path) => match check_length(repository.odb()?.read_header(file.id())?.0)
        {
            Ok(()) => File::committed(path, file.id(), blob()?.content()),
            Err(error) => File::faulty(file.id(), error.to_string()),
        },
        _ => File::unread(file.id()),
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
