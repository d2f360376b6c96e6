//! Which notices a channel is due. An event only prompts a look: what is told is true when it is sent.

use std::time::Duration;

use itertools::Itertools;
use jiff::SignedDuration;

use super::wording::{DAY, Draft, Wording};
use crate::model::{
    self, CampaignPhase, Event, EventPayload, Health, Phase, RequestId, ResourceId, WaitingFor,
};
use crate::notify::{Channel, Topic};
use crate::service::Backend;
use crate::store;

const NEAR_A_LIMIT: f64 = 0.8;
/// How far this replica's watches may be behind those of the one that announced a fault.
const WATCH_LAG: SignedDuration = SignedDuration::from_secs(5);
const RECENT_CAMPAIGNS: usize = 20;

pub struct Drafter<'a> {
    pub backend: &'a Backend,
    pub channel: &'a Channel,
    pub wording: Wording,
}

impl Drafter<'_> {
    pub async fn of_event(&self, event: &Event) -> store::Result<Option<Draft>> {
        let draft = match &event.payload {
            EventPayload::Request { request, phase, health, .. }
                if phase.is_open() || phase.is_done() || *health == Some(Health::Paused) =>
            {
                self.of_request(*request).await?
            }
            EventPayload::Resource { resource, health: Some(health), cause: Some(_) }
                if !matches!(health, Health::Ready | Health::Paused)
                    && self.channel.hears(Topic::Failing) =>
            {
                self.of_fault(resource, event).await?
            }
            EventPayload::Expiry { resource, expires_at, .. } => {
                Some(self.wording.expiry(resource, *expires_at))
            }
            _ => None,
        };
        Ok(draft.filter(|it| self.channel.hears(it.topic)))
    }

    async fn of_request(&self, id: RequestId) -> store::Result<Option<Draft>> {
        let store = &self.backend.store;
        let Some(mut request) = store.request(id).await? else { return Ok(None) };
        let waits_for = |what| request.waits_for(what) && request.needs_person();
        let needs_approval = request.is_undecided()
            && !request.is_parent()
            && (waits_for(WaitingFor::Approval) || waits_for(WaitingFor::Review));
        // A pause is somebody's intent, and is news only where it holds up a request.
        let is_paused =
            waits_for(WaitingFor::Crossplane) && request.health() == Some(Health::Paused);
        let is_stuck =
            is_paused || waits_for(WaitingFor::Conflict) || request.phase() == Phase::Failed;
        let is_ready = request.phase() == Phase::Ready && request.parent.is_none();

        // Regions are approved together, but one that was held back may have been left out.
        if let Some(parent) =
            request.parent.filter(|_| needs_approval && request.entered(Phase::Waiting).is_none())
        {
            request = store.request(parent).await?.unwrap_or(request);
        }
        let own =
            request.changes.iter().filter(|it| self.channel.covers(&it.scope())).collect_vec();
        Ok(if own.is_empty() {
            None
        } else if needs_approval {
            Some(self.wording.approval(&request, &own))
        } else if is_stuck {
            Some(self.wording.stuck(&request, &own))
        } else {
            // A campaign is told of when it is done.
            let is_news = is_ready && store.campaign_of(id).await?.is_none();
            is_news.then(|| self.wording.ready(&request, &own))
        })
    }

    async fn of_fault(&self, id: &ResourceId, event: &Event) -> store::Result<Option<Draft>> {
        let (health, diagnosis) = loop {
            let resource =
                self.backend.inventory.root(id).filter(|it| self.channel.covers(&it.scope()));
            if let Some(model::Status { health, diagnosis: Some(diagnosis) }) =
                resource.map(|it| it.status)
                && diagnosis.who_acts != model::WhoActs::Nobody
                && health != Health::Ready
            {
                break (health, diagnosis);
            }
            if event.at + WATCH_LAG < model::now() {
                return Ok(None);
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        };
        let campaigns = self.backend.store.active_campaigns().await?;
        let campaign = campaigns
            .iter()
            .find(|it| it.members.iter().any(|it| it.id == *id && it.request.is_some()));
        Ok(Some(self.wording.failing(id, health, &diagnosis, campaign)))
    }

    /// What no event announces.
    pub async fn survey(&self) -> store::Result<Vec<Draft>> {
        let (mut drafts, covers) = (Vec::new(), |scope: &_| self.channel.covers(scope));
        if self.channel.hears(Topic::Budget) {
            for it in self.backend.usages(covers).await? {
                let used = [it.usage.monthly_cost(), it.usage.resources() as f64];
                let limits =
                    [it.quota.max_monthly_cost, it.quota.max_resources.map(|it| it as f64)];
                let is_near = |(used, limit): (f64, Option<f64>)| {
                    limit.is_some_and(|it| used > 0.0 && used >= it * NEAR_A_LIMIT)
                };
                drafts.extend(
                    used.into_iter().zip(limits).any(is_near).then(|| self.wording.budget(&it)),
                );
            }
        }
        if self.channel.hears(Topic::Ready) {
            let (recent, _) = self.backend.store.campaigns(covers, None, RECENT_CAMPAIGNS).await?;
            for campaign in recent
                .iter()
                .filter(|it| it.phase == CampaignPhase::Done && model::now() < it.updated_at + DAY)
            {
                let own = campaign.members.iter().filter(|it| covers(&it.scope())).collect_vec();
                drafts.push(self.wording.campaign_done(campaign, &own));
            }
        }
        Ok(drafts)
    }
}
