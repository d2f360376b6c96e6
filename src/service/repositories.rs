//! The repositories: their forges' webhooks, and what is amiss in them.

use std::time::Duration;

use axum::http::HeaderMap;
use serde_json::Value;

use super::Service;
use crate::delivery::{File, Kustomization};
use crate::forge::Forge;
use crate::inventory::Layout;
use crate::model::{Action, Caller, Change, FileChange, Problem, Target, kind_of};
use crate::policy::Right;

pub struct Repository {
    pub forge: Box<dyn Forge>,
    /// How often it is asked for news.
    pub poll: Duration,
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
            if let Some(branch) = pushed.and_then(|it| self.inventory.branches.get(&it)).cloned() {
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
        for file in files.iter_mut().filter(|it| it.action == Action::Update) {
            if !is_all_own(file, changes) {
                let changed = file.diff.split_inclusive('\n').filter(|line| !line.starts_with(' '));
                (file.diff, file.content, file.withheld) = (changed.collect(), String::new(), true);
            }
        }
        files
    }

    /// Files belong to no namespace, so this is for the admins of a whole control plane.
    pub fn layouts(&self, caller: &Caller) -> Result<Vec<Layout>, Problem> {
        self.access.require_somewhere(caller, Right::Admin)?;
        let is_theirs = |target: &Target| {
            let mut own = self.inventory.placements.0.iter().filter(|it| it.target == *target);
            own.all(|it| self.access.allows_everywhere(caller, Right::Admin, &it.control_plane))
        };
        let branches = self.inventory.branches.iter().filter(|(target, _)| is_theirs(target));
        Ok(branches.map(|(_, branch)| self.inventory.layout(branch)).collect())
    }
}

/// Whether a file tells of nothing but the changes' resources: it is their manifest or patch, or
/// a mere list of files.
fn is_all_own(file: &FileChange, changes: &[Change]) -> bool {
    let read = File::new(&file.path, file.content.clone().into_bytes());
    if Kustomization::is_named(&file.path) {
        return read.only_lists();
    }
    let is_own = |document: &Value| {
        let (metadata, kind) = (&document["metadata"], kind_of(document));
        changes.iter().any(|Change { resource, .. }| {
            let is_there = metadata["namespace"].is_null()
                || metadata["namespace"].as_str() == resource.namespace.as_deref();
            kind.as_ref() == Some(&resource.product)
                && metadata["name"] == *resource.name
                && is_there
        })
    };
    read.fault.is_none() && !read.documents.is_empty() && read.documents.iter().all(|it| is_own(it))
}
