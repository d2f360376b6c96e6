//! Finding and reading the keys that an issuer publishes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::Jwk;
use reqwest::header::{CACHE_CONTROL, HeaderMap};
use serde_json::Value;
use url::{Host, Url};

const LARGEST_REPLY: usize = 1 << 20;

pub struct Source {
    issuer: String,
    discovery_url: Url,
    jwks_url: Option<Url>,
    client: reqwest::Client,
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
    pub fn new(issuer: &str, jwks_url: Option<Url>) -> anyhow::Result<Self> {
        let discovery =
            format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let discovery_url = discovery.parse().context("issuer is not a URL")?;
        require_private_channel(jwks_url.as_ref().unwrap_or(&discovery_url))?;
        let client = reqwest::Client::builder()
            .timeout(Duration::from_secs(10))
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        Ok(Self { issuer: issuer.to_owned(), discovery_url, jwks_url, client })
    }

    pub async fn fetch(&self) -> anyhow::Result<Published> {
        let (url, token_endpoint) = match &self.jwks_url {
            Some(url) => (url.clone(), None),
            None => self.discover().await?,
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
    async fn discover(&self) -> anyhow::Result<(Url, Option<Url>)> {
        let (document, _) = self.get(&self.discovery_url).await?;
        ensure!(
            document["issuer"] == self.issuer.as_str(),
            "{} describes the issuer {}, not \"{}\"",
            self.discovery_url,
            document["issuer"],
            self.issuer
        );
        let url = document["jwks_uri"].as_str().context("discovery names no jwks_uri")?.parse()?;
        require_private_channel(&url)?;
        Ok((url, document["token_endpoint"].as_str().and_then(|it| it.parse().ok())))
    }

    async fn get(&self, url: &Url) -> anyhow::Result<(Value, HeaderMap)> {
        let mut reply = self.client.get(url.clone()).send().await?;
        ensure!(reply.status().is_success(), "{url} answers {}", reply.status());
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await? {
            body.extend_from_slice(&chunk);
            ensure!(body.len() <= LARGEST_REPLY, "{url} sends more than 1 MiB");
        }
        let document = serde_json::from_slice(&body).with_context(|| format!("{url} is not JSON"));
        Ok((document?, reply.headers().clone()))
    }
}

/// Zero is what a server says of everything that it serves, and no wish to be asked all the time.
fn max_age(headers: &HeaderMap) -> Option<Duration> {
    let mut directives = headers.get(CACHE_CONTROL)?.to_str().ok()?.split(',');
    let seconds = directives.find_map(|it| it.trim().strip_prefix("max-age=")?.parse().ok())?;
    (seconds > 0).then(|| Duration::from_secs(seconds))
}

/// Whoever can alter the keys on their way can sign in as anyone.
fn require_private_channel(url: &Url) -> anyhow::Result<()> {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    ensure!(url.scheme() == "https" || is_loopback, "{url} must use https");
    Ok(())
}
