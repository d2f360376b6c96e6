//! Running the playbooks, on one replica at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::changed::{BATCH, ChangedResources};
use crate::inventory::Resource;
use crate::model::{self, Fix, Health, Packed, ReadyManifests, ResourceId};
use crate::service::Backend;
use crate::store::{self, Job};
use crate::tasks;

/// A fix's request and a cool-down can end with no change to the resource.
const LONGEST_RECHECK: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(500);

struct Healer<'a> {
    backend: &'a Backend,
    job: &'a Job,
    /// The [`ReadyManifests`] of each.
    ready: BTreeMap<ResourceId, Packed>,
    /// Those that have been seen while they were not failing.
    seen_otherwise: BTreeSet<ResourceId>,
    /// Those that have failed since they were last ready.
    unwell: BTreeMap<ResourceId, Trouble>,
    /// Those that a playbook has a word on, that word, and when to look again.
    advised: BTreeMap<ResourceId, (Fix, Instant)>,
}

struct Trouble {
    /// The spec in Git, and the generation on the cluster.
    version: [Value; 2],
    /// When that changed in the course of the trouble, or may have. For a while after that, the
    /// error may be the very one that the change came to mend.
    changed: Option<Instant>,
}

pub async fn heal(backend: Arc<Backend>, job: Job) -> store::Result<()> {
    let mut resources_changed = ChangedResources::new(&backend.inventory);
    let ready = backend.store.ready_manifests().await?;
    let mut healer = Healer {
        backend: &backend,
        job: &job,
        ready,
        seen_otherwise: BTreeSet::new(),
        unwell: BTreeMap::new(),
        advised: BTreeMap::new(),
    };
    loop {
        let changed = tokio::time::timeout(TICK, resources_changed.next(healer.ready.keys())).await;
        let due = healer.advised.iter().filter(|(_, (_, at))| *at <= Instant::now());
        let mut ids: BTreeSet<_> = due.map(|(id, _)| id.clone()).collect();
        ids.extend(changed.unwrap_or_default());
        for batch in Vec::from_iter(ids).chunks(BATCH) {
            healer.look_at(batch).await?;
        }
    }
}

impl Healer<'_> {
    async fn look_at(&mut self, ids: &[ResourceId]) -> store::Result<()> {
        let backend = self.backend;
        let resources: Vec<_> = tasks::scanning(ids.len(), || {
            ids.iter().map(|id| (backend.inventory.root(id), id.clone())).collect()
        });
        let news = resources
            .iter()
            .filter_map(|(resource, id)| Some((id.clone(), self.news_of(id, resource.as_ref())?)));
        let news: Vec<_> = tasks::scanning(ids.len(), || news.collect());
        if resources.iter().flat_map(|(it, _)| it).any(|it| it.status.health == Health::Ready) {
            backend.automation.withdraw_needless_fixes().await?;
        }
        if !news.is_empty() {
            backend.store.remember_ready(self.job, &news).await?;
        }
        for (resource, id) in resources {
            let before = self.advised.remove(&id).map(|(fix, _)| fix);
            let Some(resource) = resource else { continue };
            let Some(mut advice) = backend.fixes.advice(&resource).await? else { continue };
            let cool_down = Duration::from_secs(advice.playbook.cool_down_seconds.into());
            let changed = self.unwell.get(&id).and_then(|it| it.changed);
            if advice.is_due && changed.is_none_or(|at| at.elapsed() >= cool_down) {
                backend.automation.attempt_fix(self.job, &id, &advice).await?;
                advice = backend.fixes.advice(&resource).await?.unwrap_or(advice);
            }
            // The requests that follow the resource show the fix too.
            if before.as_ref() != Some(&advice.remedy.fix) {
                backend.store.wake_for(std::slice::from_ref(&id)).await?;
            }
            let again = Instant::now() + cool_down.clamp(TICK, LONGEST_RECHECK);
            self.advised.insert(id, (advice.remedy.fix, again));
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
            self.seen_otherwise.remove(id);
            let was_known = self.ready.remove(id).is_some() | self.unwell.remove(id).is_some();
            return was_known.then_some(None);
        };
        let manifest = resource.manifest.as_ref()?.value();
        if !matches!(resource.status.health, Health::Failing | Health::Unknown) {
            self.seen_otherwise.insert(id.clone());
        }
        let known: Option<ReadyManifests> = self.ready.get(id).and_then(Packed::unpack_as);
        let new = match resource.status.health {
            Health::Ready => {
                let is_same =
                    known.as_ref().is_some_and(|it| it.latest["spec"] == manifest["spec"]);
                let is_news = self.unwell.remove(id).is_some() || !is_same;
                is_news.then(|| ReadyManifests::after(known, manifest, model::now()))?
            }
            Health::Failing => {
                let generation =
                    resource.live.as_ref().map(|it| it.unpack()["metadata"]["generation"].clone());
                let version = [manifest["spec"].clone(), generation.unwrap_or_default()];
                let changed = match self.unwell.get(id) {
                    Some(same) if same.version == version => same.changed,
                    None if self.seen_otherwise.contains(id) => None,
                    _ => Some(Instant::now()),
                };
                self.unwell.insert(id.clone(), Trouble { version, changed });
                let known = known?;
                Some(known.clone().doubting(manifest, model::now())).filter(|it| *it != known)?
            }
            _ => return None,
        };
        self.ready.insert(id.clone(), Packed::of(&new));
        Some(Some(new))
    }
}
