//! The bare clone. It has no work tree, and it is a cache: losing it costs one fetch.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{BlockingRetryable, ConstantBuilder};
use git2::build::TreeUpdateBuilder;
use git2::{ErrorClass, FileMode, Oid, Repository, RepositoryInitOptions, Signature, Time, Tree};
use jiff::Timestamp;
use serde::Deserialize;

use super::{Error, Remote, Result};
use crate::model::{Action, FileChange, FileVersions, Principal, Proposal};

const FETCHED: &str = "refs/remotes/origin/base";
/// Each fetch with news adds a pack, and libgit2 never repacks.
const MOST_PACK_FILES: usize = 400;

/// An author or committer.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    pub name: String,
    pub email: String,
}

impl Identity {
    pub fn of(principal: &Principal) -> Self {
        let name = principal.name.clone().unwrap_or_else(|| principal.id.clone());
        let own = principal
            .email
            .clone()
            .or_else(|| principal.id.contains('@').then(|| principal.id.clone()));
        Self { name, email: own.unwrap_or_else(|| format!("{}@users.invalid", principal.id)) }
    }

    pub fn signature(&self, at: Timestamp) -> Result<Signature<'static>, git2::Error> {
        // These would end the field, or the line, of a commit's header.
        let plain = |text: &str| {
            let kept = text.replace(|c: char| c.is_control() || matches!(c, '<' | '>'), " ");
            if kept.contains(char::is_alphanumeric) { kept } else { "unknown".to_owned() }
        };
        Signature::new(&plain(&self.name), &plain(&self.email), &Time::new(at.as_second(), 0))
    }
}

impl Default for Identity {
    fn default() -> Self {
        Self { name: "Claimdesk".to_owned(), email: "claimdesk@users.invalid".to_owned() }
    }
}

/// Files, on top of one commit.
#[derive(Debug, Clone)]
pub struct Draft {
    pub base: Oid,
    pub files: Vec<FileChange>,
    /// Their versions in the base.
    pub file_versions: FileVersions,
}

pub struct NewCommit {
    pub draft: Draft,
    pub message: String,
    pub author: Identity,
    pub committer: Identity,
    pub at: Timestamp,
}

pub struct BareClone {
    repository: Repository,
    folder: PathBuf,
    remote: Remote,
    branch: String,
}

impl BareClone {
    pub fn open(folder: PathBuf, remote: Remote, branch: String) -> Result<Self> {
        let repository = Repository::open_bare(&folder).or_else(|_| start_afresh(&folder))?;
        Ok(Self { repository, folder, remote, branch })
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// Fetches the base branch and gives its head.
    pub fn fetch(&mut self) -> Result<Oid> {
        // A lock file is one that a killed process left, since only we use this clone.
        let is_locked = self.folder.join(format!("{FETCHED}.lock")).exists();
        let packs = fs::read_dir(self.folder.join("objects/pack")).map(Iterator::count);
        if is_locked || !packs.is_ok_and(|files| files <= MOST_PACK_FILES) {
            self.repository = start_afresh(&self.folder)?;
        }
        let refspec = format!("+refs/heads/{}:{FETCHED}", self.branch);
        despite_vanishing_branches(|| self.remote.fetch(&self.repository, &refspec))?;
        self.repository.refname_to_id(FETCHED).map_err(|error| match error.code() {
            git2::ErrorCode::NotFound => Error::NoSuchBranch(self.branch.clone()),
            _ => error.into(),
        })
    }

    pub fn commit(&self, new: &NewCommit) -> Result<Oid> {
        let base = self.repository.find_commit(new.draft.base)?;
        let tree = self.tree_with(&new.draft)?;
        let (author, committer) = (new.author.signature(new.at)?, new.committer.signature(new.at)?);
        Ok(self.repository.commit(None, &author, &committer, &new.message, &tree, &[&base])?)
    }

    /// Whether merging an earlier draft into a later one's base gives just the later one.
    pub fn merges_into(&self, earlier: &Draft, later: &Draft) -> Result<bool> {
        let repository = &self.repository;
        let base_of = |draft: &Draft| repository.find_commit(draft.base)?.tree();
        if earlier.base != later.base
            && !repository.graph_descendant_of(later.base, earlier.base)?
        {
            return Ok(false);
        }
        if earlier.files == later.files {
            return Ok(true);
        }
        let proposed = self.tree_with(earlier)?;
        let mut merged =
            repository.merge_trees(&base_of(earlier)?, &base_of(later)?, &proposed, None)?;
        let wanted = self.tree_with(later)?;
        Ok(!merged.has_conflicts() && merged.write_tree_to(repository)? == wanted.id())
    }

    fn tree_with(&self, Draft { base, files, .. }: &Draft) -> Result<Tree<'_>> {
        let repository = &self.repository;
        let base = repository.find_commit(*base)?.tree()?;
        let mut update = TreeUpdateBuilder::new();
        let executable = i32::from(FileMode::BlobExecutable);
        for file in files {
            if file.action == Action::Delete {
                update.remove(file.path.as_str());
                continue;
            }
            let mode = match base.get_path(Path::new(&file.path)) {
                Ok(entry) if entry.filemode() == executable => FileMode::BlobExecutable,
                _ => FileMode::Blob,
            };
            update.upsert(file.path.as_str(), repository.blob(file.content.as_bytes())?, mode);
        }
        Ok(repository.find_tree(update.create_updated(repository, &base)?)?)
    }

