//! Campaigns and their dry runs.

use itertools::Itertools;

use super::layout::{self, fault, field_change, labelled, state};
use super::requests::approval;
use super::resources;
use crate::client::wire::{Campaign, CampaignPlan, Member};
use crate::model::{PartAction, text};

fn members(width: Option<u16>, members: &[Member]) -> String {
    let row = |it: &Member| {
        let parts = it.preview.iter().flat_map(|preview| &preview.parts);
        let parts = parts.filter(|part| part.action != PartAction::Update);
        let details = (it.why.iter().cloned())
            .chain(it.errors.iter().chain(&it.warnings).map(fault))
            .chain(it.fields.iter().map(field_change))
            .chain(parts.map(|part| format!("{} {part}", part.action)))
            .chain(it.approvals.iter().map(|it| format!("approval {}", approval(it))))
            .join("; ");
        let name = resources::name(&it.id);
        vec![
            name,
            it.wave.to_string(),
            it.state.clone(),
            it.request.clone().unwrap_or_default(),
            details,
        ]
    };
    let header = ["NAME", "WAVE", "STATE", "REQUEST", "DETAILS"];
    layout::table(width, &header, &members.iter().map(row).collect_vec())
}

pub fn plan(width: Option<u16>, plan: &CampaignPlan) -> String {
    let facts = labelled(&[
        ("Pull requests", Some(plan.pull_requests.to_string())),
        ("Cost", plan.cost.as_ref().map(ToString::to_string)),
        (
            "Incomplete",
            (!plan.complete).then(|| "some resources could not be planned now".to_owned()),
        ),
    ]);
    format!("{}\n{facts}", members(width, &plan.resources))
}

/// Such as "wave 2 of 3: 4 pending, 1 ready".
pub fn progress(campaign: &Campaign) -> String {
    let wave = campaign.wave.map(|it| format!("wave {it} of {}: ", campaign.wave_count));
    let states = campaign.states.iter().map(|(state, count)| format!("{count} {state}")).join(", ");
    wave.unwrap_or_default() + &states
}

pub fn detail(width: Option<u16>, campaign: &Campaign) -> String {
    let facts = labelled(&[
        ("Campaign", Some(campaign.id.clone())),
        ("Phase", Some(state(&campaign.phase))),
        ("Paused by", campaign.paused_by.clone()),
        ("Progress", Some(progress(campaign))),
    ]);
    format!("{}\n{facts}", members(width, &campaign.resources))
}

pub fn list(width: Option<u16>, campaigns: &[Campaign]) -> String {
    if campaigns.is_empty() {
        return "No campaigns.\n".to_owned();
    }
    let row = |it: &Campaign| {
        let product = text(&it.asked["select"]["product"]).split('.').next().unwrap_or_default();
        vec![
            it.id.clone(),
            it.phase.clone(),
            product.to_owned(),
            it.requester.clone(),
            progress(it),
        ]
    };
    let header = ["ID", "PHASE", "PRODUCT", "REQUESTER", "PROGRESS"];
    layout::table(width, &header, &campaigns.iter().map(row).collect_vec())
}
