//! Running the playbooks, on one replica at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::Worker;
use super::rounds::Rounds;
use crate::model::{self, Fix, Health, ReadyManifests, ResourceId};
use crate::service::Resource;
use crate::store::{self, Job};

/// A fix's request and a cool-down can end with no change to the resource.
const LONGEST_RECHECK_SECONDS: u32 = 30;
const TICK: Duration = Duration::from_millis(500);

struct Healer<'a> {
    worker: &'a Worker,
    job: &'a Job,
    ready: BTreeMap<ResourceId, ReadyManifests>,
    /// Those that have failed since they were last ready.
    unwell: BTreeSet<ResourceId>,
    /// Those that a playbook has a word on, that word, and when to look again.
    advised: BTreeMap<ResourceId, (Fix, Instant)>,
}

impl Worker {
    pub(super) async fn heal(&self, job: Job) -> store::Result<()> {
        let mut rounds = Rounds::new(&self.service.estate);
        let ready = self.service.store.ready_manifests().await?;
        let mut healer = Healer {
            worker: self,
            job: &job,
            ready,
            unwell: BTreeSet::new(),
            advised: BTreeMap::new(),
        };
        loop {
            let changed = tokio::time::timeout(TICK, rounds.next(healer.ready.keys())).await;
            let due = healer.advised.iter().filter(|(_, (_, at))| *at <= Instant::now());
            let mut ids: BTreeSet<_> = due.map(|(id, _)| id.clone()).collect();
            ids.extend(changed.unwrap_or_default());
            healer.look_at(ids).await?;
        }
    }
}

impl Healer<'_> {
    async fn look_at(&mut self, ids: BTreeSet<ResourceId>) -> store::Result<()> {
        let service = &self.worker.service;
        let resources: Vec<_> = ids.into_iter().map(|id| (service.estate.root(&id), id)).collect();
        let news = resources
            .iter()
            .filter_map(|(resource, id)| Some((id.clone(), self.news_of(id, resource.as_ref())?)));
        for batch in news.collect::<Vec<_>>().chunks(512) {
            service.store.remember_ready(self.job, batch).await?;
        }
        for (resource, id) in resources {
            let before = self.advised.remove(&id).map(|(fix, _)| fix);
            let Some(resource) = resource else { continue };
            let Some(mut advice) = service.advice(&resource).await? else { continue };
            if advice.is_due {
                service.attempt_fix(self.job, &id, &advice).await?;
                advice = service.advice(&resource).await?.unwrap_or(advice);
            }
            // The requests that follow the resource show the fix too.
            if before.as_ref() != Some(&advice.fix) {
                service.store.wake_for(std::slice::from_ref(&id)).await?;
            }
            let seconds = advice.playbook.cool_down_seconds.clamp(1, LONGEST_RECHECK_SECONDS);
            self.advised
                .insert(id, (advice.fix, Instant::now() + Duration::from_secs(seconds.into())));
        }
        Ok(())
    }

    /// What is now to be remembered of the resource, if that has changed.
    fn news_of(
        &mut self,
        id: &ResourceId,
        resource: Option<&Resource>,
    ) -> Option<Option<ReadyManifests>> {
        let Some(resource) = resource else {
            let was_known = self.ready.remove(id).is_some() | self.unwell.remove(id);
            return was_known.then_some(None);
        };
        let manifest = &resource.manifest.as_ref()?.entry.object;
        let known = self.ready.get(id);
        let new = match resource.status.health {
            Health::Ready => {
                let is_same = known.is_some_and(|it| it.latest["spec"] == manifest["spec"]);
                let is_news = self.unwell.remove(id) || !is_same;
                is_news.then(|| ReadyManifests::after(known.cloned(), manifest, model::now()))?
            }
            Health::Failing => {
                self.unwell.insert(id.clone());
                Some(known?.clone().doubting(manifest, model::now()))
                    .filter(|it| Some(it) != known)?
            }
            _ => return None,
        };
        self.ready.insert(id.clone(), new.clone());
        Some(Some(new))
    }
}
