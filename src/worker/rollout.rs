//! `syncing`, `provisioning` and `deleting`: from the merge until every resource is ready or gone.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::arrival::{Rollout, Stage, arrival};
use super::removal::removal;
use super::{AT_ONCE, RECHECK, Step};
use crate::manifest::is_same_object;
use crate::model::{
    Action, Change, Diagnosis, Health, Obstacle, Phase, Request, Status, WaitingFor,
};
use crate::store::Next;

/// For this long after an update has arrived, a fault may be the one that it came to mend.
const GRACE: SignedDuration = SignedDuration::from_secs(5);
/// With the pauses between them, these take a quarter of a minute.
const MERGE_COMMIT_TRIES: u32 = 6;

impl Step<'_> {
    /// Notes what was really merged, which a reviewer may have altered. That is what we track.
    pub(super) async fn take_merge(
        &mut self,
        number: u64,
        commit: Option<String>,
    ) -> anyhow::Result<Next> {
        let (inventory, base) = (&self.worker.service.inventory, self.base()?);
        base.refresh().await?;
        let tip = base.snapshot().commit.map(|it| it.to_string()).unwrap_or_default();
        if let Some(commit) = &commit
            && base.git.is_within(commit, &tip).await != Some(true)
            && !self.request.changes.iter().all(|change| inventory.has_landed(change))
        {
            return Ok(self.await_merge_commit(number));
        }
        let then = match commit.and_then(|it| it.parse().ok()) {
            Some(commit) => base.snapshot_at(commit).await.ok(),
            None => None,
        };
        let mut merged = Vec::new();
        for change in &self.request.changes {
            // Without a catalog no manifest is found, and the merge would seem to lack it.
            inventory.require_loaded(&change.resource.control_plane)?;
            let then = then.as_ref().filter(|_| change.action() != Action::Delete);
            let then = then
                .into_iter()
                .flat_map(|it| inventory.manifests_in(&self.request.target, it, &change.resource));
            let found = then.chain(inventory.manifests_after(change)).next();
            merged.push(match found {
                Some(found) if !is_same_object(found.value(), &change.new) => found.value().clone(),
                Some(_) => change.new.clone(),
                None => Value::Null,
            });
        }
        self.request.audit_merge(number, &merged);
        self.request.track(merged, format!("Pull request {number} was merged"));
        Ok(AT_ONCE)
    }

    /// Git can lag behind its forge. If it never shows the merge, that went to another branch.
    fn await_merge_commit(&mut self, number: u64) -> Next {
        if !self.request.phase.is_open() {
            return Next::Never;
        }
        let branch = &self.request.target.branch;
        if self.job.failures < MERGE_COMMIT_TRIES {
            return self
                .try_again_soon(Obstacle::Merge.saying(format!("the merge to show on {branch}")));
        }
        let message = format!("Pull request {number} was merged, but not into {branch}");
        self.request.enter(Phase::Failed, message, None);
        Next::Never
    }

    pub(super) async fn follow_rollout(&mut self) -> anyhow::Result<Next> {
        let mut sorted = self.sort_changes();
        if !sorted.0.is_empty() {
            // This replica may simply not have fetched the merge yet.
            self.base()?.refresh().await?;
            sorted = self.sort_changes();
        }
        let (replaced, mut followed) = sorted;
        for (index, rollout) in &mut followed {
            let change = &self.request.changes[*index];
            self.ask_deliverers(change, rollout).await;
            self.worker.service.add_fix(&change.resource, &mut rollout.status).await?;
        }
        let rollouts = || followed.iter().rev().map(|(_, rollout)| rollout);
        let severity = |it: &&Rollout| {
            (it.status.health, it.status.needs_person(), it.status.diagnosis.is_some())
        };
        let pending = rollouts().filter(|it| it.pending().is_some()).max_by_key(severity);
        let worst = rollouts().max_by_key(severity);
        // What was not replaced is followed to its end first, since nobody else follows it.
        let Some(worst) =
            worst.filter(|it| replaced.is_empty() || it.status.health != Health::Ready)
        else {
            return self.give_way(&replaced).await;
        };

        let request = &mut self.request;
        let remark =
            if self.worker.service.inventory.simulates(request) { " (simulated)" } else { "" };
        if pending.is_none() && request.phase == Phase::Syncing {
            let (phase, what) = match request.is_deletion() {
                true => (Phase::Deleting, "The cluster is deleting it"),
                false => (Phase::Provisioning, "The cluster has it, and Crossplane is at work"),
            };
            request.enter(phase, format!("{what}{remark}"), None);
        }
        request.observe(worst.status.clone());
        let Rollout { status, stage } = pending.unwrap_or(worst);
        match stage {
            Stage::Unseen(what) | Stage::Undelivered(what) => {
                request.wait_for(WaitingFor {
                    needs_person: status.needs_person(),
                    ..Obstacle::Sync.saying(what)
                });
                Ok(RECHECK)
            }
            Stage::Arrived(at_work) if status.health != Health::Ready => {
                Ok(await_crossplane(request, status, at_work))
            }
            Stage::Arrived(_) if request.is_deletion() => {
                request.progress.status = None;
                request.enter(Phase::Deleted, format!("Deleted{remark}"), None);
                Ok(Next::Never)
            }
            Stage::Arrived(_) => {
                request.enter(Phase::Ready, format!("Ready{remark}"), None);
                Ok(Next::Never)
            }
        }
    }

    /// The changes whose manifest is no longer in Git as it was merged, and how the others do.
    fn sort_changes(&self) -> (Vec<Change>, Vec<(usize, Rollout)>) {
        let (inventory, request) = (&self.worker.service.inventory, &self.request);
        let (mut replaced, mut followed) = (Vec::new(), Vec::new());
        for (index, (change, merged)) in
            request.changes.iter().zip(&request.progress.merged).enumerate()
        {
            let now = inventory.manifests_after(change);
            let is_deletion = change.action() == Action::Delete;
            if is_deletion && now.is_empty() {
                followed.push((index, removal(inventory, request, change)));
            } else if !is_deletion && now.iter().any(|it| is_same_object(it.value(), merged)) {
                followed.push((index, arrival(inventory, request, change, merged)));
            } else if !now.is_empty() || inventory.has_lost(&request.target, change) {
                replaced.push(change.clone());
            } else {
                let what =
                    format!("{} to be readable, and its product in the catalog", change.path);
                followed.push((index, Rollout::unseen(what)));
            }
        }
        (replaced, followed)
    }

    /// Lets Argo CD or Flux say why a change has not arrived.
    async fn ask_deliverers(&self, change: &Change, Rollout { status, stage }: &mut Rollout) {
        let (Stage::Undelivered(what), None) = (stage, &status.diagnosis) else { return };
        let Some(sync_delay) =
            self.worker.service.inventory.sync_delay(&self.request, change).await
        else {
            return;
        };
        *what = sync_delay.waiting_for;
        if sync_delay.diagnosis.is_some() {
            *status = Status { health: Health::Failing, diagnosis: sync_delay.diagnosis };
        }
    }

    async fn give_way(&mut self, replaced: &[Change]) -> anyhow::Result<Next> {
        let service = &self.worker.service;
        let (mut successors, mut reasons) = (Vec::new(), Vec::new());
        for Change { resource, .. } in replaced {
            let now = service.inventory.manifests(resource);
            // A later request may be merged before its own job has noticed.
            let has_landed =
                |it: &Change| it.resource == *resource && service.inventory.has_landed(it);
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

fn await_crossplane(request: &mut Request, status: &Status, at_work: &BTreeSet<String>) -> Next {
    let Some(diagnosis) = &status.diagnosis else {
        let kinds = Vec::from_iter(at_work.iter().map(String::as_str)).join(", ");
        let which = if kinds.is_empty() { kinds } else { format!(": {kinds}") };
        request.wait_for(Obstacle::Crossplane.saying(format!("Crossplane to finish{which}")));
        return RECHECK;
    };
    // A network cannot go before its subnets, and says so while they are on their way out.
    let is_early = diagnosis.cause == Diagnosis::DELETION_BLOCKED && !at_work.is_empty();
    let grace = grace_left(request);
    request.wait_for(WaitingFor {
        needs_person: status.needs_person() && grace.is_none() && !is_early,
        ..Obstacle::Crossplane.saying(format!("Crossplane, which says: {}", diagnosis.summary))
    });
    grace.map_or(RECHECK, Next::After)
}

fn grace_left(request: &Request) -> Option<Duration> {
    let arrival = request.progress.timeline.iter().find(|it| it.phase == Phase::Provisioning)?;
    let left = Timestamp::now().duration_until(arrival.at + GRACE).try_into().ok();
    left.filter(|_| request.changes.iter().any(|change| change.old.is_some()))
}
