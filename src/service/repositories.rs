//! The repositories: their forges' webhooks, and what is amiss in them.

use std::sync::Arc;

use axum::http::HeaderMap;

use super::repository::Forges;
use crate::inventory::{Inventory, Layout};
use crate::model::{Caller, Problem, Target};
use crate::planner::Viewer;
use crate::policy::{Access, Right};
use crate::store::Store;
use crate::tasks::Tasks;

pub struct Repositories {
    pub(super) forges: Arc<Forges>,
    pub(super) store: Store,
    pub(super) inventory: Arc<Inventory>,
    pub(super) access: Arc<Access>,
    pub(super) tasks: Tasks,
}

impl Repositories {
    /// A webhook only says where to look; nothing in it is believed. `forge` is a repository's
    /// name, or a kind of forge.
    pub async fn take_webhook(
        &self,
        forge: &str,
        headers: &HeaderMap,
        body: &[u8],
    ) -> Result<(), Problem> {
        let meant =
            self.forges.0.iter().filter(|(name, it)| *name == forge || it.forge.kind() == forge);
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
                self.tasks.spawn_once("fetch after a webhook", async move {
                    drop(branch.refresh().await)
                });
            }
            self.store.wake_pulls(name, &signal.pulls, &signal.heads).await?;
            self.store.wake_foreign(name, &signal.pulls).await?;
        }
        Ok(())
    }

    /// Files belong to no namespace, so this is for the admins of a whole control plane.
    pub fn layouts(&self, caller: &Caller) -> Result<Vec<Layout>, Problem> {
        self.access.require_somewhere(caller, Right::Admin)?;
        let viewer = Viewer { inventory: &self.inventory, access: &self.access, caller };
        let branches = self
            .inventory
            .branches
            .iter()
            .filter(|(target, _)| viewer.has_on_all_of(Right::Admin, target));
        Ok(tokio::task::block_in_place(|| {
            branches.map(|(_, branch)| self.inventory.layout(branch)).collect()
        }))
    }
}
