//! Warning of an expiry and then asking for the deletion, on one replica at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::changed::ChangedResources;
use crate::model::{self, AuditAction, AuditEntry, Ending, Request, ResourceId};
use crate::policy;
use crate::service::{Automation, Backend};
use crate::store::{self, Expiry, Job};

const TICK: Duration = Duration::from_millis(500);
/// How soon it looks again while a request for the resource is open.
const WHILE_BUSY: SignedDuration = SignedDuration::from_secs(10);
/// What refuses a deletion, such as a resource that depends on it, may soon be gone too.
const AFTER_REFUSAL: SignedDuration = SignedDuration::from_hours(1);

struct Expirer<'a> {
    backend: &'a Backend,
    job: &'a Job,
    warned: BTreeMap<ResourceId, Expiry>,
    /// When to look at each resource that has an expiry.
    alarms: BTreeMap<ResourceId, Timestamp>,
}

pub async fn expire(backend: Arc<Backend>, job: Job) -> store::Result<()> {
    let mut resources_changed = ChangedResources::new(&backend.inventory);
    let warned = backend.store.expiries().await?;
    let mut expirer = Expirer { backend: &backend, job: &job, warned, alarms: BTreeMap::new() };
    loop {
        let changed =
            tokio::time::timeout(TICK, resources_changed.next(expirer.warned.keys())).await;
        let mut ids: BTreeSet<_> = changed.unwrap_or_default();
        let now = model::now();
        ids.extend(expirer.alarms.iter().filter(|(_, at)| **at <= now).map(|(id, _)| id.clone()));
        for id in ids {
            // Most resources have no expiry, and take no call that would let other tasks run.
            tokio::task::consume_budget().await;
            match expirer.look_at(&id).await? {
                Some(again) => expirer.alarms.insert(id, again),
                None => expirer.alarms.remove(&id),
            };
        }
    }
}

impl Expirer<'_> {
    /// Says when to look again.
    async fn look_at(&mut self, id: &ResourceId) -> store::Result<Option<Timestamp>> {
        let (backend, now) = (self.backend, model::now());
        let manifest = backend.inventory.manifests(id).pop();
        let at = manifest.as_ref().and_then(|it| policy::expires_at(it.value()));
        let at = at.and_then(|it| Timestamp::from_millisecond(it.as_millisecond()).ok());
        if let Some(&known) = self.warned.get(id) {
            // With its manifest gone, the request is about to see its own merge.
            let is_withdrawn = match &manifest {
                Some(manifest) => self.withdraw_if_outdated(known, manifest.value()).await?,
                None => false,
            };
            if is_withdrawn || Some(known.at) != at {
                backend.store.forget_expiry(self.job, id).await?;
                self.warned.remove(id);
            }
        }
        let (Some(manifest), Some(at)) = (manifest, at) else { return Ok(None) };
        let subject = (id, id.scope(backend.inventory.owner(id, manifest.value()).as_deref()));

        let Some(&known) = self.warned.get(id) else {
            let due = at.saturating_sub(backend.planner.guardrails.notice).unwrap_or(at);
            if due <= now {
                let expiry = Expiry { at, tried_at: None, request: None };
                let message =
                    format!("{id} expires at {at}. To keep it, submit an update with a new ttl.");
                backend.store.record_expiry(self.job, subject, expiry, message, None).await?;
                self.warned.insert(id.clone(), expiry);
            }
            return Ok(Some(due));
        };
        let due = self.next_try(known).await?;
        if due > now {
            return Ok(Some(due));
        }

        let deletion = match backend.automation.deletion_at_expiry(id, manifest.value(), at).await {
            Err(problem) if problem.may_pass() => return Ok(Some(later(now, WHILE_BUSY))),
            deletion => deletion,
        };
        let author = (&Automation::expirer()).into();
        let deletion =
            deletion.map_err(|it| AuditEntry::refusal(AuditAction::Submit, Some(&author), &it));
        // The reason may name what the resource's own readers may not see.
        let (request, outcome) = match &deletion {
            Ok(request) => (Some(request.id), format!("request {} is to delete it", request.id)),
            Err(it) => (
                None,
                format!("its deletion is refused: {}", it.code.as_deref().unwrap_or_default()),
            ),
        };
        let expiry = Expiry { at, tried_at: Some(now), request };
        let message = format!("{id} has expired, and {outcome}");
        backend
            .store
            .record_expiry(self.job, subject, expiry, message, Some(deletion.as_ref()))
            .await?;
        self.warned.insert(id.clone(), expiry);
        Ok(Some(later(now, WHILE_BUSY)))
    }

    /// A deletion that somebody has stopped comes again after the time of a notice.
    async fn next_try(&self, expiry: Expiry) -> store::Result<Timestamp> {
        let backend = self.backend;
        let (Some(tried_at), notice) = (expiry.tried_at, backend.planner.guardrails.notice) else {
            return Ok(expiry.at);
        };
        let Some(id) = expiry.request else {
            return Ok(later(tried_at, AFTER_REFUSAL.min(notice)));
        };
        Ok(match backend.store.request(id).await?.filter(|it| it.phase().is_done()) {
            Some(ended) => later(ended.updated_at, notice),
            None => later(model::now(), WHILE_BUSY.min(notice)),
        })
    }

    /// A deletion is of one very manifest, and could never be merged once that has changed.
    async fn withdraw_if_outdated(&self, expiry: Expiry, manifest: &Value) -> store::Result<bool> {
        let backend = self.backend;
        let Some(id) = expiry.request else { return Ok(false) };
        let is_outdated = |it: &Request| {
            it.is_undecided()
                && it.changes.iter().any(|change| change.old.as_ref() != Some(manifest))
        };
        let Some(request) = backend.store.request(id).await?.filter(is_outdated) else {
            return Ok(false);
        };
        let message = "Withdrawn, since the manifest has changed".to_owned();
        backend.automation.withdraw(request, Ending::Cancelled, message).await.map(|()| true)
    }
}

fn later(time: Timestamp, by: SignedDuration) -> Timestamp {
    time.saturating_add(by).unwrap_or(time)
}
