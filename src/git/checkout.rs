//! A working tree, beside the commit that it began from.

use std::path::{Path, PathBuf};

use anyhow::Context;
use git2::{DiffOptions, Oid, Repository};

use super::files::{self, Changes};
use crate::delivery::Tree;

pub struct Checkout {
    /// Without links.
    pub root: PathBuf,
    repository: Repository,
}

impl Checkout {
    /// `inside` is anywhere in the working tree.
    pub fn open(inside: &Path) -> anyhow::Result<Self> {
        let repository = Repository::discover(inside).map_err(plain)?;
        let root =
            repository.workdir().context("the repository has no working tree")?.canonicalize()?;
        Ok(Self { root, repository })
    }

    pub fn ignores(&self, path: &Path) -> bool {
        let inner = path.strip_prefix(&self.root).ok().filter(|it| *it != Path::new(""));
        inner.is_some_and(|it| self.repository.is_path_ignored(it).unwrap_or_default())
    }

    /// Where the working tree left a branch. What that has gained since is left aside.
    pub fn fork_from(&self, base: &str) -> anyhow::Result<Oid> {
        let commit = |name: &str| {
            let found = self.repository.revparse_single(name).and_then(|it| it.peel_to_commit());
            found
                .map(|it| it.id())
                .map_err(plain)
                .with_context(|| format!("{name} is no commit here"))
        };
        let fork = self.repository.merge_base(commit(base)?, commit("HEAD")?).map_err(plain);
        fork.with_context(|| format!("HEAD and {base} share no history; is the clone shallow?"))
    }

    /// An empty tree, and what fills it with the files of a commit.
    pub fn files_at(&self, commit: Oid) -> anyhow::Result<(Tree, Changes)> {
        Ok((
            files::empty_tree(self.repository.path().to_owned()),
            files::changes(&self.repository, None, commit)?,
        ))
    }

    /// Each file that is new, altered or gone since a commit, committed or not. With none, all.
    pub fn altered_since(&self, commit: Option<Oid>) -> anyhow::Result<Vec<String>> {
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).include_typechange(true);
        let tree = commit.map(|it| self.repository.find_commit(it)?.tree()).transpose()?;
        let difference =
            self.repository.diff_tree_to_workdir_with_index(tree.as_ref(), Some(&mut options))?;
        let paths = difference.deltas().filter_map(|delta| delta.new_file().path_bytes());
        Ok(paths.map(|it| String::from_utf8_lossy(it).into_owned()).collect())
    }

    /// The address of `origin`, if there is one.
    pub fn url(&self) -> String {
        self.repository
            .config()
            .and_then(|it| it.get_string("remote.origin.url"))
            .unwrap_or_default()
    }
}

/// libgit2's own text ends in numbers that tell nobody anything.
fn plain(error: git2::Error) -> anyhow::Error {
    anyhow::anyhow!("{}", error.message())
}
