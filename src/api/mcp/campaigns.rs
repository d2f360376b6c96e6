//! The tools that plan, run and read campaigns. They list only the resources that need attention.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::session::Session;
use super::tool::{Tool, idempotency_key, key_as_argument, paging};
use super::untrusted::{MarkedCost, Untrusted, field_lines};
use crate::model::{
    AuditAction, Brief, CampaignId, CampaignPhase, Code, Command, Fault, MemberName, MemberState,
    Page, Problem, RequestId,
};
use crate::service::{CampaignView, Forecast, Prospect};

const MOST_LINES: usize = 10;

/// See what one change to many resources would do, without doing it: how many change, which are
/// refused or lose something, and the cost. Always plan before run_campaign.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PlanCampaign {
    campaign: Brief,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CampaignOutline {
    /// How many resources would change, are so already, are refused, or could not be planned.
    #[schema(value_type = BTreeMap<String, usize>)]
    states: BTreeMap<Prospect, usize>,
    pull_requests: usize,
    cost: Option<MarkedCost>,
    /// What changes in the first resource.
    sample: Option<Untrusted>,
    /// The first ten resources that have errors or warnings, the refused ones first.
    remarks: Vec<Untrusted>,
}

impl Tool for PlanCampaign {
    const NAME: &str = "plan_campaign";
    const TITLE: &str = "Plan a campaign";
    type Output = CampaignOutline;

    async fn call(self, Session { service, caller }: &Session) -> Result<Self::Output, Problem> {
        let run = service.campaigns.dry_run(caller, self.campaign).await?;
        let prospects = run.resources.iter().map(|it| it.prospect).sorted().dedup_with_count();
        let first = run.resources.iter().find_map(|it| it.change.as_ref());
        let remark = |it: &Forecast| {
            let faults = it.errors.iter().chain(&it.warnings).join("; ");
            (!faults.is_empty()).then(|| format!("{}: {faults}", it.member.id).into())
        };
        let worst_first = run.resources.iter().sorted_by_key(|it| it.errors.is_empty());
        Ok(CampaignOutline {
            states: prospects.map(|(count, it)| (it, count)).collect(),
            pull_requests: run.pull_requests,
            cost: run.cost().map(Into::into),
            sample: first.map(|it| field_lines(it.old.as_ref().unwrap_or_default(), &it.new)),
            remarks: worst_first.filter_map(remark).take(MOST_LINES).collect(),
        })
    }
}

/// Start the campaign that plan_campaign showed, or steer one of your user's. Each wave becomes
/// pull requests, which go through the same policies and review as any other.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RunCampaign {
    /// "skip" leaves out the resources that have failed, and goes on.
    command: Order,
    /// To start: what plan_campaign was given.
    campaign: Option<Brief>,
    /// To start: any text that is new for each campaign, so that the call can be repeated.
    idempotency_key: Option<String>,
    /// For the other commands: the campaign's id.
    campaign_id: Option<String>,
    /// To skip these, and not those that have failed.
    resources: Option<Vec<MemberName>>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = CampaignCommand)]
enum Order {
    Start,
    Pause,
    Resume,
    Skip,
    Cancel,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CampaignStatus {
    #[schema(value_type = String)]
    id: CampaignId,
    product: String,
    phase: CampaignPhase,
    wave: Option<u32>,
    wave_count: u32,
    /// How many resources are in each state.
    #[schema(value_type = BTreeMap<String, usize>)]
    states: BTreeMap<MemberState, usize>,
    /// The first ten resources that have failed or have to wait, and why.
    troubles: Vec<Untrusted>,
    /// The first ten requests that a person has yet to approve, or that are being merged.
    open_requests: Vec<RequestId>,
}

impl From<CampaignView> for CampaignStatus {
    fn from(view: CampaignView) -> Self {
        let in_state = |states: &'static [MemberState]| {
            view.members.iter().filter(|it| states.contains(&it.state))
        };
        let troubles = in_state(&[MemberState::Failed, MemberState::Pending])
            .filter_map(|it| Some(format!("{}: {}", it.id, it.why.as_ref()?).into()));
        let open = in_state(&[MemberState::InReview]).filter_map(|it| it.request).unique();
        Self {
            id: view.id.clone(),
            product: view.brief.select.product.clone(),
            phase: view.phase,
            wave: view.wave,
            wave_count: view.waves,
            states: view.states(),
            troubles: troubles.take(MOST_LINES).collect(),
            open_requests: open.take(MOST_LINES).collect(),
        }
    }
}

impl Tool for RunCampaign {
    const NAME: &str = "run_campaign";
    const TITLE: &str = "Start or steer a campaign";
    const ACTION: Option<AuditAction> = Some(AuditAction::Campaign);
    type Output = CampaignStatus;

    async fn call(self, Session { service, caller }: &Session) -> Result<Self::Output, Problem> {
        service.plans.admit(caller)?;
        let required = |field| Fault::new(field, Code::Required, "is required for this command");
        if self.resources.is_some() && !matches!(self.command, Order::Skip) {
            return Err(Fault::new("resources", Code::BadArgument, "is only for skip").into());
        }
        let command = match self.command {
            Order::Start => {
                let brief = self.campaign.ok_or_else(|| required("campaign"))?;
                let key = idempotency_key(
                    self.idempotency_key.ok_or_else(|| required("idempotencyKey"))?,
                )?;
                return Ok(service
                    .campaigns
                    .start(caller, brief, Some(key))
                    .await
                    .map_err(key_as_argument)?
                    .into());
            }
            Order::Pause => Command::Pause,
            Order::Resume => Command::Resume,
            Order::Skip => Command::Skip(self.resources),
            Order::Cancel => Command::Cancel,
        };
        let id = self.campaign_id.ok_or_else(|| required("campaignId"))?.into();
        Ok(service.campaigns.steer(caller, &id, &command).await?.into())
    }
}

/// See how far campaigns are and what holds them up: one by its id, or else all, newest first.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ListCampaigns {
    campaign_id: Option<String>,
    /// The nextCursor of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Campaigns {
    #[serde(flatten)]
    page: Page<CampaignStatus>,
}

impl Tool for ListCampaigns {
    const NAME: &str = "list_campaigns";
    const TITLE: &str = "Read campaigns";
    type Output = Campaigns;

    async fn call(self, Session { service, caller }: &Session) -> Result<Self::Output, Problem> {
        let page = match self.campaign_id {
            Some(id) => Page {
                items: vec![service.campaigns.get(caller, &id.into()).await?],
                next_cursor: None,
                total: 1,
            },
            None => service.campaigns.list(caller, paging(self.cursor.as_deref())?).await?,
        };
        Ok(Campaigns { page: page.map(Into::into) })
    }
}
