//! The two ways to sign in: the device flow (RFC 8628), and a redirect to loopback (RFC 8252).

use std::net::Ipv4Addr;
use std::time::Duration;

use anyhow::{Context, anyhow};
use axum::extract::Query;
use axum::http::StatusCode;
use oauth2::{
    AuthUrl, AuthorizationCode, CsrfToken, DeviceAuthorizationUrl, PkceCodeChallenge, RedirectUrl,
    Scope, StandardDeviceAuthorizationResponse,
};
use serde::Deserialize;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::issuer::{self, Tokens, failure_of, send};
use super::servers::{Login, OAuthClient};
use crate::client::failure::{Failure, Result};
use crate::client::terminal::Terminal;
use crate::client::wire::SignIn;

const TIME_TO_SIGN_IN: Duration = Duration::from_secs(600);

struct Flow<'a> {
    client: OAuthClient,
    scopes: Vec<Scope>,
    /// Auth0 gives a JWT only to a client that names the audience. Others ignore it.
    audience: Option<&'a str>,
    terminal: &'a Terminal,
}

/// By the device flow, unless a port on loopback is asked for or the issuer has no such flow.
pub async fn sign_in(terminal: &Terminal, with: &SignIn, loopback: Option<u16>) -> Result<Login> {
    let found = issuer::discover(&with.issuer).await?;
    // An issuer refuses a scope that it does not know, and this one is only a wish.
    let is_known = |scope: &&String| {
        *scope != "offline_access"
            || found.scopes_supported.as_ref().is_none_or(|it| it.contains(scope))
    };
    let uses_id_token = with.audience == with.client_id;
    let flow = Flow {
        scopes: with.scopes.iter().filter(is_known).cloned().map(Scope::new).collect(),
        audience: (!uses_id_token).then_some(with.audience.as_str()),
        terminal,
        client: OAuthClient {
            client_id: with.client_id.clone(),
            token_endpoint: found.token_endpoint,
            revocation_endpoint: found.revocation_endpoint,
            uses_id_token,
        },
    };
    let tokens = match found.device_authorization_endpoint.filter(|_| loopback.is_none()) {
        Some(endpoint) => flow.by_device_code(endpoint).await?,
        None => flow.by_redirect(found.authorization_endpoint, loopback.unwrap_or(0)).await?,
    };
    Ok(flow.client.login(&tokens, None)?)
}

impl Flow<'_> {
    async fn by_device_code(&self, endpoint: Url) -> Result<Tokens> {
        let client = self
            .client
            .oauth()
            .set_device_authorization_url(DeviceAuthorizationUrl::from_url(endpoint));
        // Keycloak holds a client that must use PKCE to it in this flow too.
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let mut asking = (client.exchange_device_code().add_scopes(self.scopes.clone()))
            .add_extra_param("code_challenge", challenge.as_str())
            .add_extra_param("code_challenge_method", challenge.method().as_str());
        if let Some(audience) = self.audience {
            asking = asking.add_extra_param("audience", audience);
        }
        let code: StandardDeviceAuthorizationResponse =
            asking.request_async(&send).await.map_err(|error| {
                let why = failure_of(error).lines.concat();
                Failure::could_not_run(
                    "unauthenticated",
                    format!("{why} (--loopback signs in another way)"),
                )
            })?;
        let (page, user_code) = (code.verification_uri().as_str(), code.user_code().secret());
        self.terminal.note(&format!("Open {page} and enter the code {user_code}"));
        (client.exchange_device_access_token(&code))
            .add_extra_param("code_verifier", verifier.secret())
            .request_async(&send, tokio::time::sleep, None)
            .await
            .map_err(failure_of)
    }

    async fn by_redirect(&self, endpoint: Url, port: u16) -> Result<Tokens> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.with_context(|| format!("cannot listen on port {port}"))?;
        let address = listener.local_addr().context("cannot listen on loopback")?;
        let redirect =
            RedirectUrl::new(format!("http://{address}/callback")).context("redirect")?;
        let client = self
            .client
            .oauth()
            .set_auth_uri(AuthUrl::from_url(endpoint))
            .set_redirect_uri(redirect);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let mut asking = (client.authorize_url(CsrfToken::new_random))
            .add_scopes(self.scopes.clone())
            .set_pkce_challenge(challenge);
        if let Some(audience) = self.audience {
            asking = asking.add_extra_param("audience", audience);
        }
        let (page, state) = asking.url();
        self.terminal.note(&format!("Open {page} in a browser on this machine"));
        let code = tokio::time::timeout(TIME_TO_SIGN_IN, receive_code(listener, state)).await;
        let code = code.map_err(|_| anyhow!("nobody has signed in within ten minutes"))??;
        client
            .exchange_code(code)
            .set_pkce_verifier(verifier)
            .request_async(&send)
            .await
            .map_err(failure_of)
    }
}

#[derive(Deserialize)]
struct Callback {
    state: String,
    code: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

async fn receive_code(
    listener: TcpListener,
    state: CsrfToken,
) -> anyhow::Result<AuthorizationCode> {
    let (sender, mut received) = tokio::sync::mpsc::channel(1);
    let ended = CancellationToken::new();
    let end = ended.clone();
    let callback = async move |Query(callback): Query<Callback>| {
        // Any page in the browser can call this port.
        if callback.state != *state.secret() {
            return (StatusCode::BAD_REQUEST, "This is not the login that claimdesk has begun.");
        }
        let _ = sender.try_send(callback);
        end.cancel();
        (StatusCode::OK, "You can close this page, and go back to the terminal.")
    };
    let router = axum::Router::new().route("/callback", axum::routing::get(callback));
    let serving =
        axum::serve(listener, router).with_graceful_shutdown(ended.clone().cancelled_owned());
    // A browser may hold a spare connection open, which is not worth waiting for.
    let grace = async {
        ended.cancelled().await;
        tokio::time::sleep(Duration::from_secs(1)).await;
    };
    tokio::select! {
        served = serving => served?,
        () = grace => {}
    }
    let Callback { code, error, error_description, .. } = received.try_recv()?;
    let why = error_description.or(error).unwrap_or_default();
    code.map(AuthorizationCode::new).with_context(|| format!("the issuer refuses the login: {why}"))
}
