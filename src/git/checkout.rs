//! What a working tree does to the resources of the branch that it began from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use git2::{DiffOptions, Oid, Repository};

use super::index::{self, Entry, Index, Update};

pub struct Checkout {
    /// Without links.
    pub root: PathBuf,
    /// The YAML and JSON files that are new or altered, committed or not.
    pub changed: Vec<String>,
    before: Index,
    after: Index,
}

/// A manifest as one kustomization, or none, hands it to the cluster.
#[derive(Debug, Clone)]
pub struct Applied {
    pub entry: Arc<Entry>,
    pub namespace: Option<String>,
    pub name: String,
    /// The patches of a kustomization that has one for it. We do not apply them.
    pub patches: Option<String>,
    /// The kustomizations that lead to it. None among several overlays, where one that comes or
    /// goes shows by its name or namespace.
    includers: Option<BTreeSet<String>>,
}

/// At least one side is there.
#[derive(Debug)]
pub struct Edit {
    pub old: Option<Applied>,
    pub new: Option<Applied>,
}

impl Checkout {
    /// `inside` is anywhere in the working tree. What `base` has gained since is left aside.
    pub fn open(inside: &Path, base: &str) -> anyhow::Result<Self> {
        let repository =
            Repository::discover(inside).map_err(plain).context("--base needs a Git checkout")?;
        let root = repository.workdir().context("--base needs a working tree")?.canonicalize()?;
        let commit = |name: &str| {
            let found = repository.revparse_single(name).and_then(|it| it.peel_to_commit());
            found
                .map(|it| it.id())
                .map_err(plain)
                .with_context(|| format!("{name} is no commit here"))
        };
        let fork = repository.merge_base(commit(base)?, commit("HEAD")?).map_err(plain);
        let fork = fork
            .with_context(|| format!("HEAD and {base} share no history; is the clone shallow?"))?;

        let files = altered_files(&repository, &root, fork)?;
        let [mut before, mut after] = <[Index; 2]>::default();
        for index in [&mut before, &mut after] {
            index.apply(index::read_update(&repository, None, fork)?);
        }
        after.apply(Update::on_top_of(fork, &files));
        let changed =
            files.into_iter().filter(|(_, it)| it.is_some()).map(|(path, _)| path).collect();
        Ok(Self { root, changed, before, after })
    }

    /// Whether a file or folder is in the working tree, or was in its base.
    pub fn knows(&self, path: &Path) -> bool {
        let Some(inner) = path.strip_prefix(&self.root).ok().and_then(Path::to_str) else {
            return false;
        };
        path.exists() || self.before.files_in(inner).any(|it| Path::new(it).starts_with(inner))
    }

    /// The resources that come, go or change among the files that `is_wanted` accepts.
    pub fn edits(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Edit> {
        let mut namesakes: BTreeMap<_, [Vec<Applied>; 2]> = BTreeMap::new();
        for (side, index) in [&self.before, &self.after].into_iter().enumerate() {
            // A file that no longer parses is an error of its own, and no deletion.
            let entries = index
                .entries()
                .filter(|it| is_wanted(&it.path) && !self.after.is_unreadable(&it.path));
            for it in entries.flat_map(|entry| applied(index, entry)) {
                let key = (it.entry.product.clone(), it.namespace.clone(), it.name.clone());
                namesakes.entry(key).or_default()[side].push(it);
            }
        }
        let edits = namesakes.into_values().flat_map(|[old, new]| pair(old, new));
        edits.filter_map(|edit| self.effect_of(edit)).collect()
    }

    fn effect_of(&self, edit: Edit) -> Option<Edit> {
        let (Some(old), Some(new)) = (&edit.old, &edit.new) else { return Some(edit) };
        if let (Some(before), Some(after)) = (&old.includers, &new.includers) {
            let only_loses = |from: &BTreeSet<String>, to, index: &Index| {
                from.is_superset(to) && from.difference(to).any(|it| index.text(it).is_some())
            };
            // What a kustomization stops listing is pruned, though its file stays.
            if only_loses(before, after, &self.after) {
                return Some(Edit { new: None, ..edit });
            }
            // And the other way round: a file that lay there unlisted was on no cluster.
            if only_loses(after, before, &self.before) {
                return Some(Edit { old: None, ..edit });
            }
        }
        (old.entry.object != new.entry.object || old.patches != new.patches).then_some(edit)
    }
}

/// libgit2's own text ends in numbers that tell nobody anything.
fn plain(error: git2::Error) -> anyhow::Error {
    anyhow::anyhow!("{}", error.message())
}

fn altered_files(
    repository: &Repository,
    root: &Path,
    base: Oid,
) -> anyhow::Result<Vec<(String, Option<Vec<u8>>)>> {
    let mut options = DiffOptions::new();
    options.include_untracked(true).recurse_untracked_dirs(true).include_typechange(true);
    let tree = repository.find_commit(base)?.tree()?;
    let difference = repository.diff_tree_to_workdir_with_index(Some(&tree), Some(&mut options))?;
    let mut files = Vec::new();
    for delta in difference.deltas() {
        let new = delta.new_file();
        let path = String::from_utf8_lossy(new.path_bytes().unwrap_or_default()).into_owned();
        let is_there = index::is_data(&path, &new) && root.join(&path).is_file();
        let bytes = is_there.then(|| std::fs::read(root.join(&path))).transpose();
        files.push((path.clone(), bytes.with_context(|| format!("cannot read {path}"))?));
    }
    Ok(files)
}

fn applied(index: &Index, entry: &Arc<Entry>) -> Vec<Applied> {
    let all = &index.kustomizations;
    let acting = all.acting_on(&entry.path);
    let patches = index.patcher_of(entry).map(|_| {
        acting.iter().flat_map(|it| it.patch_texts(|path| index.text(path))).collect::<String>()
    });
    let mut renditions = all.renditions(all.listing(&entry.path));
    if renditions.is_empty() {
        renditions.insert(Default::default());
    }
    let includers =
        (renditions.len() == 1).then(|| acting.iter().map(|it| it.path.clone()).collect());
    let rendered = renditions.iter().map(|it| Applied {
        entry: entry.clone(),
        namespace: it.namespace.or(entry.namespace()).map(str::to_owned),
        name: it.name(&entry.name),
        patches: patches.clone(),
        includers: includers.clone(),
    });
    rendered.collect()
}

/// Namesakes in the same file belong together. Of the rest, one that goes and one that comes is a move.
fn pair(old: Vec<Applied>, mut new: Vec<Applied>) -> Vec<Edit> {
    let mut edits: Vec<_> = (old.into_iter())
        .map(|old| {
            let same = new.iter().position(|it| it.entry.path == old.entry.path);
            Edit { new: same.map(|at| new.remove(at)), old: Some(old) }
        })
        .collect();
    let mut rest = new.into_iter();
    edits.iter_mut().filter(|it| it.new.is_none()).for_each(|it| it.new = rest.next());
    edits.extend(rest.map(|new| Edit { old: None, new: Some(new) }));
    edits
}
