//! `syncing` and `provisioning`: from the merge until every resource is ready.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::removal::removal;
use super::{AT_ONCE, RECHECK, Step};
use crate::health;
use crate::model::{Action, Change, Health, Obstacle, Phase, Request, Status, WaitingFor};
use crate::service::Estate;
use crate::store::Next;

/// For this long after an update has arrived, a fault may be the one that it came to mend.
const GRACE: SignedDuration = SignedDuration::from_secs(5);

/// How one merged manifest is doing.
pub(super) struct Rollout {
    pub status: Status,
    /// Why the cluster does not count as having it.
    pub pending: Option<String>,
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
            estate.require_loaded(&resource.control_plane)?;
            let then = match &commit {
                Some(commit) => base.entries_at(commit, path).await?,
                None => Vec::new(),
            };
            let then = then.into_iter().find(|it| {
                estate.locate(&base.target, &base.index(), it).as_ref() == Some(resource)
            });
            let found =
                then.or_else(|| estate.manifests(resource).into_iter().next().map(|it| it.entry));
            merged.push(found.map(|entry| entry.object.clone()).unwrap_or_default());
        }
        self.request.track(merged, format!("Pull request {number} was merged"));
        Ok(AT_ONCE)
    }

    pub(super) async fn follow_rollout(&mut self) -> anyhow::Result<Next> {
        let mut sorted = self.sort_changes();
        if !sorted.0.is_empty() {
            // This replica may simply not have fetched the merge yet.
            self.base()?.refresh().await?;
            sorted = self.sort_changes();
        }
        let (replaced, rollouts) = sorted;
        let pending = rollouts.iter().find_map(|it| it.pending.clone());
        let worst = rollouts.into_iter().map(|it| it.status).max_by_key(|status| status.health);
        let status = worst.unwrap_or_else(|| Health::Ready.into());
        // What was not replaced is followed to its end first, since nobody else follows it.
        if !replaced.is_empty() && status.health == Health::Ready {
            return self.give_way(&replaced).await;
        }

        let request = &mut self.request;
        let remark =
            if self.worker.service.estate.simulates(request) { " (simulated)" } else { "" };
        if pending.is_none() && request.phase == Phase::Syncing {
            let (phase, what) = match request.is_deletion() {
                true => (Phase::Deleting, "The cluster is deleting it"),
                false => (Phase::Provisioning, "The cluster has it, and Crossplane is at work"),
            };
            request.enter(phase, format!("{what}{remark}"), None);
        }
        request.observe(status.clone());
        match (pending, &status.diagnosis) {
            (Some(pending), _) => request.wait_for(Obstacle::Sync.saying(pending)),
            (None, _) if status.health == Health::Ready && request.is_deletion() => {
                request.progress.status = None;
                request.enter(Phase::Deleted, format!("Deleted{remark}"), None);
                return Ok(Next::Never);
            }
            (None, _) if status.health == Health::Ready => {
                request.enter(Phase::Ready, format!("Ready{remark}"), None);
                return Ok(Next::Never);
            }
            (None, Some(diagnosis)) => {
                let grace = grace_left(request);
                request.wait_for(WaitingFor {
                    needs_person: status.needs_person() && grace.is_none(),
                    ..Obstacle::Crossplane
                        .saying(format!("Crossplane, which says: {}", diagnosis.summary))
                });
                return Ok(grace.map_or(RECHECK, Next::After));
            }
            (None, None) => request.wait_for(Obstacle::Crossplane.saying("Crossplane to finish")),
        }
        Ok(RECHECK)
    }

    /// The changes whose manifest is no longer in Git as it was merged, and how the others do.
    fn sort_changes(&self) -> (Vec<Change>, Vec<Rollout>) {
        let estate = &self.worker.service.estate;
        let (mut replaced, mut rollouts) = (Vec::new(), Vec::new());
        for (change, merged) in self.request.changes.iter().zip(&self.request.progress.merged) {
            let now = estate.manifests(&change.resource);
            if change.action() == Action::Delete {
                match now.is_empty() {
                    true => rollouts.push(removal(estate, change)),
                    false => replaced.push(change.clone()),
                }
            } else if now.iter().any(|it| it.entry.object == *merged) {
                rollouts.push(rollout(estate, change, merged));
            } else if !now.is_empty() || estate.has_lost(&self.request.target, change) {
                replaced.push(change.clone());
            } else {
                let why = format!("{} to be readable, and its product in the catalog", change.path);
                rollouts.push(Rollout::pending(Health::Unknown, why));
            }
        }
        (replaced, rollouts)
    }

    async fn give_way(&mut self, replaced: &[Change]) -> anyhow::Result<Next> {
        let service = &self.worker.service;
        let (mut successors, mut reasons) = (Vec::new(), Vec::new());
        for Change { resource, .. } in replaced {
            let now = service.estate.manifests(resource);
            // A later request may be merged before its own job has noticed.
            let has_landed =
                |it: &Change| it.resource == *resource && service.estate.has_landed(it);
            let is_merged = |other: &Request| {
                !other.progress.merged.is_empty()
                    || (other.phase.is_open() && other.changes.iter().any(has_landed))
            };
            let others = service.store.requests_for(resource).await?;
            let successor = others.iter().rev().find(|it| it.id > self.request.id && is_merged(it));
            reasons.push(match successor {
                Some(successor) => {
                    format!("Request {} has changed {resource} since.", successor.id)
                }
                None if now.is_empty() => format!("Git no longer has {resource}."),
                None => format!("Somebody has changed {resource} in Git since."),
            });
            successors.extend(successor.map(|it| it.id).filter(|id| !successors.contains(id)));
        }
        self.request.progress.superseded_by = successors;
        self.request.progress.status = None;
        self.request.enter(Phase::Superseded, reasons.join(" "), None);
        Ok(Next::Never)
    }
}

