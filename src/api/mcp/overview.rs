//! The tools that sum up: the caller's rights and quotas, and the fleet's health and cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::session::Session;
use super::tool::Tool;
use super::untrusted::Name;
use crate::model::{Health, Problem, to_cents};
use crate::planner::TeamUsage;
use crate::service::{ResourceFilter, Tallies, Tally};

const MOST_LINES: usize = 25;

/// Find out whom you act for, what you may do, and what is left of each quota and budget.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WhoAmI {
    /// Only this team's quotas: an owner or a namespace.
    team: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Identity {
    user: Name,
    agent: Option<Name>,
    groups: Vec<Name>,
    /// Those that you have anywhere.
    rights: Vec<String>,
    /// At most 25, the user's own teams first. A team that has nothing yet is not listed.
    quotas: Vec<QuotaLeft>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct QuotaLeft {
    quota: String,
    team: Name,
    /// Null where the quota sets no limit.
    resources_left: Option<usize>,
    monthly_cost_left: Option<f64>,
}

impl Tool for WhoAmI {
    const NAME: &str = "who_am_i";
    const TITLE: &str = "See your rights and quotas";
    type Output = Identity;

    async fn call(self, Session { service, caller }: &Session) -> Result<Self::Output, Problem> {
        let mut usages = service.quotas.list(caller).await?;
        usages.retain(|it| self.team.as_ref().is_none_or(|team| *team == it.team));
        usages.sort_by_key(|it| !caller.requester.belongs_to(&it.team));
        let left = |TeamUsage { name, quota, team, usage }| QuotaLeft {
            quota: name.to_owned(),
            team: team.into(),
            resources_left: quota.max_resources.map(|it| it.saturating_sub(usage.resources())),
            monthly_cost_left: quota
                .max_monthly_cost
                .map(|it| to_cents(it - usage.monthly_cost()).max(0.0)),
        };
        Ok(Identity {
            user: caller.requester.id.as_str().into(),
            agent: caller.actor.as_ref().map(|it| it.id.as_str().into()),
            groups: caller.requester.groups.iter().map(Into::into).collect(),
            rights: service.rights.of(caller).iter().map(ToString::to_string).collect(),
            quotas: usages.into_iter().take(MOST_LINES).map(left).collect(),
        })
    }
}

/// Count the resources that you may read by their health, with what they cost a month: in all, and
/// for the 25 dearest owners, products and control planes.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SummarizeFleet {
    product: Option<String>,
    /// "-" for cluster-scoped resources.
    namespace: Option<String>,
    /// The owning group.
    owner: Option<String>,
    control_plane: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    currency: Option<String>,
    /// The prices are only examples.
    example: bool,
    all: Total,
    owners: Vec<Total>,
    products: Vec<Total>,
    control_planes: Vec<Total>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Total {
    name: Option<Name>,
    #[schema(value_type = BTreeMap<String, usize>)]
    health: BTreeMap<Health, usize>,
    /// Of those that have a price.
    monthly_cost: Option<f64>,
    unpriced: usize,
}

impl Total {
    fn of(name: Option<String>, Tally { health, monthly, unpriced }: Tally) -> Self {
        Self { name: name.map(Into::into), health, monthly_cost: monthly, unpriced }
    }

    fn dearest(tallies: Tallies) -> Vec<Self> {
        let ranked =
            tallies.into_iter().sorted_by_key(|(_, it)| Reverse(it.monthly.map(f64::to_bits)));
        ranked.take(MOST_LINES).map(|(name, it)| Self::of(name, it)).collect()
    }
}

impl Tool for SummarizeFleet {
    const NAME: &str = "summarize_fleet";
    const TITLE: &str = "Sum up health and cost";
    type Output = Summary;

    async fn call(self, Session { service, caller }: &Session) -> Result<Self::Output, Problem> {
        let Self { product, namespace, owner, control_plane } = self;
        let filter =
            ResourceFilter { product, namespace, owner, control_plane, ..Default::default() };
        let bill = service.fleets.bill(caller, &filter).await?;
        let fleet = bill.totals();
        Ok(Summary {
            currency: bill.currency,
            example: bill.is_example,
            all: Total::of(None, fleet.all),
            owners: Total::dearest(fleet.by_owner),
            products: Total::dearest(fleet.by_product),
            control_planes: Total::dearest(fleet.by_control_plane),
        })
    }
}
