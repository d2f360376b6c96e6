//! Turns changes in Git and on the clusters into woken jobs and announced health.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use futures::StreamExt;
use jiff::{SignedDuration, Timestamp};
use tokio_util::sync::CancellationToken;

use super::changed::{BATCH, ChangedResources, sort_out};
use super::{Worker, pause_after};
use crate::model::{Action, Change, Changed, Health, Phase, ResourceId, Status, WhoActs};
use crate::store::{self, HealthRecord, Job, JobKind};

/// How long events and idempotency keys are kept.
const RETENTION: SignedDuration = SignedDuration::from_hours(30 * 24);
const PRUNE_EVERY: Duration = Duration::from_secs(3600);

impl Worker {
    /// Every replica does this for its own view, since a job may have run on one that was behind.
    pub(super) async fn wake_on_changes(&self) {
        let store = &self.service.store;
        let mut batches = self.service.inventory.changes().ready_chunks(BATCH);
        while let Some(batch) = batches.next().await {
            let delivery = batch.contains(&Changed::Delivery);
            let (resources, everything) = sort_out(batch);
            let wake = async || {
                if delivery {
                    store.wake_those_in(Phase::Syncing).await?;
                }
                let mut resources = Vec::from_iter(resources.clone());
                if everything {
                    self.recall_deletions().await?;
                    store.wake_all().await?;
                    resources.extend(self.perhaps_merged_late().await?);
                }
                store.wake_for(&resources).await
            };
            while let Err(error) = wake().await {
                pause_after("wake jobs", error).await;
            }
        }
    }

    pub(super) async fn keep_directory(&self) {
        loop {
            let service = self.service.clone();
            let _ = tokio::task::spawn_blocking(move || service.refresh_directory()).await;
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }

    /// Ended requests have no job, and one may have been merged while we were away.
    async fn perhaps_merged_late(&self) -> store::Result<Vec<ResourceId>> {
        let (store, mut found) = (&self.service.store, Vec::new());
        for id in store.abandoned_since(Timestamp::now() - RETENTION).await? {
            let deletes = |it: &Change| it.resource == id && it.action() == Action::Delete;
            if !self.service.inventory.manifests(&id).is_empty()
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

    /// One replica at a time announces health, so that each change is told once.
    pub(super) async fn announce_when_leased(&self, shutdown: &CancellationToken) {
        let announce = |job| async move { self.announce(&job).await };
        self.on_duty(JobKind::Announce, "", shutdown, announce).await;
    }

    async fn announce(&self, job: &Job) -> store::Result<()> {
        let (store, inventory) = (&self.service.store, &self.service.inventory);
        let mut resources_changed = ChangedResources::new(inventory);
        let mut announced = store.announced_health().await?;
        let mut pruned: Option<Instant> = None;
        loop {
            let resources = resources_changed.next(announced.keys()).await;
            // What seems gone may have parts that only a request remembers.
            let seems_gone =
                |id| inventory.report(id).is_none() && inventory.manifests(id).is_empty();
            if resources.iter().any(|id| announced.contains_key(id) && seems_gone(id)) {
                self.recall_deletions().await?;
            }
            self.announce_differences(job, resources, &mut announced).await?;

            if pruned.is_none_or(|at| at.elapsed() > PRUNE_EVERY) {
                store.prune(Timestamp::now() - RETENTION).await?;
                pruned = Some(Instant::now());
            }
        }
    }

    async fn announce_differences(
        &self,
        job: &Job,
        resources: BTreeSet<ResourceId>,
        announced: &mut BTreeMap<ResourceId, HealthRecord>,
    ) -> store::Result<()> {
        let mut news = Vec::new();
        for id in resources {
            let Some(resource) = self.service.inventory.root(&id) else {
                news.extend(announced.remove(&id).map(|before| (id, before.scope, None, None)));
                continue;
            };
            // The list of a kind that has just been discovered is no news, and ends in a change.
            if resource.report.as_ref().is_some_and(|it| it.tree.is_loading()) {
                continue;
            }
            // What passes by itself comes and goes too often to be news.
            let Status { health, diagnosis } = &resource.status;
            let lasting = diagnosis.as_ref().filter(|it| it.who_acts != WhoActs::Nobody);
            let now = HealthRecord {
                health: *health,
                cause: lasting.map(|it| it.cause.clone()),
                scope: resource.scope(),
            };
            if announced
                .get(&id)
                .is_none_or(|it| (it.health, &it.cause) != (now.health, &now.cause))
            {
                if now.health == Health::Failing {
                    self.service.metrics.count_failure(&resource);
                }
                news.push((id.clone(), now.scope.clone(), Some(now.health), now.cause.clone()));
            }
            announced.insert(id, now);
        }
        for batch in news.chunks(BATCH) {
            self.service.store.announce_health(job, batch).await?;
        }
        Ok(())
    }
}