fn grace_left(request: &Request) -> Option<Duration> {
    let arrival = request.progress.timeline.iter().find(|it| it.phase == Phase::Provisioning)?;
    let left = Timestamp::now().duration_until(arrival.at + GRACE).try_into().ok();
    left.filter(|_| request.changes.iter().any(|change| change.old.is_some()))
}

impl Rollout {
    pub fn pending(health: Health, why: String) -> Self {
        Self { status: health.into(), pending: Some(why) }
    }
}

fn rollout(estate: &Estate, change: &Change, merged: &Value) -> Rollout {
    let id = &change.resource;
    let (live, sight) = estate.live(id);
    if let Some(why) = sight.trouble() {
        return Rollout::pending(Health::Unknown, format!("the cluster to be in sight: {why}"));
    }
    let catalog = estate.planes.get(&id.control_plane).and_then(|plane| plane.catalog().ok());
    let (Some(live), Some(product)) = (live, catalog.as_ref().and_then(|it| it.get(&id.product)))
    else {
        return Rollout::pending(Health::Missing, format!("{id} to appear on the cluster"));
    };
    let behind = health::first_difference(merged, &live).or_else(|| {
        // With defaults on all sides, a field that went back to its default is compared too.
        let [before, wanted, actual] =
            [change.old.as_ref()?, merged, &live].map(|it| product.defaulted(it));
        let is_enforced = product.compositions.iter().any(|it| it.enforced);
        health::first_difference(&wanted, &actual)
            .or_else(|| health::first_leftover(&before, &wanted, &actual))
            .or_else(|| health::pending_choice(&before, &wanted, &actual).filter(|_| !is_enforced))
    });
    match behind {
        Some(field) => Rollout::pending(
            Health::Progressing,
            format!("{field} of {id} to change on the cluster"),
        ),
        None => match estate.resource(id) {
            Some(it) if it.stale.is_none() => Rollout { status: it.status, pending: None },
            _ => Rollout::pending(Health::Unknown, "the cluster to be in sight".to_owned()),
        },
    }
}
