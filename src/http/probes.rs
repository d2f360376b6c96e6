//! `/healthz` and `/readyz`

use axum::extract::State;

use super::App;
use crate::model::Problem;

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
    app.service.unreadiness().await.map_or(Ok("ok\n"), |why| Err(Problem::unavailable(why)))
}
