//! `/v1/fleet`

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::app::App;
use super::catalog::OnPlane;
use super::quotas::QuotaUsage;
use super::resources::Filter;
use super::spreadsheet;
use crate::model::{Caller, Health, Problem};
use crate::service::{Tallies, Tally};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Fleet)]
pub struct FleetRecord {
    #[serde(flatten)]
    all: Totals,
    regions: Vec<FleetGroup>,
    products: Vec<FleetGroup>,
    owners: Vec<FleetGroup>,
    control_planes: Vec<FleetGroup>,
    /// Null without `cost=true`.
    pricing: Option<Pricing>,
}

#[derive(Serialize, ToSchema)]
struct Pricing {
    /// Null when there is no price file.
    currency: Option<String>,
    /// The prices are only examples.
    example: bool,
    /// The quotas that limit a team's cost, whatever the filters. Open requests count in them.
    budgets: Vec<QuotaUsage>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Totals {
    total: usize,
    /// How many there are of each health. One that no resource has is left out.
    #[schema(value_type = BTreeMap<String, usize>)]
    health: BTreeMap<Health, usize>,
    /// With `cost=true`: that of the resources that have a price. Null when none has.
    monthly_cost: Option<f64>,
    /// With `cost=true`: how many have no price.
    unpriced: usize,
}

#[derive(Serialize, ToSchema)]
struct FleetGroup {
    /// Null for the resources that have none.
    name: Option<String>,
    #[serde(flatten)]
    totals: Totals,
}

impl From<Tally> for Totals {
    fn from(Tally { health, monthly, unpriced }: Tally) -> Self {
        Self { total: health.values().sum(), health, monthly_cost: monthly, unpriced }
    }
}

fn groups(tallies: Tallies) -> Vec<FleetGroup> {
    tallies.into_iter().map(|(name, tally)| FleetGroup { name, totals: tally.into() }).collect()
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FleetQuery {
    /// Also price each resource, which takes longer.
    #[serde(default)]
    cost: bool,
}

/// Count the resources, and what they cost
///
/// In all, and for each region, product, owner and control plane. It takes the filters of the list.
#[utoipa::path(get, path = "/v1/fleet", tag = "Resources", params(FleetQuery, Filter, OnPlane),
    responses((status = OK, description = "Totals over all that the caller may read", body = FleetRecord)))]
pub async fn get_fleet(
    State(app): State<App>,
    caller: Caller,
    Query(FleetQuery { cost }): Query<FleetQuery>,
    Query(filter): Query<Filter>,
    Query(on): Query<OnPlane>,
) -> Result<Json<FleetRecord>, Problem> {
    let (service, filter) = (&app.service, filter.on(on));
    let (fleet, pricing) = if cost {
        let bill = service.fleets.bill(&caller, &filter).await?;
        let quotas = service.quotas.list(&caller).await?.into_iter();
        let budgets =
            quotas.filter(|it| it.quota.max_monthly_cost.is_some()).map(Into::into).collect();
        (
            bill.totals(),
            Some(Pricing { currency: bill.currency, example: bill.is_example, budgets }),
        )
    } else {
        (service.fleets.count(&caller, &filter).await?, None)
    };
    Ok(Json(FleetRecord {
        all: fleet.all.into(),
        regions: groups(fleet.by_region),
        products: groups(fleet.by_product),
        owners: groups(fleet.by_owner),
        control_planes: groups(fleet.by_control_plane),
        pricing,
    }))
}

/// Export each resource's cost
///
/// It takes the filters of the list.
#[utoipa::path(get, path = "/v1/fleet/costs.csv", tag = "Resources", params(Filter, OnPlane),
    responses((status = OK, description = "A row for each resource", body = String, content_type = "text/csv")))]
pub async fn export_costs(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<Filter>,
    Query(on): Query<OnPlane>,
) -> Result<impl IntoResponse, Problem> {
    let bill = app.service.fleets.bill(&caller, &filter.on(on)).await?;
    let file =
        spreadsheet::of_bill(&bill).map_err(|error| Problem::unavailable(error.to_string()))?;
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"costs.csv\""),
    ];
    Ok((headers, file))
}
