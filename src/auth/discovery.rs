//! Finding and reading the keys that an issuer publishes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::Jwk;
use reqwest::Client;
use reqwest::header::{CACHE_CONTROL, HeaderMap};
use secrecy::ExposeSecret;
use serde_json::Value;
use url::Url;

use super::issuer_settings::IssuerSettings;
use super::secure_channel::require_secure_channel;
use crate::http_client;
use crate::secret::Secret;

pub struct Source {
    address: Address,
    client: Client,
    /// Read at each fetch, since Kubernetes rotates a pod's token.
    bearer: Option<Secret>,
}

enum Address {
    Keys(Url),
    Discovery { url: Url, issuer: String },
}

pub struct Published {
    pub keys: Vec<Key>,
    /// How long the issuer lets them be kept, if it says.
    pub max_age: Option<Duration>,
    /// Known only from discovery.
    pub token_endpoint: Option<Url>,
}

pub struct Key {
    pub id: Option<String>,
    pub public: Arc<DecodingKey>,
}

impl Source {
    pub fn of_issuer(settings: &IssuerSettings) -> anyhow::Result<Self> {
        let IssuerSettings { issuer, jwks_url, ca_file, token_file, .. } = settings;
        let url = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let url = url.parse().context("issuer is not a URL")?;
        require_secure_channel(jwks_url.as_ref().unwrap_or(&url))?;
        let address = match jwks_url {
            Some(url) => Address::Keys(url.clone()),
            None => Address::Discovery { url, issuer: issuer.clone() },
        };
        let bearer = token_file.clone().map(|file| Secret::File { file });
        bearer.as_ref().map(Secret::read).transpose().context("token_file")?;
        Ok(Self {
            address,
            client: http_client::for_identity_provider(ca_file.as_deref())?,
            bearer,
        })
    }

    /// The caller has decided that `url` can be trusted.
    pub fn at(url: Url, client: Client) -> Self {
        Self { address: Address::Keys(url), client, bearer: None }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub async fn fetch(&self) -> anyhow::Result<Published> {
        let (url, token_endpoint) = match &self.address {
            Address::Keys(url) => (url.clone(), None),
            Address::Discovery { url, issuer } => self.discover(url, issuer).await?,
        };
        let (set, headers) = self.get(&url).await?;
        let listed = set["keys"].as_array().with_context(|| format!("{url} lists no keys"))?;
        // One key of a kind that we cannot use must not spoil the others.
        let usable = listed.iter().filter(|key| key["use"] != "enc").filter_map(|key| {
            let key: Jwk = serde_json::from_value(key.clone()).ok()?;
            let public = Arc::new(DecodingKey::from_jwk(&key).ok()?);
            Some(Key { id: key.common.key_id, public })
        });
        Ok(Published { keys: usable.collect(), max_age: max_age(&headers), token_endpoint })
    }

    /// Where the keys are, and where tokens are given out.
    async fn discover(&self, url: &Url, issuer: &str) -> anyhow::Result<(Url, Option<Url>)> {
        let (document, _) = self.get(url).await?;
        ensure!(
            document["issuer"] == issuer,
            "{url} describes the issuer {}, not \"{issuer}\"",
            document["issuer"]
        );
        let url = document["jwks_uri"].as_str().context("discovery names no jwks_uri")?.parse()?;
        require_secure_channel(&url)?;
        Ok((url, document["token_endpoint"].as_str().and_then(|it| it.parse().ok())))
    }

    async fn get(&self, url: &Url) -> anyhow::Result<(Value, HeaderMap)> {
        let mut call = self.client.get(url.clone());
        if let Some(bearer) = &self.bearer {
            call = call.bearer_auth(bearer.read().context("token_file")?.expose_secret());
        }
        let reply = call.send().await?;
        ensure!(reply.status().is_success(), "{url} answers {}", reply.status());
        let headers = reply.headers().clone();
        Ok((http_client::read_json(reply).await?, headers))
    }
}

/// Zero is what a server says of everything that it serves, and no wish to be asked all the time.
fn max_age(headers: &HeaderMap) -> Option<Duration> {
    let mut directives = headers.get(CACHE_CONTROL)?.to_str().ok()?.split(',');
    let seconds = directives.find_map(|it| it.trim().strip_prefix("max-age=")?.parse().ok())?;
    (seconds > 0).then(|| Duration::from_secs(seconds))
}
