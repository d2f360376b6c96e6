//! A base branch: a bare clone of it, the files of its commits, and commits on top of it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use git2::Oid;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::clone::{BareClone, Draft, NewCommit};
use super::files::{self, Changes};
use super::log::Log;
use super::{Error, Past, Remote, Result};
use crate::delivery::Tree;
use crate::model::{Proposal, Target};

pub struct Branch {
    pub target: Target,
    /// Where it is fetched from.
    pub url: String,
    /// libgit2 blocks, and its objects are for one thread at a time.
    bare: Arc<tokio::sync::Mutex<BareClone>>,
    folder: PathBuf,
    last_fetch: Mutex<Option<Fetch>>,
    head: Mutex<Option<Head>>,
    /// Empty until somebody asks for a history.
    log: Mutex<Log>,
}

#[derive(Clone, Copy)]
pub struct Head {
    pub commit: Oid,
    /// It holds all that was pushed before this time.
    pub current_at: Timestamp,
}

struct Fetch {
    began: Instant,
    ended: Instant,
    failure: Option<String>,
}

impl Branch {
    pub fn open(target: Target, remote: Remote, folder: PathBuf) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            url: remote.url.clone(),
            bare: Arc::new(BareClone::open(folder.clone(), remote, target.branch.clone())?.into()),
            target,
            folder,
            last_fetch: Mutex::default(),
            head: Mutex::default(),
            log: Mutex::default(),
        }))
    }

    /// None until the first fetch.
    pub fn head(&self) -> Option<Head> {
        *self.head.lock()
    }

    /// Why the head may be out of date.
    pub fn stale_reason(&self) -> Option<String> {
        match &*self.last_fetch.lock() {
            Some(fetch) => fetch.failure.clone(),
            None => Some("it has not been fetched yet".to_owned()),
        }
    }

    /// Returns once the head holds everything that was pushed before the call.
    pub async fn fetch(self: &Arc<Self>) -> Result<()> {
        let asked = Instant::now();
        self.with_clone(move |branch, clone| {
            // Callers who queued up behind one fetch share the next.
            match &*branch.last_fetch.lock() {
                Some(Fetch { failure: None, began, .. }) if *began >= asked => return Ok(()),
                // They share its failure too, or each would wait out a silent server in turn.
                Some(Fetch { failure: Some(why), ended, .. }) if *ended >= asked => {
                    return Err(Error::Shared(why.clone()));
                }
                _ => {}
            }
            let began = Instant::now();
            let current_at = Timestamp::now();
            let outcome =
                clone.fetch().map(|commit| *branch.head.lock() = Some(Head { commit, current_at }));
            let failure = outcome.as_ref().err().map(Error::to_string);
            *branch.last_fetch.lock() = Some(Fetch { began, ended: Instant::now(), failure });
            outcome
        })
        .await
    }

    /// A tree to fill with [`Self::changes`].
    pub fn empty_tree(&self) -> Tree {
        files::empty_tree(self.folder.clone())
    }

    pub async fn changes(self: &Arc<Self>, from: Option<Oid>, to: Oid) -> Result<Changes> {
        self.with_clone(move |_, clone| files::changes(clone.repository(), from, to)).await
    }

    /// The commits up to `head`. It blocks, and the first call reads them all.
    pub fn past(&self, head: Oid) -> Result<Past<'_>> {
        Past::open(&self.folder, &self.log, head)
    }

    /// The commit that the branch had before this one.
    pub async fn parent(self: &Arc<Self>, commit: Oid) -> Option<Oid> {
        self.with_clone(move |_, clone| Ok(clone.repository().find_commit(commit)?.parent_id(0)?))
            .await
            .ok()
    }

    /// Writes a commit into the clone. The same input always gives the same id.
    pub async fn commit(self: &Arc<Self>, commit: NewCommit) -> Result<String> {
        self.with_clone(move |_, clone| Ok(clone.commit(&commit)?.to_string())).await
    }

    /// Whether a pull request made from `earlier` would still give `later` when it is merged.
    pub async fn merges_into(self: &Arc<Self>, earlier: Draft, later: Draft) -> bool {
        let merged = self.with_clone(move |_, clone| clone.merges_into(&earlier, &later)).await;
        // After a forced push, a fresh clone lacks the earlier base.
        merged.unwrap_or(false)
    }

    /// Points the proposal's branch at its head, unless somebody else has pushed there.
    pub async fn push(self: &Arc<Self>, proposal: Proposal) -> Result<()> {
        self.with_clone(move |_, clone| clone.push(&proposal)).await
    }

    /// Whether `commit` is `tip` or an ancestor of it; none if the clone lacks either.
    pub async fn is_within(self: &Arc<Self>, commit: &str, tip: &str) -> Option<bool> {
        let (commit, tip) = (commit.parse::<Oid>().ok()?, tip.parse::<Oid>().ok()?);
        let within = self.with_clone(move |_, clone| {
            Ok(tip == commit || clone.repository().graph_descendant_of(tip, commit)?)
        });
        within.await.ok()
    }

    async fn with_clone<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &mut BareClone) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        // Those who queue behind a silent server must not use up the threads that plans need.
        let (branch, mut clone) = (self.clone(), self.bare.clone().lock_owned().await);
        tokio::task::spawn_blocking(move || work(&branch, &mut clone)).await?
    }
}