    pub fn push(&self, proposal: &Proposal) -> Result<()> {
        despite_vanishing_branches(|| self.remote.push(&self.repository, proposal))
    }
}

/// With a repository on this machine, libgit2 lists its branches and then reads each. It fails if
/// one is deleted in between, as happens after every merge.
fn despite_vanishing_branches(call: impl Fn() -> Result<()>) -> Result<()> {
    call.retry(ConstantBuilder::new().with_delay(Duration::ZERO).with_max_times(10))
        .sleep(std::thread::sleep)
        .when(|error| matches!(error, Error::Git(it) if it.class() == ErrorClass::Reference))
        .call()
}

fn start_afresh(folder: &Path) -> Result<Repository> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(Repository::init_bare(folder)?)
}

/// Creates a bare repository whose `branch` has one empty commit, unless it is there already.
pub fn ensure_bare_repository(folder: &Path, branch: &str, committer: &Identity) -> Result<()> {
    let repository = Repository::open_bare(folder).or_else(|_| {
        Repository::init_opts(folder, RepositoryInitOptions::new().bare(true).initial_head(branch))
    })?;
    let reference = format!("refs/heads/{branch}");
    if repository.find_reference(&reference).is_err() {
        let empty = repository.find_tree(repository.treebuilder(None)?.write()?)?;
        let who = committer.signature(Timestamp::now())?;
        repository.commit(Some(&reference), &who, &who, "Start the repository\n", &empty, &[])?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fetch_survives_branches_being_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let origin = folder.path().join("origin.git");
        ensure_bare_repository(&origin, "main", &Identity::default()).unwrap();
        let remote = Remote::local(origin.to_str().unwrap().to_owned());
        let mut clone =
            BareClone::open(folder.path().join("clone.git"), remote, "main".into()).unwrap();
        let head = clone.fetch().unwrap();

        let server = Repository::open_bare(&origin).unwrap();
        for _ in 0..40 {
            let names = (0..5).map(|n| format!("refs/heads/merged-{n}"));
            let branches: Vec<_> =
                names.map(|it| server.reference(&it, head, true, "").unwrap()).collect();
            std::thread::scope(|threads| {
                let fetching = threads.spawn(|| clone.fetch());
                branches.into_iter().for_each(|mut branch| branch.delete().unwrap());
                assert_eq!(fetching.join().unwrap().unwrap(), head);
            });
        }
    }
}
