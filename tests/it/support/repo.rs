//! A person with a clone of the claims repository.

use std::collections::BTreeMap;
use std::path::Path;

use git2::build::TreeUpdateBuilder;
use git2::{Commit, FetchOptions, FetchPrune, FileMode, Remote, Repository, Signature};
use tempfile::TempDir;

pub struct Repo {
    url: String,
    clone: Repository,
    _folder: TempDir,
}

impl Repo {
    pub fn local(folder: &Path) -> Self {
        Self::at(url::Url::from_file_path(folder).unwrap().as_str())
    }

    /// `url` may hold credentials.
    pub fn at(url: &str) -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            url: url.to_owned(),
            clone: Repository::init_bare(&folder).unwrap(),
            _folder: folder,
        }
    }

    fn fetch(&self) {
        let mut options = FetchOptions::new();
        options.prune(FetchPrune::On);
        let everything = ["+refs/heads/*:refs/remotes/origin/*"];
        self.with_origin(|origin| origin.fetch(&everything, Some(&mut options), None));
    }

    /// Tries again when libgit2 trips over a branch that a merge has just deleted.
    fn with_origin(&self, mut call: impl FnMut(&mut Remote) -> Result<(), git2::Error>) {
        let mut attempt = || call(&mut self.clone.remote_anonymous(&self.url).unwrap());
        (0..5).fold(attempt(), |outcome, _| outcome.or_else(|_| attempt())).unwrap();
    }

    pub fn tip(&self, branch: &str) -> Commit<'_> {
        self.fetch();
        self.clone
            .find_reference(&format!("refs/remotes/origin/{branch}"))
            .unwrap()
            .peel_to_commit()
            .unwrap()
    }

    pub fn branches(&self) -> Vec<String> {
        self.fetch();
        let references = self.clone.references_glob("refs/remotes/origin/*").unwrap();
        references
            .map(|it| it.unwrap().name().unwrap()["refs/remotes/origin/".len()..].to_owned())
            .collect()
    }

    /// Each file's path and text.
    pub fn files(&self, branch: &str) -> BTreeMap<String, String> {
        self.files_at(&self.tip(branch))
    }

    pub fn files_at(&self, commit: &Commit) -> BTreeMap<String, String> {
        let mut index = git2::Index::new().unwrap();
        index.read_tree(&commit.tree().unwrap()).unwrap();
        let text =
            |id| String::from_utf8_lossy(self.clone.find_blob(id).unwrap().content()).into_owned();
        index.iter().map(|entry| (String::from_utf8(entry.path).unwrap(), text(entry.id))).collect()
    }

    /// The commits on a branch whose message holds `word`.
    pub fn commits_saying(&self, branch: &str, word: &str) -> Vec<Commit<'_>> {
        let mut history = self.clone.revwalk().unwrap();
        history.push(self.tip(branch).id()).unwrap();
        let commits = history.map(|id| self.clone.find_commit(id.unwrap()).unwrap());
        commits.filter(|commit| commit.message().unwrap().contains(word)).collect()
    }

    pub fn write(&self, branch: &str, files: &[(&str, &str)]) {
        let mut update = TreeUpdateBuilder::new();
        for (path, text) in files {
            update.upsert(*path, self.clone.blob(text.as_bytes()).unwrap(), FileMode::Blob);
        }
        self.commit(branch, &mut update);
    }

    pub fn remove(&self, branch: &str, path: &str) {
        self.commit(branch, TreeUpdateBuilder::new().remove(path));
    }

    /// Moves a file or a folder, and writes `files`, in one commit.
    pub fn rename(&self, branch: &str, from: &str, to: &str, files: &[(&str, &str)]) {
        let (mut update, all) = (TreeUpdateBuilder::new(), self.files(branch));
        let blob = |text: &str| self.clone.blob(text.as_bytes()).unwrap();
        for (path, text) in all.iter().filter(|(path, _)| path.starts_with(from)) {
            update.remove(path.as_str()).upsert(
                path.replacen(from, to, 1),
                blob(text),
                FileMode::Blob,
            );
        }
        files.iter().for_each(|(path, text)| _ = update.upsert(*path, blob(text), FileMode::Blob));
        self.commit(branch, &mut update);
    }

    /// Merges a branch that is ahead of `main`, with nothing but Git.
    pub fn fast_forward_main_to(&self, branch: &str) {
        self.push(self.tip(branch).id(), "main");
    }

    /// Points a branch at a commit, by force if need be.
    pub fn reset(&self, branch: &str, commit: git2::Oid) {
        self.with_origin(|origin| origin.push(&[format!("+{commit}:refs/heads/{branch}")], None));
    }

    fn commit(&self, branch: &str, update: &mut TreeUpdateBuilder) {
        let parent = self.tip(branch);
        let tree = self
            .clone
            .find_tree(update.create_updated(&self.clone, &parent.tree().unwrap()).unwrap());
        let who = Signature::now("reviewer", "reviewer@example.com").unwrap();
        let commit =
            self.clone.commit(None, &who, &who, "Edit by hand", &tree.unwrap(), &[&parent]);
        self.push(commit.unwrap(), branch);
    }

    fn push(&self, commit: git2::Oid, branch: &str) {
        self.with_origin(|origin| origin.push(&[format!("{commit}:refs/heads/{branch}")], None));
    }
}
