//! The repositories: their forges' webhooks, and what is amiss in them.

use std::time::Duration;

use axum::http::HeaderMap;

use super::Service;
use super::branch_rules::BranchRules;
use crate::forge::Forge;
use crate::inventory::Layout;
use crate::model::{Accounts, Caller, Problem, Target};
use crate::policy::Right;

pub struct Repository {
    pub forge: Box<dyn Forge>,
    /// How often it is asked for news.
    pub poll: Duration,
    pub accounts: Accounts,
    pub(super) rules: BranchRules,
}

impl Repository {
    pub fn new(forge: Box<dyn Forge>, poll: Duration, accounts: Accounts) -> Self {
        Self { forge, poll, accounts, rules: BranchRules::default() }
    }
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
            self.store.wake_foreign(name, &signal.pulls).await?;
        }
        Ok(())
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
