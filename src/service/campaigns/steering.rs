//! Starting, reading and steering campaigns.

use serde_json::json;

use super::dry_run::{DryRun, require_any_accepted};
use super::selection::draft;
use super::view::{CampaignView, require_steering};
use crate::model::{
    Brief, Caller, Campaign, CampaignId, Command, Page, Paging, Problem, digest_of,
};
use crate::policy::{Access, Right};
use crate::service::requests::{ATTEMPTS, Plans, key_reused};
use crate::service::resources::Resources;
use crate::store::IdempotencyKey;

/// Each may have a thousand resources.
const MOST_ON_A_PAGE: usize = 25;

pub struct Campaigns {
    pub(in crate::service) plans: Plans,
    pub(in crate::service) resources: Resources,
}

impl Campaigns {
    pub async fn dry_run(&self, caller: &Caller, brief: Brief) -> Result<DryRun, Problem> {
        self.plans.admit(caller)?;
        Ok(DryRun::of(&self.plans, &draft(&self.resources, caller, brief).await?).await)
    }

    /// With a key that has been used before, it gives the campaign from then.
    pub async fn start(
        &self,
        caller: &Caller,
        brief: Brief,
        key: Option<String>,
    ) -> Result<CampaignView, Problem> {
        self.plans.admit(caller)?;
        let fingerprint = digest_of(json!(brief));
        let key = key.map(|name| IdempotencyKey { caller: caller.key(), name, fingerprint });
        if let Some(first) = self.first_answer(caller, key.as_ref()).await? {
            return Ok(first);
        }
        let mut campaign = draft(&self.resources, caller, brief).await?;
        require_any_accepted(&self.plans, &campaign).await?;
        match self.plans.store.insert_campaign(&mut campaign, key.as_ref()).await {
            Err(error) if error.is_lost_race() => {
                self.first_answer(caller, key.as_ref()).await?.ok_or_else(absent)
            }
            stored => stored.map_err(Into::into).and_then(|()| self.view(caller, campaign)),
        }
    }

    pub async fn get(&self, caller: &Caller, id: &CampaignId) -> Result<CampaignView, Problem> {
        self.access().require_somewhere(caller, Right::Read)?;
        self.view(caller, self.plans.store.campaign(id).await?.ok_or_else(absent)?)
    }

    /// Newest first.
    pub async fn list(
        &self,
        caller: &Caller,
        mut paging: Paging,
    ) -> Result<Page<CampaignView>, Problem> {
        self.access().require_somewhere(caller, Right::Read)?;
        paging.limit = paging.limit.min(MOST_ON_A_PAGE);
        let before = paging.after(|id| Some(id.to_owned()))?;
        let readable = |scope: &_| self.access().allows(caller, Right::Read, scope);
        let _turn = self.plans.limits.turn(caller).await;
        let (found, total) =
            self.plans.store.campaigns(readable, before.as_deref(), paging.limit + 1).await?;
        let views = found.into_iter().filter_map(|it| CampaignView::new(self.access(), caller, it));
        Ok(paging.page(views, total, |last| last.id.to_string()))
    }

    pub async fn steer(
        &self,
        caller: &Caller,
        id: &CampaignId,
        command: &Command,
    ) -> Result<CampaignView, Problem> {
        self.plans.admit(caller)?;
        for _ in 0..ATTEMPTS {
            let mut campaign = self.plans.store.campaign(id).await?.ok_or_else(absent)?;
            self.view(caller, campaign.clone())?;
            require_steering(self.access(), caller, &campaign)?;
            // Its waves are the person's own requests, to which no policy for agents applies.
            let goes_on = matches!(command, Command::Resume | Command::Skip(_));
            if goes_on && caller.actor.is_some() && campaign.author.actor.is_none() {
                return Err(Problem::forbidden(
                    "an agent can only pause or cancel a person's campaign",
                ));
            }
            campaign.steer(command, caller)?;
            match self.plans.store.save_campaign(&mut campaign, None).await {
                Err(error) if error.is_lost_race() => continue,
                saved => saved?,
            }
            return self.view(caller, campaign);
        }
        Err(Problem::unavailable("the campaign kept changing"))
    }

    async fn first_answer(
        &self,
        caller: &Caller,
        key: Option<&IdempotencyKey>,
    ) -> Result<Option<CampaignView>, Problem> {
        let Some(key) = key else { return Ok(None) };
        match self.plans.store.first_campaign_of(key).await? {
            None => Ok(None),
            Some((id, fingerprint)) if fingerprint == key.fingerprint => {
                self.get(caller, &id).await.map(Some)
            }
            Some((id, _)) => Err(key_reused(&format!("campaign {id}"))),
        }
    }

    fn view(&self, caller: &Caller, campaign: Campaign) -> Result<CampaignView, Problem> {
        CampaignView::new(self.access(), caller, campaign).ok_or_else(absent)
    }

    fn access(&self) -> &Access {
        &self.plans.planner.access
    }
}

fn absent() -> Problem {
    Problem::not_found("there is no campaign with such an id")
}
