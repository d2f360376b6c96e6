//! `/v1/requests/{id}/approve`, `/reject` and `/cancel`

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use utoipa::ToSchema;

use super::app::App;
use super::body::Body;
use super::records::RequestRecord;
use super::requests::{Wait, request_id};
use crate::model::{Caller, Digest, Problem, RequestId};

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApprovalBody {
    /// The request's `digest`, as the approver read it.
    #[schema(required = true, nullable = false)]
    #[schema(value_type = Option<String>)]
    digest: Option<Digest>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClosingBody {
    /// It goes into the timeline.
    reason: Option<String>,
}

/// Approve a request
///
/// Once it has every approval that the policies call for, it is merged as soon as the forge's own
/// rules allow. Nobody approves their own request or their agent's, and no agent approves.
#[utoipa::path(post, path = "/v1/requests/{id}/approve", tag = "Requests",
    params(("id" = RequestId, Path), Wait), request_body = ApprovalBody,
    responses((status = OK, description = "The record", body = RequestRecord)))]
pub async fn approve_request(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Query(wait): Query<Wait>,
    body: Body,
) -> Result<Json<RequestRecord>, Problem> {
    let ApprovalBody { digest } = body.options()?;
    let request = app.service.decisions.approve(&caller, request_id(&id)?, digest.as_ref()).await?;
    Ok(Json(app.record_after(&caller, request, &wait).await))
}

/// Reject a request
///
/// It is `rejected` once the forge has confirmed the close. A merge that came first wins.
#[utoipa::path(post, path = "/v1/requests/{id}/reject", tag = "Requests",
    params(("id" = RequestId, Path)), request_body = Option<ClosingBody>,
    responses((status = OK, description = "The record", body = RequestRecord)))]
pub async fn reject_request(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Result<Json<RequestRecord>, Problem> {
    let ClosingBody { reason } = body.options()?;
    Ok(Json(
        app.service.decisions.reject(&caller, request_id(&id)?, reason.as_deref()).await?.into(),
    ))
}

/// Cancel a request
///
/// It is `cancelled` once the forge has confirmed the close. A merge that came first wins.
#[utoipa::path(post, path = "/v1/requests/{id}/cancel", tag = "Requests",
    params(("id" = RequestId, Path)), request_body = Option<ClosingBody>,
    responses((status = OK, description = "The record", body = RequestRecord)))]
pub async fn cancel_request(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    body: Body,
) -> Result<Json<RequestRecord>, Problem> {
    let ClosingBody { reason } = body.options()?;
    Ok(Json(
        app.service.decisions.cancel(&caller, request_id(&id)?, reason.as_deref()).await?.into(),
    ))
}
