//! Which commits of a branch have touched which paths.
//!
//! Each commit is read once. A merge counts as one commit, with all that it brought.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use git2::{Commit, ObjectType, Oid, Repository, Tree};
use jiff::Timestamp;
use serde_json::Value;

use super::Result;
use crate::delivery::{File, Kustomization, path};
use crate::render::Inputs;

#[derive(Default)]
pub(super) struct Log {
    /// The branch's own line, oldest first.
    commits: Vec<Oid>,
    places: HashMap<Oid, usize>,
    /// For each path, the places of its commits, rising.
    touches: BTreeMap<String, Vec<usize>>,
}

pub struct LogEntry {
    pub commit: Oid,
    pub parent: Option<Oid>,
    pub at: Timestamp,
    /// Of a merge, the author of what was merged.
    pub author: String,
    /// Of a merge, with that of what was merged.
    pub message: String,
    pub paths: Vec<String>,
}

impl Log {
    /// Takes in the commits up to `head`, and forgets those that a forced push has dropped.
    pub fn extend_to(&mut self, repository: &Repository, head: Oid) -> Result<()> {
        let (mut new, mut next) = (Vec::new(), Some(head));
        while let Some(id) = next.filter(|it| !self.places.contains_key(it)) {
            new.push(id);
            next = repository.find_commit(id)?.parent_id(0).ok();
        }
        let kept = next.and_then(|it| self.places.get(&it)).map_or(0, |place| place + 1);
        if !new.is_empty() && kept < self.commits.len() {
            self.commits.truncate(kept);
            self.places.retain(|_, place| *place < kept);
            self.touches.values_mut().for_each(|it| it.retain(|place| *place < kept));
        }
        for id in new.into_iter().rev() {
            let (place, mut subjects) = (self.commits.len(), BTreeSet::new());
            for (file, blobs) in changed_files(repository, &repository.find_commit(id)?)? {
                subjects.extend(relisted(repository, &file, blobs).unwrap_or_else(|| vec![file]));
            }
            subjects.into_iter().for_each(|it| self.touches.entry(it).or_default().push(place));
            self.places.insert(id, place);
            self.commits.push(id);
        }
        Ok(())
    }

    pub fn has(&self, commit: Oid) -> bool {
        self.places.contains_key(&commit)
    }

    /// The newest commit, up to `until`, that has touched one of the paths.
    pub fn latest(&self, paths: &Inputs, until: Oid) -> Option<Oid> {
        let until = *self.places.get(&until)?;
        let in_folders = paths.folders.iter().flat_map(|folder| {
            let from = self.touches.range(folder.clone()..);
            let near = from.take_while(move |(it, _)| it.starts_with(folder));
            near.filter(move |(it, _)| path::is_within(folder, it)).map(|(_, places)| places)
        });
        let all = paths.files.iter().filter_map(|it| self.touches.get(it)).chain(in_folders);
        let last = all.filter_map(|it| it[..it.partition_point(|place| *place <= until)].last());
        self.commits.get(*last.max()?).copied()
    }
}

pub(super) fn entry(repository: &Repository, id: Oid) -> Result<LogEntry> {
    let commit = repository.find_commit(id)?;
    let merged = commit.parent(1).ok();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let messages = std::iter::once(&commit).chain(&merged).map(|it| text(it.message_bytes()));
    Ok(LogEntry {
        commit: id,
        parent: commit.parent_id(0).ok(),
        at: Timestamp::from_second(commit.time().seconds()).unwrap_or_default(),
        author: text(merged.as_ref().unwrap_or(&commit).author().name_bytes()),
        message: Vec::from_iter(messages).join("\n"),
        paths: changed_files(repository, &commit)?.into_keys().collect(),
    })
}

/// Each file's blob before and after.
type ChangedFiles = BTreeMap<String, [Option<Oid>; 2]>;

/// libgit2's own diff reads every folder, also those that are the same on both sides.
fn changed_files(repository: &Repository, commit: &Commit) -> Result<ChangedFiles> {
    let before = commit.parent(0).ok().map(|it| it.tree_id());
    let (mut folders, mut files) =
        (vec![(String::new(), [before, Some(commit.tree_id())])], BTreeMap::new());
    while let Some((folder, ids)) = folders.pop() {
        let [old, new] = ids.map(|id| id.map(|it| repository.find_tree(it)).transpose());
        let (trees, mut inner) = ([old?, new?], ChangedFiles::new());
        for (side, tree) in trees.iter().enumerate() {
            for entry in tree.iter().flat_map(Tree::iter) {
                let other =
                    trees[1 - side].as_ref().and_then(|it| it.get_name_bytes(entry.name_bytes()));
                if other.is_none_or(|it| it.id() != entry.id()) {
                    let path = path::child(&folder, &String::from_utf8_lossy(entry.name_bytes()));
                    let found = if entry.kind() == Some(ObjectType::Tree) {
                        &mut inner
                    } else {
                        &mut files
                    };
                    found.entry(path).or_default()[side] = Some(entry.id());
                }
            }
        }
        folders.extend(inner);
    }
    Ok(files)
}

/// The entries that came or went, if that is all that changed in a kustomization. Such a commit is
/// about those, and not about every resource in the list.
fn relisted(repository: &Repository, file: &str, blobs: [Option<Oid>; 2]) -> Option<Vec<String>> {
    let read = |blob: Option<Oid>| {
        let blob = repository.find_blob(blob.filter(|_| Kustomization::is_named(file))?).ok()?;
        let mut object = File::parse(blob.content()).ok()?.pop()?.object;
        let listed = object.as_object_mut()?.shift_remove("resources").unwrap_or_default();
        let entries = crate::model::items(&listed).filter_map(Value::as_str);
        Some((
            BTreeSet::from_iter(entries.filter_map(|it| path::join(path::parent(file), it))),
            object,
        ))
    };
    let [(before, old), (after, new)] = [read(blobs[0])?, read(blobs[1])?];
    (old == new).then(|| before.symmetric_difference(&after).cloned().collect())
}

/// The files among these paths that a commit has, each with its blob and mode.
pub(super) fn files_at(
    repository: &Repository,
    commit: Oid,
    paths: &Inputs,
) -> Result<BTreeMap<String, (Oid, i32)>> {
    let (root, mut files) = (repository.find_commit(commit)?.tree()?, BTreeMap::new());
    let mut folders =
        Vec::from_iter(paths.folders.contains("").then(|| (String::new(), root.id())));
    for path in paths.files.iter().chain(&paths.folders) {
        match root.get_path(Path::new(path)) {
            Ok(it) if it.kind() != Some(ObjectType::Tree) => {
                files.insert(path.clone(), (it.id(), it.filemode()));
            }
            Ok(it) if paths.folders.contains(path) => folders.push((path.clone(), it.id())),
            _ => {}
        }
    }
    while let Some((folder, id)) = folders.pop() {
        for it in &repository.find_tree(id)? {
            let path = path::child(&folder, &String::from_utf8_lossy(it.name_bytes()));
            match it.kind() {
                Some(ObjectType::Tree) => folders.push((path, it.id())),
                _ => _ = files.insert(path, (it.id(), it.filemode())),
            }
        }
    }
    Ok(files)
}
