//! `/v1/login`, `/v1/me`, and the token endpoint for a console whose client has a secret.

use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::app::App;
use super::body::Body;
use crate::auth::{Grant, SignIn, TOKEN_ENDPOINT};
use crate::model::{Caller, Principal, Problem};
use crate::policy::Right;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_login)).routes(routes!(get_me))
}

/// Outside `/v1`, since RFC 6749 and not our document says what it takes and gives.
pub fn oauth_routes() -> Router<App> {
    Router::new().route(&format!("/{TOKEN_ENDPOINT}"), post(exchange_grant))
}

#[derive(Serialize, ToSchema)]
pub struct Login {
    /// True when the default control plane is the sandbox.
    simulated: bool,
    /// The issuers that have a client for the console.
    oidc: Vec<SignIn>,
    /// The issuers that have a client for `claimdesk login`.
    terminal: Vec<SignIn>,
    /// The tokens of `claimdesk dev`. Empty anywhere else.
    identities: Vec<Identity>,
}

#[derive(Serialize, ToSchema)]
struct Identity {
    token: String,
    description: String,
}

#[derive(Serialize, ToSchema)]
pub struct Me {
    /// The requester: a person, or an agent that acts for nobody.
    id: String,
    name: Option<String>,
    email: Option<String>,
    groups: Vec<String>,
    /// The agent that holds the token.
    actor: Option<String>,
    /// Those of `read`, `request`, `approve` and `admin` that the caller holds anywhere.
    rights: Vec<String>,
}

/// How to sign in
#[utoipa::path(get, path = "/v1/login", tag = "Identity", security(()),
    responses((status = OK, description = "The ways to get a token", body = Login)))]
pub async fn get_login(State(app): State<App>) -> Json<Login> {
    let identities = app.authenticator.shown_tokens().iter().map(|(token, caller)| Identity {
        token: token.clone(),
        description: describe(caller, &app.service.rights.of(caller)),
    });
    Json(Login {
        simulated: app.service.products.is_simulated(),
        oidc: app.authenticator.sign_ins(),
        terminal: app.authenticator.terminal_sign_ins(),
        identities: identities.collect(),
    })
}

fn describe(caller: &Caller, rights: &[Right]) -> String {
    match rights {
        _ if caller.actor.is_some() => format!("An AI agent that acts for {}", caller.requester.id),
        [.., Right::Approve | Right::Admin] => "Approves other people's requests".to_owned(),
        [.., Right::Request] => "Requests infrastructure".to_owned(),
        _ => "Only reads".to_owned(),
    }
}

/// Who the token stands for
#[utoipa::path(get, path = "/v1/me", tag = "Identity",
    responses((status = OK, description = "The caller", body = Me)))]
pub async fn get_me(State(app): State<App>, caller: Caller) -> Result<Json<Me>, Problem> {
    let rights: Vec<_> = app.service.rights.of(&caller).iter().map(Right::to_string).collect();
    if rights.is_empty() {
        // A groups claim that is missing or misnamed is the usual cause.
        let told = |it: &Principal| format!("{} has the groups [{}]", it.id, it.groups.join(", "));
        let groups: Vec<_> = caller.principals().map(told).collect();
        let detail = format!("no grant covers {}: {}", caller.label(), groups.join(", and "));
        return Err(Problem::forbidden(detail));
    }
    let Principal { id, name, email, groups } = caller.requester;
    Ok(Json(Me { id, name, email, groups, actor: caller.actor.map(|it| it.id), rights }))
}

#[derive(Deserialize)]
struct OAuthClient {
    issuer: String,
    client_id: String,
}

async fn exchange_grant(
    State(app): State<App>,
    Query(client): Query<OAuthClient>,
    body: Body,
) -> Result<impl IntoResponse, Problem> {
    let grant: Grant = serde_urlencoded::from_bytes(&body.bytes)
        .map_err(|error| Problem::bad_parameter("grant_type", error.to_string()))?;
    let (is_granted, reply) =
        app.authenticator.exchange(&client.issuer, &client.client_id, &grant).await?;
    let status = if is_granted { StatusCode::OK } else { StatusCode::BAD_REQUEST };
    Ok((status, [(header::CACHE_CONTROL, "no-store")], Json(reply)))
}
