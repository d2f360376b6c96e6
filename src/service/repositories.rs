//! The repositories: their forges' webhooks, and what is amiss in them.

use std::collections::BTreeSet;
use std::time::Duration;

use axum::http::HeaderMap;
use futures::stream::{self, Stream, StreamExt};

use super::{Estate, Service};
use crate::forge::Forge;
use crate::git::{Branch, Kustomization};
use crate::manifest::{self, Document};
use crate::model::{Action, Caller, Change, FileChange, Problem, ResourceId, Target};
use crate::policy::Right;

pub struct Repository {
    pub forge: Box<dyn Forge>,
    /// How often it is asked for news.
    pub poll: Duration,
}

/// A base branch as we last read it.
pub struct Survey {
    pub target: Target,
    pub commit: Option<String>,
    pub stale: Option<String>,
    /// Each file that does not parse, and why.
    pub unreadable: Vec<(String, String)>,
    /// Each resource that has several manifests, and their paths.
    pub duplicates: Vec<(ResourceId, Vec<String>)>,
}

impl Service {
    pub fn repository(&self, name: &str) -> Result<&Repository, Problem> {
        let gone =
            || Problem::unavailable(format!("the repository {name} is no longer configured"));
        self.repositories.get(name).ok_or_else(gone)
    }

    /// A webhook only says where to look; nothing in it is believed. `forge` is a repository's
    /// name, or a kind of forge.
    pub async fn take_webhook(
        &self,
        forge: &str,
        headers: &HeaderMap,
        body: &[u8],
    ) -> Result<(), Problem> {
        let meant = self
            .repositories
            .iter()
            .filter(|(name, it)| *name == forge || it.forge.kind() == forge);
        let signed: Vec<_> = meant
            .filter_map(|(name, it)| Some((name, it.forge.read_webhook(headers, body).ok()?)))
            .collect();
        if signed.is_empty() {
            return Err(Problem::unauthenticated(
                "the webhook is not signed with the secret of such a repository",
            ));
        }
        for (name, signal) in signed {
            let pushed =
                signal.pushed_branch.map(|branch| Target { repository: name.clone(), branch });
            if let Some(branch) = pushed.and_then(|it| self.estate.branches.get(&it)).cloned() {
                // A forge waits only seconds for its answer, and the poll covers a failure.
                tokio::spawn(async move { branch.refresh().await });
            }
            self.store.wake_pulls(name, &signal.pulls, &signal.heads).await?;
        }
        Ok(())
    }

    /// A file may hold other documents too, which only those see who may read everything.
    pub fn shown_files(
        &self,
        caller: &Caller,
        changes: &[Change],
        mut files: Vec<FileChange>,
    ) -> Vec<FileChange> {
        if changes.iter().all(|it| {
            self.access.allows_everywhere(caller, Right::Read, &it.resource.control_plane)
        }) {
            return files;
        }
        for file in files
            .iter_mut()
            .filter(|it| it.action == Action::Update && !Kustomization::is_named(&it.path))
        {
            let is_own = |found: &Document| changes.iter().any(|it| it.new == found.object);
            if !manifest::read(file.content.as_bytes()).is_ok_and(|all| all.iter().all(is_own)) {
                let changed = file.diff.split_inclusive('\n').filter(|line| !line.starts_with(' '));
                (file.diff, file.content, file.withheld) = (changed.collect(), String::new(), true);
            }
        }
        files
    }

    /// Files belong to no namespace, so this is for the admins of a whole control plane.
    pub fn surveys(&self, caller: &Caller) -> Result<Vec<Survey>, Problem> {
        self.access.require_somewhere(caller, Right::Admin)?;
        let is_theirs = |branch: &&Branch| {
            let mut own = self.estate.placements.0.iter().filter(|it| it.target == branch.target);
            own.all(|it| self.access.allows_everywhere(caller, Right::Admin, &it.control_plane))
        };
        let branches = self.estate.branches.values().map(AsRef::as_ref).filter(is_theirs);
        Ok(branches.map(|branch| self.estate.survey(branch)).collect())
    }
}

impl Estate {
    /// Ticks whenever a base branch of the repository moves, and never ends.
    pub fn commits_in(&self, repository: &str) -> impl Stream<Item = ()> + Unpin + use<> {
        let own = self.branches.values().filter(|it| it.target.repository == repository);
        let moves = own.map(|branch| super::estate::received(branch.changes()).boxed());
        stream::select_all(moves).ready_chunks(64).map(drop).chain(stream::pending())
    }

    fn survey(&self, branch: &Branch) -> Survey {
        let repeated: BTreeSet<_> = {
            let index = branch.index();
            index
                .namesakes()
                .filter_map(|entry| self.locate(&branch.target, &index, entry))
                .collect()
        };
        let paths = |id: ResourceId| {
            let paths: Vec<_> =
                self.manifests(&id).iter().map(|it| it.entry.path.clone()).collect();
            (paths.len() > 1).then_some((id, paths))
        };
        let duplicates = repeated.into_iter().filter_map(paths).collect();
        let stale = branch.trouble();
        let index = branch.index();
        Survey {
            target: branch.target.clone(),
            commit: index.commit.map(|it| it.to_string()),
            stale,
            unreadable: index
                .unreadable()
                .map(|(path, why)| (path.to_owned(), why.to_owned()))
                .collect(),
            duplicates,
        }
    }
}
