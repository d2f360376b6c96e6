//! `/v1/fleet`

use axum::Json;
use axum::extract::{Query, State};
use serde::Serialize;
use utoipa::ToSchema;

use super::app::App;
use super::catalog::OnPlane;
use super::resources::Filter;
use crate::model::{Caller, Problem};
use crate::service::{Tallies, Tally};

#[derive(Serialize, ToSchema)]
#[schema(as = Fleet)]
pub struct FleetRecord {
    #[serde(flatten)]
    all: Totals,
    regions: Vec<FleetGroup>,
    products: Vec<FleetGroup>,
    owners: Vec<FleetGroup>,
}

#[derive(Serialize, ToSchema)]
struct Totals {
    total: usize,
    /// How many there are of each health. One that no resource has is left out.
    #[schema(value_type = std::collections::BTreeMap<String, usize>)]
    health: Tally,
}

#[derive(Serialize, ToSchema)]
struct FleetGroup {
    /// Null for the resources that have none.
    name: Option<String>,
    #[serde(flatten)]
    totals: Totals,
}

impl From<Tally> for Totals {
    fn from(health: Tally) -> Self {
        Self { total: health.values().sum(), health }
    }
}

fn groups(tallies: Tallies) -> Vec<FleetGroup> {
    tallies.into_iter().map(|(name, tally)| FleetGroup { name, totals: tally.into() }).collect()
}

/// Count the resources
///
/// By health: in all, and for each region, product and owner. It takes the filters of the list.
#[utoipa::path(get, path = "/v1/fleet", tag = "Resources", params(Filter, OnPlane),
    responses((status = OK, description = "Totals over all that the caller may read", body = FleetRecord)))]
pub async fn get_fleet(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<Filter>,
    Query(on): Query<OnPlane>,
) -> Result<Json<FleetRecord>, Problem> {
    let fleet = app.service.resources.fleet(&caller, &filter.on(on)).await?;
    Ok(Json(FleetRecord {
        all: fleet.all.into(),
        regions: groups(fleet.by_region),
        products: groups(fleet.by_product),
        owners: groups(fleet.by_owner),
    }))
}
