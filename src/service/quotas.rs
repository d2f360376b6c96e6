//! How much of its quotas each team uses.

use std::sync::Arc;

use crate::model::{Caller, Problem};
use crate::planner::{Planner, TeamUsage};
use crate::policy::Right;
use crate::store::Store;

pub struct Quotas {
    pub(super) store: Store,
    pub(super) planner: Arc<Planner>,
}

impl Quotas {
    pub async fn list(&self, caller: &Caller) -> Result<Vec<TeamUsage<'_>>, Problem> {
        self.planner.access.require_somewhere(caller, Right::Read)?;
        let fetched = self.planner.fetched_for(self.planner.guardrails.quotas.values());
        let Some(since) = fetched.since() else { return Ok(Vec::new()) };
        let pending = self.store.pending(since).await?;
        Ok(tokio::task::block_in_place(|| self.planner.usages(caller, &fetched, &pending)))
    }
}
