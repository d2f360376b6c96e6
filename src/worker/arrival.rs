//! How one merged change is doing on the cluster.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::Value;

use super::parts::look;
use crate::health::{Judge, Tree};
use crate::inventory::Inventory;
use crate::model::{Change, Health, Phase, Request, Status};

pub(super) struct Rollout {
    pub status: Status,
    pub stage: Stage,
}

/// Each text follows "Waiting for".
pub(super) enum Stage {
    /// We cannot tell.
    Unseen(String),
    /// The GitOps tool has yet to bring it.
    Undelivered(String),
    /// The cluster has it, and objects of these kinds are on their way without trouble.
    Arrived(BTreeSet<String>),
}

impl Rollout {
    pub fn unseen(what: String) -> Self {
        Self { status: Health::Unknown.into(), stage: Stage::Unseen(what) }
    }

    pub fn out_of_sight(why: &str) -> Self {
        Self::unseen(format!("the cluster to be in sight: {why}"))
    }

    pub fn undelivered(status: impl Into<Status>, what: String) -> Self {
        Self { status: status.into(), stage: Stage::Undelivered(what) }
    }

    pub fn arrived(status: Status, tree: &Tree) -> Self {
        let at_work = tree.at_work().filter(|it| it.depth > 0).map(|it| it.id.kind.clone());
        Self { status, stage: Stage::Arrived(at_work.collect()) }
    }

    pub fn pending(&self) -> Option<&str> {
        match &self.stage {
            Stage::Unseen(what) | Stage::Undelivered(what) => Some(what),
            Stage::Arrived(_) => None,
        }
    }
}

pub(super) fn arrival(
    inventory: &Inventory,
    request: &Request,
    change: &Change,
    merged: &Value,
) -> Rollout {
    let id = &change.resource;
    let report = match look(inventory, request, change) {
        Ok(report) => report.filter(|it| it.live().is_some()),
        Err(why) => return Rollout::out_of_sight(&why),
    };
    let Some(report) = report else {
        return Rollout::undelivered(Health::Missing, format!("{id} to appear on the cluster"));
    };
    if let Some(field) = inventory.behind_change(change, merged, &report.root.unpack()) {
        return Rollout::undelivered(
            Health::Progressing,
            format!("{field} of {id} to change on the cluster"),
        );
    }

    // The tree knows which fields the update changed only if this process saw it happen.
    let tree = &report.tree;
    let is_quiet = tree.status.health <= Health::Progressing && tree.status.diagnosis.is_none();
    let lag = request.progress.known_parts_of(id).filter(|_| is_quiet).and_then(|known| {
        let now = Timestamp::now();
        let since = request.progress.timeline.iter().find(|it| it.phase == Phase::Provisioning);
        Judge::new(&inventory.standards, None, now).await_cloud(
            tree,
            &known.baselines,
            since.map_or(now, |it| it.at),
        )
    });
    Rollout::arrived(lag.unwrap_or_else(|| tree.status.clone()), tree)
}
