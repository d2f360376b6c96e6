//! The OIDC issuer: its discovery document, and its token endpoint.

use anyhow::{Context, ensure};
use oauth2::basic::{
    BasicErrorResponse, BasicErrorResponseType, BasicRevocationErrorResponse,
    BasicTokenIntrospectionResponse, BasicTokenType,
};
use oauth2::{
    ClientId, EndpointNotSet, EndpointSet, ErrorResponse, ExtraTokenFields, HttpRequest,
    HttpResponse, RefreshToken, RequestTokenError, StandardRevocableToken, StandardTokenResponse,
    TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::servers::{Login, OAuthClient, Renewal};
use crate::auth::is_secure_channel;
use crate::client::failure::{Failure, Result, cause_of};
use crate::http_client;

#[derive(Debug, Serialize, Deserialize)]
pub struct IdToken {
    id_token: Option<String>,
}

impl ExtraTokenFields for IdToken {}

pub type Tokens = StandardTokenResponse<IdToken, BasicTokenType>;

/// A public client that knows only the token endpoint.
type Client = oauth2::Client<
    BasicErrorResponse,
    Tokens,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointSet,
>;

#[derive(Deserialize)]
pub struct Discovery {
    issuer: String,
    pub authorization_endpoint: Url,
    pub token_endpoint: Url,
    pub device_authorization_endpoint: Option<Url>,
    pub revocation_endpoint: Option<Url>,
    pub scopes_supported: Option<Vec<String>>,
}

pub async fn discover(issuer: &str) -> anyhow::Result<Discovery> {
    let url = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
    let url = Url::parse(&url).with_context(|| format!("the issuer {issuer} is no address"))?;
    ensure!(is_secure_channel(&url), "the issuer {issuer} is not https");
    let reply = http_client::for_terminal(&url)?.get(url.clone()).send().await;
    let reply = reply.and_then(reqwest::Response::error_for_status).map_err(cause_of);
    let reply = reply.map_err(|why| anyhow::anyhow!("cannot reach the issuer {issuer}: {why}"))?;
    let found: Discovery = serde_json::from_value(http_client::read_json(reply).await?)
        .with_context(|| format!("{url} is no discovery document"))?;
    ensure!(found.issuer == issuer, "{url} describes another issuer, {}", found.issuer);
    let optional = found.device_authorization_endpoint.iter().chain(&found.revocation_endpoint);
    for endpoint in optional.chain([&found.authorization_endpoint, &found.token_endpoint]) {
        ensure!(is_secure_channel(endpoint), "the issuer's {endpoint} is not https");
    }
    Ok(found)
}

impl OAuthClient {
    pub(super) fn oauth(&self) -> Client {
        oauth2::Client::new(ClientId::new(self.client_id.clone()))
            .set_token_uri(TokenUrl::from_url(self.token_endpoint.clone()))
    }

    /// An issuer that does not rotate refresh tokens sends none with a renewal.
    pub(super) fn login(
        &self,
        tokens: &Tokens,
        earlier: Option<&Renewal>,
    ) -> anyhow::Result<Login> {
        let token = match self.uses_id_token {
            true => {
                tokens.extra_fields().id_token.clone().context("the issuer gave no ID token")?
            }
            false => tokens.access_token().secret().clone(),
        };
        let renewal = tokens
            .refresh_token()
            .map(|it| Renewal { refresh_token: it.secret().clone(), client: self.clone() });
        Ok(Login { token, renewal: renewal.or(earlier.cloned()) })
    }
}

/// None if the login is over.
pub async fn refresh(renewal: &Renewal) -> Result<Option<Login>> {
    let (client, token) =
        (renewal.client.oauth(), RefreshToken::new(renewal.refresh_token.clone()));
    match client.exchange_refresh_token(&token).request_async(&send).await {
        Ok(tokens) => Ok(Some(renewal.client.login(&tokens, Some(renewal))?)),
        Err(RequestTokenError::ServerResponse(it))
            if *it.error() == BasicErrorResponseType::InvalidGrant =>
        {
            Ok(None)
        }
        Err(error) => Err(failure_of(error)),
    }
}

/// RFC 7009. The crate's own call takes no loopback issuer.
pub async fn revoke(Renewal { refresh_token, client }: &Renewal) -> anyhow::Result<()> {
    let Some(endpoint) = &client.revocation_endpoint else { return Ok(()) };
    let form = [("token", refresh_token), ("client_id", &client.client_id)];
    let call = http::Request::post(endpoint.as_str())
        .header("Content-Type", "application/x-www-form-urlencoded")
        .body(serde_urlencoded::to_string(form)?.into_bytes())?;
    let status = send(call).await?.status();
    ensure!(status.is_success(), "it answers {status}");
    Ok(())
}

/// Carries the crate's calls, so that they get our proxies and certificate authorities.
pub async fn send(call: HttpRequest) -> reqwest::Result<HttpResponse> {
    let call = reqwest::Request::try_from(call)?;
    let reply = http_client::for_terminal(call.url())?.execute(call).await?;
    let mut copy = HttpResponse::default();
    (*copy.status_mut(), *copy.headers_mut()) = (reply.status(), reply.headers().clone());
    *copy.body_mut() = reply.bytes().await?.into();
    Ok(copy)
}

pub fn failure_of(error: RequestTokenError<reqwest::Error, impl ErrorResponse>) -> Failure {
    match error {
        RequestTokenError::ServerResponse(why) => Failure::could_not_run(
            "unauthenticated",
            format!("the issuer refuses the login: {why}"),
        ),
        RequestTokenError::Request(error) => {
            let sentence = format!("cannot reach the issuer: {}", cause_of(error));
            Failure::could_not_run(Failure::UNREACHABLE, sentence)
        }
        RequestTokenError::Parse(..) | RequestTokenError::Other(_) => {
            Failure::could_not_run(Failure::UNREACHABLE, "the issuer's reply is not OAuth's")
        }
    }
}
