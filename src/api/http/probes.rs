//! `/healthz`, `/readyz` and `/metrics`

use std::time::Instant;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use tokio::sync::Mutex;

use super::App;
use crate::model::Problem;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// When the latest check began, and why it failed. Probes that come at once share a check, so that
/// they take one connection to the database however many they are.
pub type Readiness = Mutex<Option<(Instant, Option<String>)>>;

/// Whether the process lives
#[utoipa::path(get, path = "/healthz", tag = "Probes",
    responses((status = OK, description = "It does", body = String)))]
pub async fn get_liveness() -> &'static str {
    "ok\n"
}

/// Whether it should get traffic
///
/// It should once the database answers and one control plane, with its repositories, is loaded.
#[utoipa::path(get, path = "/readyz", tag = "Probes", responses(
    (status = OK, description = "It should", body = String),
    (status = SERVICE_UNAVAILABLE, description = "Why not", body = super::problem::ProblemBody)))]
pub async fn get_readiness(State(app): State<App>) -> Result<&'static str, Problem> {
    let asked = Instant::now();
    let mut latest = app.readiness.lock().await;
    let (_, why) = match &*latest {
        Some(check @ (began, _)) if *began > asked => check,
        _ => latest.insert((Instant::now(), app.service.unreadiness().await)),
    };
    why.as_ref().map_or(Ok("ok\n"), |why| Err(Problem::unavailable(why)))
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "Probes",
    responses((status = OK, description = "This replica's figures", body = String, content_type = OPEN_METRICS)))]
pub async fn get_metrics(State(app): State<App>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, OPEN_METRICS)], app.service.metrics.text())
}
