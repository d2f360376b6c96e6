//! Turns changes in Git and on the clusters into woken jobs and announced health.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use futures::StreamExt;
use jiff::{SignedDuration, Timestamp};
use tokio_util::sync::CancellationToken;

use super::{Worker, pause_after};
use crate::model::{Changed, ResourceId, WhoActs};
use crate::store::{self, HealthRecord, Job, JobKind};

const BATCH: usize = 512;
/// How long events and idempotency keys are kept.
const RETENTION: SignedDuration = SignedDuration::from_hours(30 * 24);
const PRUNE_EVERY: Duration = Duration::from_secs(3600);

impl Worker {
    /// Every replica does this for its own view, since a job may have run on one that was behind.
    pub(super) async fn wake_on_changes(&self) {
        let store = &self.service.store;
        let mut batches = self.service.estate.changes().ready_chunks(BATCH);
        while let Some(batch) = batches.next().await {
            let delivery = batch.contains(&Changed::Delivery);
            let (resources, everything) = sort_out(batch);
            let wake = async || {
                if delivery {
                    store.wake_undelivered().await?;
                }
                let mut resources = Vec::from_iter(resources.clone());
                if everything {
                    self.recall_deletions().await?;
                    store.wake_all().await?;
                    // Ended requests have no job, and one may have been merged while we were away.
                    let abandoned = store.abandoned_since(Timestamp::now() - RETENTION).await?;
                    resources.extend(
                        abandoned
                            .into_iter()
                            .filter(|id| !self.service.estate.manifests(id).is_empty()),
                    );
                }
                store.wake_for(&resources).await
            };
            while let Err(error) = wake().await {
                pause_after("wake jobs", error).await;
            }
        }
    }

    /// One replica at a time announces health, so that each change is told once.
    pub(super) async fn announce_when_leased(&self, shutdown: &CancellationToken) {
        self.on_duty(
            JobKind::Announce,
            "",
            shutdown,
            |job| async move { self.announce(&job).await },
        )
        .await;
    }

    async fn announce(&self, job: &Job) -> store::Result<()> {
        let (store, estate) = (&self.service.store, &self.service.estate);
        let mut batches = estate.changes().ready_chunks(BATCH);
        let mut announced = store.announced_health().await?;
        let mut surveyed = BTreeSet::new();
        let mut pruned: Option<Instant> = None;
        while let Some(batch) = batches.next().await {
            let (mut resources, everything) = sort_out(batch);
            // A half-loaded view would report as gone what it has not seen yet.
            let loaded: BTreeSet<_> = estate
                .planes
                .values()
                .filter(|it| estate.has_loaded(it))
                .map(|it| &it.name)
                .collect();
            if !loaded.is_subset(&surveyed) {
                self.recall_deletions().await?;
            }
            for plane in
                estate.planes.values().filter(|it| everything || !surveyed.contains(&it.name))
            {
                resources.extend(estate.names(plane));
                resources
                    .extend(announced.keys().filter(|id| id.control_plane == plane.name).cloned());
            }
            resources.retain(|id| loaded.contains(&id.control_plane));
            surveyed = loaded;
            self.announce_differences(job, resources, &mut announced).await?;

            if pruned.is_none_or(|at| at.elapsed() > PRUNE_EVERY) {
                store.prune(Timestamp::now() - RETENTION).await?;
                pruned = Some(Instant::now());
            }
        }
        Ok(())
    }

    async fn announce_differences(
        &self,
        job: &Job,
        resources: BTreeSet<ResourceId>,
        announced: &mut BTreeMap<ResourceId, HealthRecord>,
    ) -> store::Result<()> {
        let mut news = Vec::new();
        for id in resources {
            let root = self.service.estate.root(&id);
            // The list of a kind that has just been discovered is no news, and will end in a change.
            if root
                .as_ref()
                .and_then(|it| it.report.as_ref())
                .is_some_and(|it| it.tree.is_loading())
            {
                continue;
            }
            let now = root.map(|it| HealthRecord {
                health: it.status.health,
                scope: it.scope(),
                // What passes by itself comes and goes too often to be news.
                cause: it
                    .status
                    .diagnosis
                    .filter(|it| it.who_acts != WhoActs::Nobody)
                    .map(|it| it.cause),
            });
            match (announced.remove(&id), &now) {
                (Some(before), Some(now))
                    if (before.health, &before.cause) == (now.health, &now.cause) => {}
                (_, Some(now)) => {
                    news.push((id.clone(), now.scope.clone(), Some(now.health), now.cause.clone()))
                }
                (Some(before), None) => news.push((id.clone(), before.scope, None, None)),
                (None, None) => {}
            }
            announced.extend(now.map(|now| (id, now)));
        }
        for batch in news.chunks(BATCH) {
            self.service.store.announce_health(job, batch).await?;
        }
        Ok(())
    }
}

/// The resources named, and whether everything may have changed.
fn sort_out(batch: Vec<Changed>) -> (BTreeSet<ResourceId>, bool) {
    let everything = batch.contains(&Changed::Everything);
    let named = batch.into_iter().filter_map(|changed| match changed {
        Changed::Resource(id) => Some(id),
        Changed::Delivery | Changed::Everything => None,
    });
    (named.collect(), everything)
}
