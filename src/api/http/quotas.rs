//! `/v1/quotas`

use axum::Json;
use axum::extract::{Query, State};
use serde::Serialize;
use utoipa::ToSchema;

use super::app::App;
use super::catalog::PageQuery;
use crate::model::{Caller, Page, Problem};
use crate::planner::TeamUsage;

/// What one team has and has asked for, under one quota.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuotaUsage {
    quota: String,
    /// An owner or a namespace, as the quota says.
    team: String,
    resources: usize,
    max_resources: Option<usize>,
    /// Of the resources that have a price. Null when none has.
    monthly_cost: Option<f64>,
    max_monthly_cost: Option<f64>,
    /// How many of the resources have no price.
    unpriced: usize,
}

impl From<TeamUsage<'_>> for QuotaUsage {
    fn from(TeamUsage { name, quota, team, usage }: TeamUsage) -> Self {
        Self {
            quota: name.to_owned(),
            team,
            resources: usage.resources(),
            max_resources: quota.max_resources,
            monthly_cost: (usage.unpriced() < usage.resources()).then(|| usage.monthly_cost()),
            max_monthly_cost: quota.max_monthly_cost,
            unpriced: usage.unpriced(),
        }
    }
}

/// List how much of their quotas the teams use
///
/// Open requests count. A team is listed when it has something, and the caller may read all of it.
#[utoipa::path(get, path = "/v1/quotas", tag = "Guardrails", params(PageQuery),
    responses((status = OK, description = "By quota and team", body = Page<QuotaUsage>)))]
pub async fn list_quotas(
    State(app): State<App>,
    caller: Caller,
    Query(page): Query<PageQuery>,
) -> Result<Json<Page<QuotaUsage>>, Problem> {
    let (all, paging) = (app.service.quotas.list(&caller).await?, page.paging()?);
    let after =
        paging.after(|key| key.split_once('/').map(|(a, b)| (a.to_owned(), b.to_owned())))?;
    let is_next =
        |it: &QuotaUsage| after.as_ref().is_none_or(|(a, b)| (&it.quota, &it.team) > (a, b));
    let total = all.len();
    let following = all.into_iter().map(QuotaUsage::from).filter(is_next);
    Ok(Json(paging.page(following, total, |last| format!("{}/{}", last.quota, last.team))))
}
