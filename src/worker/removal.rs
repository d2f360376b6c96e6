//! Following a merged deletion until nothing of the resource is left.

use super::rollout::Rollout;
use crate::model::{Change, Health};
use crate::service::Estate;

/// `ready` stands for "gone".
pub(super) fn removal(estate: &Estate, Change { resource, .. }: &Change) -> Rollout {
    let (live, sight) = estate.live(resource);
    match (live, sight.trouble()) {
        (_, Some(why)) => {
            Rollout::pending(Health::Unknown, format!("the cluster to be in sight: {why}"))
        }
        (Some(live), _) if live["metadata"]["deletionTimestamp"].is_null() => Rollout::pending(
            Health::Progressing,
            format!("{resource} to be pruned from the cluster"),
        ),
        (Some(_), _) => Rollout { status: Health::Deleting.into(), pending: None },
        (None, _) => Rollout { status: Health::Ready.into(), pending: None },
    }
}
