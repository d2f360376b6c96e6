//! `/v1/intents`

use axum::Json;
use axum::extract::{Query, State};

use super::app::App;
use super::body::Body;
use super::catalog::OnPlane;
use crate::intent::Draft;
use crate::model::{Caller, Problem};
use crate::service::Intent;

/// Draft a request from plain language
///
/// It goes by the catalog alone, never guesses, and writes nothing. Answer the questions, and send
/// the request to `/v1/plans`.
#[utoipa::path(post, path = "/v1/intents", tag = "Requests", params(OnPlane), request_body = Intent,
    responses((status = OK, description = "The draft", body = Draft)))]
pub async fn draft_request(
    State(app): State<App>,
    caller: Caller,
    Query(on): Query<OnPlane>,
    body: Body,
) -> Result<Json<Draft>, Problem> {
    let mut intent: Intent = body.options()?;
    intent.control_plane = intent.control_plane.or(on.control_plane);
    Ok(Json(app.service.products.draft(&caller, &intent)?))
}
