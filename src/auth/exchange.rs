//! The console's calls to a token endpoint that wants a client secret, which no browser can keep.

use anyhow::{Context, ensure};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Client, StatusCode};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::Semaphore;
use url::{Url, form_urlencoded};

use super::secure_channel;
use crate::http_client;
use crate::secret::Secret;

/// Anybody may ask, and each call holds a connection to the issuer.
const MOST_AT_ONCE: usize = 32;

/// Only what a user's sign-in needs. With any other grant, the secret would buy a stranger a token.
#[derive(Deserialize, Serialize)]
#[serde(tag = "grant_type", rename_all = "snake_case")]
pub enum Grant {
    AuthorizationCode { code: String, code_verifier: String, redirect_uri: String },
    RefreshToken { refresh_token: String },
}

pub struct ConfidentialClient {
    id: String,
    secret: Secret,
    http: Client,
    permits: Semaphore,
}

impl ConfidentialClient {
    pub fn new(id: String, secret: Secret, http: Client) -> anyhow::Result<Self> {
        secret.read()?;
        Ok(Self { id, secret, http, permits: Semaphore::new(MOST_AT_ONCE) })
    }

    /// The issuer's answer: tokens, or a refusal as RFC 6749 words it.
    pub async fn exchange(&self, endpoint: Url, grant: &Grant) -> anyhow::Result<(bool, Value)> {
        secure_channel::require_secure_channel(&endpoint)?;
        let secret = self.secret.read().context("client_secret")?;
        // RFC 6749, 2.3.1
        let encoded = |it: &str| form_urlencoded::byte_serialize(it.as_bytes()).collect::<String>();
        let call = (self.http.post(endpoint.clone()))
            .basic_auth(encoded(&self.id), Some(encoded(secret.expose_secret())))
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(serde_urlencoded::to_string(grant)?);
        let _permit = self.permits.acquire().await?;
        let reply = call.send().await?;
        let status = reply.status();
        ensure!(
            matches!(status, StatusCode::OK | StatusCode::BAD_REQUEST | StatusCode::UNAUTHORIZED),
            "{endpoint} answers {status}"
        );
        Ok((status.is_success(), http_client::read_json(reply).await?))
    }
}
