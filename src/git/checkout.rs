//! A working tree, beside the commit that it began from.

use std::path::{Path, PathBuf};

use anyhow::Context;
use git2::{DiffOptions, Oid, Repository};

use super::edits::{self, Edit};
use super::folders_above;
use super::index::{self, Index, Update};

pub struct Checkout {
    /// Without links.
    pub root: PathBuf,
    /// Each file that is new, altered or gone, committed or not.
    altered: Vec<String>,
    before: Index,
    after: Index,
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

        let (before, after) = Default::default();
        let mut checkout = Self { root, altered: altered_files(&repository, fork)?, before, after };
        let read = |path: &String| {
            let bytes = checkout.is_read(path).then(|| std::fs::read(checkout.root.join(path)));
            Ok((path.clone(), bytes.transpose().with_context(|| format!("cannot read {path}"))?))
        };
        let files = checkout.altered.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?;
        for index in [&mut checkout.before, &mut checkout.after] {
            index.apply(index::read_update(&repository, None, fork)?);
        }
        checkout.after.apply(Update::on_top_of(fork, &files));
        Ok(checkout)
    }

    /// Whether a file or folder is in the working tree, or was in its base.
    pub fn knows(&self, path: &Path) -> bool {
        let Some(inner) = path.strip_prefix(&self.root).ok().and_then(Path::to_str) else {
            return false;
        };
        path.exists() || self.before.files_in(inner).any(|it| Path::new(it).starts_with(inner))
    }

    /// The YAML and JSON files that are new or altered, but for the templates of Helm charts.
    pub fn changed(&self) -> impl Iterator<Item = &str> {
        let is_template = |path: &str| {
            let mut charts =
                folders_above(path).filter(|it| self.root.join(it).join("Chart.yaml").is_file());
            self.after.is_unreadable(path) && charts.next().is_some()
        };
        self.altered
            .iter()
            .map(String::as_str)
            .filter(move |it| self.is_read(it) && !is_template(it))
    }

    /// The files that the change hands to the cluster, and that we do not read.
    pub fn unread(&self) -> impl Iterator<Item = &str> {
        let is_listed =
            |index: &Index, path: &str| index.kustomizations.listing(path).next().is_some();
        let newly_listed =
            self.after.kustomizations.listed().filter(move |it| !is_listed(&self.before, it));
        let altered = self.altered.iter().map(String::as_str);
        let altered = altered.filter(move |it| index::is_data(it) || is_listed(&self.after, it));
        altered.chain(newly_listed).filter(|it| self.root.join(it).is_file() && !self.is_read(it))
    }

    /// The resources that come, go or change in the files that `is_wanted` accepts, or through them.
    pub fn edits(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Edit> {
        edits::between(&self.before, &self.after, &is_wanted)
    }

    fn is_read(&self, path: &str) -> bool {
        index::is_data(path) && self.root.join(path).symlink_metadata().is_ok_and(|it| it.is_file())
    }
}

/// libgit2's own text ends in numbers that tell nobody anything.
fn plain(error: git2::Error) -> anyhow::Error {
    anyhow::anyhow!("{}", error.message())
}

fn altered_files(repository: &Repository, base: Oid) -> anyhow::Result<Vec<String>> {
    let mut options = DiffOptions::new();
    options.include_untracked(true).recurse_untracked_dirs(true).include_typechange(true);
    let tree = repository.find_commit(base)?.tree()?;
    let difference = repository.diff_tree_to_workdir_with_index(Some(&tree), Some(&mut options))?;
    let paths = difference.deltas().filter_map(|delta| delta.new_file().path_bytes());
    Ok(paths.map(|it| String::from_utf8_lossy(it).into_owned()).collect())
}
