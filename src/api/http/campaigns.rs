//! `/v1/campaigns`

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::app::App;
use super::body::Body;
use super::campaign_records::{CampaignPlan, CampaignRecord, CampaignSummary};
use super::catalog::PageQuery;
use super::requests::idempotency_key;
use crate::model::{Brief, Caller, Command, MemberName, Page, Problem};

type Reply = Result<Json<CampaignRecord>, Problem>;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(start_campaign, list_campaigns))
        .routes(routes!(get_campaign))
        .routes(routes!(pause_campaign))
        .routes(routes!(resume_campaign))
        .routes(routes!(skip_campaign))
        .routes(routes!(cancel_campaign))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct StartQuery {
    /// Only list what it would do.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SkipBody {
    /// Left out, it means those that have failed.
    resources: Option<Vec<MemberName>>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = EmptyBody)]
struct Nothing {}

/// Start a campaign, or see what it would do
///
/// It changes every resource that the selector matches now, in waves. It has at most 1,000.
#[utoipa::path(post, path = "/v1/campaigns", tag = "Campaigns",
    params(StartQuery, ("Idempotency-Key" = Option<String>, Header,
        description = "The caller's own. The same key and body give the first campaign again.")),
    request_body = Brief,
    responses((status = ACCEPTED, description = "The campaign has started", body = CampaignRecord),
        (status = OK, description = "The dry run", body = CampaignPlan)))]
async fn start_campaign(
    State(app): State<App>,
    caller: Caller,
    Query(StartQuery { dry_run }): Query<StartQuery>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    app.service.plans.admit(&caller)?;
    let (campaigns, brief) = (&app.service.campaigns, body.options()?);
    if dry_run {
        return Ok(
            Json(CampaignPlan::from(campaigns.dry_run(&caller, brief).await?)).into_response()
        );
    }
    let record =
        CampaignRecord::from(campaigns.start(&caller, brief, idempotency_key(&headers)?).await?);
    let location = [(header::LOCATION, format!("/v1/campaigns/{}", record.summary.id))];
    Ok((StatusCode::ACCEPTED, location, Json(record)).into_response())
}

/// List campaigns, newest first
///
/// A page has at most 25.
#[utoipa::path(get, path = "/v1/campaigns", tag = "Campaigns", params(PageQuery),
    responses((status = OK, description = "Those with a resource that the caller may read", body = Page<CampaignSummary>)))]
async fn list_campaigns(
    State(app): State<App>,
    caller: Caller,
    Query(page): Query<PageQuery>,
) -> Result<Json<Page<CampaignSummary>>, Problem> {
    Ok(Json(app.service.campaigns.list(&caller, page.paging()?).await?.map(|it| (&it).into())))
}

/// Read a campaign
#[utoipa::path(get, path = "/v1/campaigns/{id}", tag = "Campaigns", params(("id" = String, Path)),
    responses((status = OK, description = "The campaign", body = CampaignRecord)))]
async fn get_campaign(State(app): State<App>, caller: Caller, Path(id): Path<String>) -> Reply {
    Ok(Json(app.service.campaigns.get(&caller, &id.into()).await?.into()))
}

/// Pause a campaign
///
/// It makes no further request. Those that it has made go on.
#[utoipa::path(post, path = "/v1/campaigns/{id}/pause", tag = "Campaigns", params(("id" = String, Path)),
    request_body = Option<Nothing>,
    responses((status = OK, description = "The campaign", body = CampaignRecord)))]
async fn pause_campaign(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Reply {
    let Nothing {} = body.options()?;
    steer(&app, &caller, id, Command::Pause).await
}

/// Resume a campaign
///
/// What has failed without reaching Git is tried again.
#[utoipa::path(post, path = "/v1/campaigns/{id}/resume", tag = "Campaigns", params(("id" = String, Path)),
    request_body = Option<Nothing>,
    responses((status = OK, description = "The campaign", body = CampaignRecord)))]
async fn resume_campaign(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Reply {
    let Nothing {} = body.options()?;
    steer(&app, &caller, id, Command::Resume).await
}

/// Skip some of a campaign's resources
///
/// A campaign that their failures have paused goes on.
#[utoipa::path(post, path = "/v1/campaigns/{id}/skip", tag = "Campaigns", params(("id" = String, Path)),
    request_body = Option<SkipBody>,
    responses((status = OK, description = "The campaign", body = CampaignRecord)))]
async fn skip_campaign(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Reply {
    app.service.plans.admit(&caller)?;
    let SkipBody { resources } = body.options()?;
    steer(&app, &caller, id, Command::Skip(resources)).await
}

/// Cancel a campaign
///
/// Its open requests are cancelled too. What is merged stays.
#[utoipa::path(post, path = "/v1/campaigns/{id}/cancel", tag = "Campaigns", params(("id" = String, Path)),
    request_body = Option<Nothing>,
    responses((status = OK, description = "The campaign", body = CampaignRecord)))]
async fn cancel_campaign(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Reply {
    let Nothing {} = body.options()?;
    steer(&app, &caller, id, Command::Cancel).await
}

async fn steer(app: &App, caller: &Caller, id: String, command: Command) -> Reply {
    Ok(Json(app.service.campaigns.steer(caller, &id.into(), &command).await?.into()))
}
