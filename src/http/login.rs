//! `/v1/login` and `/v1/me`

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::App;
use crate::auth::SignIn;
use crate::model::{Caller, Principal, Problem};
use crate::policy::Right;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_login)).routes(routes!(get_me))
}

#[derive(Serialize, ToSchema)]
pub struct Login {
    /// True when the default control plane is the sandbox.
    simulated: bool,
    /// The issuers that have a client for the console.
    oidc: Vec<SignIn>,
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
        description: describe(caller, &app.service.rights(caller)),
    });
    Json(Login {
        simulated: app.service.inventory.plane(None).is_ok_and(|plane| plane.is_simulated()),
        oidc: app.authenticator.sign_ins(),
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
    let rights: Vec<_> = app.service.rights(&caller).iter().map(Right::to_string).collect();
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
