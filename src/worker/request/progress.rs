//! How one merged change is doing on the cluster.

use serde_json::Value;

use super::parts::{look, undermined};
use crate::health::Tree;
use crate::inventory::{Inventory, with_namespace};
use crate::lifecycle::{Progress, Stage};
use crate::model::{Change, Diagnosis, Health, Request, Status, WhoActs};

pub(super) fn arrival(
    inventory: &Inventory,
    request: &Request,
    change: &Change,
    merged: &Value,
) -> Progress {
    let id = &change.resource;
    let report = match look(inventory, request, change) {
        Ok(report) => report.filter(|it| it.live().is_some()),
        Err(why) => return unreadable(&why),
    };
    let Some(report) = report else {
        return Progress::undelivered(Health::Missing, format!("{id} to appear on the cluster"));
    };
    if let Some(field) = inventory.behind_change(change, merged, &report.root.unpack()) {
        return Progress::undelivered(
            Health::Progressing,
            format!("{field} of {id} to change on the cluster"),
        );
    }

    let tree = &report.tree;
    arrived(undermined(request, tree).unwrap_or_else(|| tree.status.clone()), tree)
}

/// Follows a deletion until nothing of the resource is left.
pub(super) fn removal(inventory: &Inventory, request: &Request, change: &Change) -> Progress {
    let report = match look(inventory, request, change) {
        Err(why) => return unreadable(&why),
        Ok(None) => {
            return Progress { status: Health::Ready.into(), stage: Stage::Arrived([].into()) };
        }
        Ok(Some(report)) => report,
    };
    let tree = &report.tree;
    if tree.status.health == Health::Deleting {
        return arrived(tree.status.clone(), tree);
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
    Progress::undelivered(status, format!("{} to be pruned from the cluster", change.resource))
}

fn unreadable(why: &str) -> Progress {
    Progress::unknown(format!("the cluster to be in sight: {why}"))
}

fn arrived(status: Status, tree: &Tree) -> Progress {
    let status = with_namespace(status, tree);
    let at_work = tree.at_work().filter(|node| node.depth > 0).map(|node| node.id.kind.to_string());
    Progress { status, stage: Stage::Arrived(at_work.collect()) }
}
