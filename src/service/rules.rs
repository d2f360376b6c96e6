//! Replacing the policies and the prices while the service runs.

use std::sync::Arc;

use super::metrics::Metrics;
use crate::model::{AuditAction, AuditEntry, Code, Phase, Problem, ProblemKind};
use crate::planner::{Planner, Rulebook};
use crate::store::{self, Store};

#[derive(Clone)]
pub struct Rules {
    pub(super) store: Store,
    pub(super) planner: Arc<Planner>,
    pub(super) metrics: Arc<Metrics>,
}

impl Rules {
    /// Files that cannot be read leave the last good ones in force.
    pub async fn reload(&self, read: anyhow::Result<Rulebook>) -> store::Result<()> {
        self.metrics.set_rules_stale(read.is_err());
        let entry = match read {
            Ok(rulebook) => {
                let names = Vec::from_iter(rulebook.policies.names()).join(", ");
                self.planner.guardrails.replace(rulebook);
                self.store.wake_all().await?;
                self.store.wake_those_in(Phase::InReview).await?;
                AuditEntry::new(
                    AuditAction::LoadRules,
                    None,
                    &format!("The policies are now: {names}"),
                )
            }
            Err(error) => {
                let detail = format!("The policies and prices stay as they were: {error:#}");
                tracing::error!("{detail}");
                let problem = Problem::new(ProblemKind::Invalid, Code::BadFile, detail);
                AuditEntry::refusal(AuditAction::LoadRules, None, &problem)
            }
        };
        self.store.audit(&entry).await
    }
}
