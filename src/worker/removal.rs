//! Following a merged deletion until nothing of the resource is left.

use super::arrival::{Rollout, Stage};
use super::parts::look;
use crate::inventory::Inventory;
use crate::model::{Change, Diagnosis, Health, Request, Status, WhoActs};

/// `ready` stands for "gone".
pub(super) fn removal(inventory: &Inventory, request: &Request, change: &Change) -> Rollout {
    let report = match look(inventory, request, change) {
        Err(why) => return Rollout::out_of_sight(&why),
        Ok(None) => {
            return Rollout { status: Health::Ready.into(), stage: Stage::Arrived([].into()) };
        }
        Ok(Some(report)) => report,
    };
    let tree = &report.tree;
    if tree.status.health == Health::Deleting {
        return Rollout::arrived(tree.status.clone(), tree);
    }
    let status = match tree.root().object().filter(|it| it.is_held_by_usage) {
        Some(root) => {
            let state = "is kept by a Usage. Delete that, or what uses it, first";
            let diagnosis =
                Diagnosis::of(&root.id, Diagnosis::DELETION_BLOCKED, WhoActs::Requester, state);
            Status { health: Health::Failing, diagnosis: Some(diagnosis.into()) }
        }
        None => Health::Progressing.into(),
    };
    Rollout::undelivered(status, format!("{} to be pruned from the cluster", change.resource))
}
