//! `/healthz`, `/readyz` and `/metrics`

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;

use super::app::App;
use crate::model::Problem;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Whether the process is whole
///
/// It is not once one of its background tasks has died, and should then be restarted.
#[utoipa::path(get, path = "/healthz", tag = "Probes", responses(
    (status = OK, description = "It is", body = String),
    (status = SERVICE_UNAVAILABLE, description = "Which tasks have died", body = super::problem::ProblemBody)))]
pub async fn get_liveness(State(app): State<App>) -> Result<&'static str, Problem> {
    app.service.probes.fault().map_or(Ok("ok\n"), |why| Err(Problem::unavailable(why)))
}

/// Whether it should get traffic
///
/// It should once the database answers and one control plane, with its repositories, is loaded, and
/// while no disk is full.
#[utoipa::path(get, path = "/readyz", tag = "Probes", responses(
    (status = OK, description = "It should", body = String),
    (status = SERVICE_UNAVAILABLE, description = "Why not", body = super::problem::ProblemBody)))]
pub async fn get_readiness(State(app): State<App>) -> Result<&'static str, Problem> {
    app.service.probes.unreadiness().await.map_or(Ok("ok\n"), |why| Err(Problem::unavailable(why)))
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "Probes",
    responses((status = OK, description = "This replica's figures", body = String, content_type = OPEN_METRICS)))]
pub async fn get_metrics(State(app): State<App>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, OPEN_METRICS)], app.service.probes.metrics())
}
