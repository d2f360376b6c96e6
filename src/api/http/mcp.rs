//! `/mcp` as far as it is HTTP: the token, the origin, the body's limits, and where to sign in.

use axum::extract::{FromRequestParts, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use serde_json::{Value, json};
use url::Url;

use super::app::App;
use super::body::Body;
use crate::api::mcp;
use crate::model::{Caller, Code, Problem, ProblemKind};

const METADATA: &str = "/.well-known/oauth-protected-resource";

pub fn routes() -> Router<App> {
    // A client that has not read our challenge tries both places.
    Router::new()
        .route("/mcp", any(take_message))
        .route(METADATA, get(get_metadata))
        .route(&format!("{METADATA}/mcp"), get(get_metadata))
}

async fn take_message(State(app): State<App>, request: Request) -> Response {
    let mut response = pass_on(&app, request).await.into_response();
    if response.status() == StatusCode::UNAUTHORIZED
        && let Ok(challenge) = HeaderValue::try_from(challenge(&app))
    {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
    }
    response
}

fn challenge(app: &App) -> String {
    let metadata = format!("Bearer resource_metadata=\"{}{METADATA}/mcp\"", app.public_url);
    match app.authenticator.authorization_servers().1.join(" ") {
        scopes if scopes.is_empty() => metadata,
        scopes => format!("{metadata}, scope=\"{scopes}\""),
    }
}

async fn pass_on(app: &App, request: Request) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let own = Url::parse(&app.public_url).map(|url| url.origin().ascii_serialization());
    let is_own = |origin: &HeaderValue| own.as_ref().is_ok_and(|own| origin == own);
    if !parts.headers.get_all(header::ORIGIN).iter().all(is_own) {
        let detail = "a page may call this only from the origin of public_url";
        return Err(Problem::new(ProblemKind::Forbidden, Code::ForeignOrigin, detail));
    }
    let caller = Caller::from_request_parts(&mut parts, app).await?;
    let mut message = String::new();
    if parts.method == Method::POST {
        // Read as REST reads a body, so that the same limits hold.
        let body = Body::read(app, &parts, body).await?;
        message = body.options::<Value>()?.to_string();
        // A tool that writes goes on after its caller has left, and keeps the share till then.
        parts.extensions.insert(body.share);
    }
    Ok(mcp::answer(app.service.clone(), caller, Request::from_parts(parts, message.into())).await)
}

/// RFC 9728
async fn get_metadata(State(app): State<App>) -> impl IntoResponse {
    let (issuers, scopes) = app.authenticator.authorization_servers();
    let mut metadata = json!({
        "resource": format!("{}/mcp", app.public_url),
        "resource_name": "Claimdesk",
        "bearer_methods_supported": ["header"],
    });
    // The RFC wants no empty lists.
    if !issuers.is_empty() {
        metadata["authorization_servers"] = issuers.into();
    }
    if !scopes.is_empty() {
        metadata["scopes_supported"] = scopes.into();
    }
    Json(metadata)
}
