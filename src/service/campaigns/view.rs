//! A campaign as one caller may see it.

use std::ops::Deref;

use crate::model::{Caller, Campaign, CampaignPhase, MemberState, Problem, Select};
use crate::policy::{Access, Right};

/// It has only the resources that the caller may read.
pub struct CampaignView {
    campaign: Campaign,
    /// The wave that it is at, whoever's resources are in that.
    pub wave: Option<u32>,
    pub waves: u32,
    pub may_steer: bool,
}

impl CampaignView {
    /// None for a caller who may read none of its resources.
    pub(super) fn new(access: &Access, caller: &Caller, mut campaign: Campaign) -> Option<Self> {
        let may_steer =
            !campaign.phase.is_over() && require_steering(access, caller, &campaign).is_ok();
        let stopper = campaign.members.iter().rfind(|it| it.state == MemberState::Failed);
        let stopper = stopper
            .filter(|_| campaign.phase == CampaignPhase::Paused && campaign.paused_by.is_none());
        let (wave, waves, all) = (
            stopper.map(|it| it.wave).or(campaign.wave()),
            campaign.members.last()?.wave,
            campaign.members.len(),
        );
        campaign.members.retain(|it| access.allows(caller, Right::Read, &it.scope()));
        if campaign.members.len() < all {
            // The rest may name other teams.
            let product = std::mem::take(&mut campaign.brief.select.product);
            campaign.brief.select = Select { product, ..Select::default() };
        }
        (!campaign.members.is_empty()).then_some(Self { campaign, wave, waves, may_steer })
    }
}

impl Deref for CampaignView {
    type Target = Campaign;

    fn deref(&self) -> &Campaign {
        &self.campaign
    }
}

pub(super) fn require_steering(
    access: &Access,
    caller: &Caller,
    campaign: &Campaign,
) -> Result<(), Problem> {
    let (own, scopes) = (campaign.caller(), campaign.scopes());
    // An agent needs the grants that the campaign uses, which may be more than its own.
    let is_own = caller.requester.is(&own.requester)
        && scopes.iter().all(|it| {
            access.allows(caller, Right::Request, it) || !access.allows(&own, Right::Request, it)
        });
    match is_own || access.allows_all(caller, Right::Admin, &scopes) {
        true => Ok(()),
        false => Err(Problem::forbidden(
            "only who started it, or an admin of all its resources, steers a campaign",
        )),
    }
}
