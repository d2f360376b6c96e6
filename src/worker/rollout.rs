//! `syncing` and `provisioning`: from the merge until every resource is ready.

use serde_json::Value;

use super::{AT_ONCE, RECHECK, Step};
use crate::health;
use crate::model::{
    Change, Health, Obstacle, Phase, Problem, Request, RequestId, Status, WaitingFor,
};
use crate::service::Estate;
use crate::store::Next;

/// How one merged manifest is doing.
struct Rollout {
    status: Status,
    /// Why the cluster does not count as having it.
    pending: Option<String>,
}

impl Step<'_> {
    /// Notes what was really merged, which a reviewer may have altered. That is what we track.
    pub(super) async fn take_merge(
        &mut self,
        number: u64,
        commit: Option<String>,
    ) -> anyhow::Result<Next> {
        let (estate, base) = (&self.worker.service.estate, self.base()?);
        base.refresh().await?;
        let mut merged = Vec::new();
        for Change { resource, path, .. } in &self.request.changes {
            // Without a catalog no manifest is found, and the merge would seem to lack it.
            estate.catalog(estate.plane(Some(&resource.control_plane)).map_err(Problem::from)?)?;
            let then = match &commit {
                Some(commit) => base.entries_at(commit, path).await?,
                None => Vec::new(),
            };
            let then = then
                .into_iter()
                .find(|it| estate.locate(&base.target, it).as_ref() == Some(resource));
            let found =
                then.or_else(|| estate.manifests(resource).into_iter().next().map(|it| it.entry));
            merged.push(found.map(|entry| entry.object.clone()).unwrap_or_default());
        }
        self.request.progress.merged = merged;
        self.request.enter(Phase::Syncing, format!("Pull request {number} was merged"), None);
        self.request.wait_for(Obstacle::Sync.saying("the merge to reach the cluster"));
        Ok(AT_ONCE)
    }

    pub(super) async fn follow_rollout(&mut self) -> anyhow::Result<Next> {
        if self.replaced().is_some() {
            // This replica may simply not have fetched the merge yet.
            self.base()?.refresh().await?;
        }
        if let Some(change) = self.replaced().cloned() {
            return self.give_way(&change).await;
        }

        let estate = &self.worker.service.estate;
        let tracked = self.request.changes.iter().zip(&self.request.progress.merged);
        let rollouts: Vec<_> =
            tracked.map(|(change, merged)| rollout(estate, change, merged)).collect();
        let pending = rollouts.iter().find_map(|it| it.pending.clone());
        let worst = rollouts.into_iter().map(|it| it.status).max_by_key(|status| status.health);
        let status = worst.unwrap_or_else(|| Health::Unknown.into());

        let remark = if estate.simulates(&self.request) { " (simulated)" } else { "" };
        let request = &mut self.request;
        if pending.is_none() && request.phase == Phase::Syncing {
            request.enter(
                Phase::Provisioning,
                format!("The cluster has it, and Crossplane is at work{remark}"),
                None,
            );
        }
        request.observe(status.clone());
        match (pending, &status.diagnosis) {
            (Some(pending), _) => request.wait_for(Obstacle::Sync.saying(pending)),
            (None, _) if status.health == Health::Ready => {
                request.enter(Phase::Ready, format!("Ready{remark}"), None);
                return Ok(Next::Never);
            }
            (None, Some(diagnosis)) => request.wait_for(WaitingFor {
                needs_person: status.needs_person(),
                ..Obstacle::Crossplane
                    .saying(format!("a fault to be mended: {}", diagnosis.summary))
            }),
            (None, None) => request.wait_for(Obstacle::Crossplane.saying("Crossplane to finish")),
        }
        Ok(RECHECK)
    }

    /// A change whose manifest is no longer in Git as it was merged.
    fn replaced(&self) -> Option<&Change> {
        let estate = &self.worker.service.estate;
        let mut tracked = self.request.changes.iter().zip(&self.request.progress.merged);
        let is_gone = |(Change { resource, .. }, merged): &(&Change, &Value)| {
            // With its product out of the catalog, a manifest is out of sight, not out of Git.
            let plane = estate.planes.get(&resource.control_plane);
            plane.is_some_and(|plane| plane.mirror(&resource.product).is_some())
                && estate.manifests(resource).iter().all(|it| it.entry.object != **merged)
        };
        tracked.find(is_gone).map(|(change, _)| change)
    }

    async fn give_way(&mut self, change: &Change) -> anyhow::Result<Next> {
        let resource = &change.resource;
        let others = self.worker.service.store.requests_for(resource).await?;
        let now: Vec<_> = self.worker.service.estate.manifests(resource);
        let wrote_it = |other: &&Request| {
            let written = other.changes.iter().map(|it| &it.new).chain(&other.progress.merged);
            let was_merged = !other.progress.merged.is_empty();
            other.id > self.request.id
                && (was_merged
                    || written.into_iter().any(|new| now.iter().any(|it| it.entry.object == *new)))
                && !other.phase.is_abandoned()
                && other.phase != Phase::Unchanged
        };
        let successor: Option<RequestId> = others.iter().rev().find(wrote_it).map(|other| other.id);
        let message = match successor {
            Some(successor) => format!("Request {successor} has changed {resource} since"),
            None if now.is_empty() => format!("Git no longer has {resource}"),
            None => format!("{resource} has been changed in Git since"),
        };
        self.request.progress.superseded_by = successor;
        self.request.progress.status = None;
        self.request.enter(Phase::Superseded, message, None);
        Ok(Next::Never)
    }
}

fn rollout(estate: &Estate, change: &Change, merged: &Value) -> Rollout {
    let id = &change.resource;
    let pending =
        |health: Health, why: String| Rollout { status: health.into(), pending: Some(why) };
    let (live, sight) = estate.live(id);
    if let Some(why) = sight.trouble() {
        return pending(Health::Unknown, format!("the cluster to be in sight: {why}"));
    }
    let catalog = estate.planes.get(&id.control_plane).and_then(|plane| plane.catalog().ok());
    let (Some(live), Some(product)) = (live, catalog.as_ref().and_then(|it| it.get(&id.product)))
    else {
        return pending(Health::Missing, format!("{id} to appear on the cluster"));
    };
    // With defaults on both sides, a field that went back to its default is compared too.
    let (wanted, actual) = (product.defaulted(merged), product.defaulted(&live));
    let behind = health::first_difference(merged, &live).or_else(|| {
        let before = product.defaulted(change.old.as_ref()?);
        health::first_difference(&wanted, &actual)
            .or_else(|| health::first_leftover(&before, &wanted, &actual))
    });
    match behind {
        Some(field) => {
            pending(Health::Progressing, format!("{field} of {id} to change on the cluster"))
        }
        None => Rollout { status: health::assess(&live), pending: None },
    }
}
