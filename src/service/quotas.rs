//! How much of its quotas each team uses.

use std::sync::Arc;

use crate::model::{Caller, Problem, Scope};
use crate::planner::{Planner, TeamUsage};
use crate::policy::Right;
use crate::store::{self, Store};

pub struct Quotas {
    pub(super) store: Store,
    pub(super) planner: Arc<Planner>,
}

impl Quotas {
    pub async fn list(&self, caller: &Caller) -> Result<Vec<TeamUsage<'_>>, Problem> {
        self.planner.access.require_somewhere(caller, Right::Read)?;
        let is_readable = |scope: &Scope| self.planner.access.allows(caller, Right::Read, scope);
        Ok(usages(&self.store, &self.planner, is_readable).await?)
    }
}

/// Of the teams whose whole share is readable.
pub(super) async fn usages<'a>(
    store: &Store,
    planner: &'a Planner,
    is_readable: impl Fn(&Scope) -> bool,
) -> store::Result<Vec<TeamUsage<'a>>> {
    let fetched = planner.fetched_for(planner.guardrails.quotas.values());
    let Some(since) = fetched.since() else { return Ok(Vec::new()) };
    let pending = store.pending(since).await?;
    Ok(tokio::task::block_in_place(|| planner.usages(is_readable, &fetched, &pending)))
}
