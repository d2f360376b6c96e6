//! The routes with the layers that every call passes.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::{Router, middleware};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::request_id::{MakeRequestUuid, PropagateRequestIdLayer, SetRequestIdLayer};
use tower_http::sensitive_headers::SetSensitiveRequestHeadersLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::TimeoutLayer;
use tower_http::trace::TraceLayer;
use utoipa_swagger_ui::SwaggerUi;

use super::app::App;
use super::openapi::document;
use super::rate::Rates;
use super::routes::routes;
use super::{audit, connections, console, limiting, login, mcp, parameters, problem};
use crate::api::backstage::Portal;
use crate::auth::Authenticator;
use crate::service::Service;

/// Above the longest `wait`, and below the 60 s after which proxies give up.
const CALL_TIMEOUT: Duration = Duration::from_secs(58);

pub fn router(
    service: Arc<Service>,
    authenticator: Authenticator,
    portal: Portal,
    rates: Rates,
    public_url: &str,
) -> Router {
    let app = App {
        service,
        authenticator: Arc::new(authenticator),
        portal: Arc::new(portal),
        rates: Arc::new(rates),
        openapi: Arc::new(document()),
        public_url: public_url.into(),
    };
    // Left on, the page would send the document's address to an online validator.
    let page = utoipa_swagger_ui::Config::default().validator_url("none");
    let docs = SwaggerUi::new("/docs").url("/openapi.json", (*app.openapi).clone()).config(page);

    let span = |request: &Request| {
        let id = request.headers().get("x-request-id").and_then(|id| id.to_str().ok());
        tracing::info_span!("call", method = %request.method(), path = request.uri().path(), id)
    };
    let log = |reply: &Response, took: Duration, _: &tracing::Span| {
        tracing::debug!(status = reply.status().as_u16(), ?took);
    };
    // From the innermost layer to the outermost.
    Router::from(routes().with_state(app.clone()))
        .route_layer(middleware::from_fn_with_state(app.clone(), audit::record_refusal))
        .route_layer(middleware::from_fn(parameters::refuse_unknown))
        .merge(docs)
        .merge(login::oauth_routes().with_state(app.clone()))
        .merge(mcp::routes().with_state(app.clone()))
        .merge(console::routes().with_state(app.clone()))
        .layer(middleware::from_fn_with_state(app, limiting::limit_anonymous))
        .layer(middleware::from_fn(connections::count_reply))
        .layer(TimeoutLayer::with_status_code(StatusCode::SERVICE_UNAVAILABLE, CALL_TIMEOUT))
        .layer(CatchPanicLayer::new())
        .layer(middleware::from_fn(problem::make_uniform))
        .layer(SetResponseHeaderLayer::overriding(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ))
        .layer(TraceLayer::new_for_http().make_span_with(span).on_response(log).on_failure(()))
        .layer(PropagateRequestIdLayer::x_request_id())
        .layer(SetRequestIdLayer::x_request_id(MakeRequestUuid))
        .layer(SetSensitiveRequestHeadersLayer::new([header::AUTHORIZATION]))
}
