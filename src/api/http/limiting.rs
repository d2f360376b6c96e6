//! The rate limit for calls that prove no caller.

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::app::App;
use super::connections::Connection;
use super::console;
use crate::model::Problem;

/// Probes and what sign-in starts from. Each costs about as much as a refusal would.
const UNLIMITED: [&str; 4] = ["/healthz", "/readyz", "/metrics", "/v1/login"];

/// A valid token or signature is never refused for its address, which many may share.
pub(super) async fn limit_anonymous(
    State(app): State<App>,
    Extension(connection): Extension<Connection>,
    mut call: Request,
    next: Next,
) -> Response {
    let address = app.rates.address(connection.peer, call.headers());
    call.extensions_mut().insert(address);
    let path = call.uri().path();
    if UNLIMITED.contains(&path) || path.starts_with("/.well-known/") {
        return next.run(call).await;
    }
    let may_prove_itself = path.starts_with("/v1/webhooks/")
        || (call.headers().contains_key(header::AUTHORIZATION)
            && (path.starts_with("/v1/") || path == "/mcp"));
    if may_prove_itself {
        let reply = next.run(call).await;
        let has_failed = reply.status().is_client_error() && !connection.has_caller();
        let refusal = has_failed.then(|| app.rates.count_anonymous(address).err()).flatten();
        return refusal.map_or(reply, Problem::into_response);
    }
    match app.rates.count_anonymous(address) {
        Ok(()) => {}
        // Signed-in people need these too, and all their cost is in compressing them.
        Err(_) if console::serves(path) => _ = call.headers_mut().remove(header::ACCEPT_ENCODING),
        Err(refusal) => return refusal.into_response(),
    }
    next.run(call).await
}
