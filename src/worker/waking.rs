//! Turns changes in Git and on the clusters into woken jobs.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use jiff::Timestamp;

use super::request::recall_rollouts;
use super::runtime::pause_after;
use super::singletons::{BATCH, RETENTION, sort_out};
use crate::model::{Action, Change, Changed, Phase, ResourceId};
use crate::service::Backend;
use crate::store;

/// Every replica does this for its own view, since a job may have run on one that was behind.
pub(super) async fn wake_on_changes(backend: Arc<Backend>) {
    let store = &backend.store;
    let mut batches = backend.inventory.changes().ready_chunks(BATCH);
    while let Some(batch) = batches.next().await {
        let delivery = batch.contains(&Changed::Delivery);
        let (resources, everything) = sort_out(batch);
        let wake = async || {
            if delivery {
                store.wake_those_in(Phase::Syncing).await?;
            }
            let mut resources = Vec::from_iter(resources.clone());
            if everything {
                recall_rollouts(&backend).await?;
                store.wake_all().await?;
                resources.extend(perhaps_merged_late(&backend).await?);
            }
            store.wake_for(&resources).await
        };
        while let Err(error) = wake().await {
            pause_after("wake jobs", error).await;
        }
    }
}

/// So that no reader has much to catch up on.
pub(super) async fn keep_directory(backend: Arc<Backend>) {
    loop {
        if backend.inventory.unreadiness().is_none() {
            backend.planner.directory.read(|_| ()).await;
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

/// Ended requests have no job, and one may have been merged while we were away.
async fn perhaps_merged_late(backend: &Backend) -> store::Result<Vec<ResourceId>> {
    let (store, mut found) = (&backend.store, Vec::new());
    for id in store.abandoned_since(Timestamp::now() - RETENTION).await? {
        let deletes = |it: &Change| it.resource == id && it.action() == Action::Delete;
        if !backend.inventory.manifests(&id).is_empty()
            || store
                .requests_for(&id)
                .await?
                .first()
                .is_some_and(|it| it.changes.iter().any(deletes))
        {
            found.push(id);
        }
    }
    Ok(found)
}
