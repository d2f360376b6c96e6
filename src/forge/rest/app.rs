//! A GitHub App, which trades a signed JWT for a token that lasts an hour.

use std::time::{Duration, Instant};

use anyhow::Context;
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::route::{Route, repos};
use super::transport::{Call, Transport};
use crate::forge::api::Api;
use crate::forge::{Error, Result};
use crate::git::Rotating;

pub struct App {
    /// The App's number, or its client ID.
    id: Value,
    private_key: Rotating,
    /// Locked during a renewal, so that callers share one.
    current: Mutex<Option<Installation>>,
}

#[derive(Clone)]
pub(super) struct Installation {
    pub token: SecretString,
    pub account: String,
    renew_at: Instant,
    ends_at: Instant,
}

impl App {
    pub fn new(id: &str, private_key: Rotating) -> anyhow::Result<Self> {
        let id = id.parse::<u64>().map_or_else(|_| id.into(), Value::from);
        let app = Self { id, private_key, current: Mutex::default() };
        app.jwt().context("it is not an RSA private key in PEM")?;
        Ok(app)
    }

    pub(super) async fn installation(
        &self,
        transport: &Transport,
        api: &Api,
    ) -> Result<Installation> {
        let mut current = self.current.lock().await;
        if let Some(fresh) = current.as_ref().filter(|it| Instant::now() < it.renew_at) {
            return Ok(fresh.clone());
        }
        match self.renew(transport, api).await {
            Ok(renewed) => Ok(current.insert(renewed).clone()),
            // Git goes on with the old one while the API is away or limited.
            Err(error) => current.clone().filter(|it| Instant::now() < it.ends_at).ok_or(error),
        }
    }

    pub(super) async fn forget(&self) {
        self.current.lock().await.take();
    }

    async fn renew(&self, transport: &Transport, api: &Api) -> Result<Installation> {
        #[derive(Deserialize)]
        struct Found {
            id: u64,
            app_slug: String,
        }
        #[derive(Deserialize)]
        struct Issued {
            token: SecretString,
            expires_at: Timestamp,
        }

        let jwt = self.jwt().ok_or(Error::App("its private key is not an RSA key in PEM"))?;
        let found: Found =
            match transport.send(&Call::get(repos(api).at("installation")), &jwt).await {
                Err(Error::Refused { status: 404, .. }) => {
                    return Err(Error::App("it is not installed on the repository"));
                }
                reply => reply?.json()?,
            };
        let url = api.root.at("app").at("installations").at(found.id).at("access_tokens");
        let only_ours = json!({"repositories": [api.name()]});
        let reply = transport.send(&Call::ask(url, only_ours), &jwt).await?;
        let issued: Issued = reply.json()?;
        let life = Duration::try_from(issued.expires_at.duration_since(reply.sent_at()));
        let (now, life) = (Instant::now(), life.unwrap_or_default());
        Ok(Installation {
            token: issued.token,
            account: format!("{}[bot]", found.app_slug),
            renew_at: now + life * 3 / 4,
            ends_at: now + life,
        })
    }

    fn jwt(&self) -> Option<SecretString> {
        let key =
            EncodingKey::from_rsa_pem((self.private_key)().expose_secret().as_bytes()).ok()?;
        // GitHub allows ten minutes. A minute at each end is for clocks that differ.
        let now = Timestamp::now().as_second();
        let claims = json!({"iss": self.id, "iat": now - 60, "exp": now + 540});
        jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &key).ok().map(Into::into)
    }
}
