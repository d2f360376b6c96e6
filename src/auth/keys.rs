//! An issuer's public keys, fetched when needed and kept for a while.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::Jwk;
use parking_lot::RwLock;
use serde_json::Value;
use url::{Host, Url};

use crate::model::Problem;

/// A withdrawn key stops working after this long.
const KEPT_FOR: Duration = Duration::from_secs(600);
/// However many tokens name an unknown key, the issuer is asked no more often than this.
const PAUSE_BETWEEN_FETCHES: Duration = Duration::from_secs(5);

pub struct KeySet {
    discovery_url: Url,
    jwks_url: Option<Url>,
    client: reqwest::Client,
    fetched: RwLock<Option<Fetched>>,
    last_attempt: tokio::sync::Mutex<Option<Instant>>,
}

struct Fetched {
    at: Instant,
    keys: Vec<(Option<String>, Arc<DecodingKey>)>,
}

impl KeySet {
    pub fn new(issuer: &str, jwks_url: Option<Url>) -> anyhow::Result<Self> {
        let discovery =
            format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let discovery_url = discovery.parse().context("issuer is not a URL")?;
        require_private_channel(jwks_url.as_ref().unwrap_or(&discovery_url))?;
        let client = reqwest::Client::builder()
            .timeout(Duration::from_secs(10))
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        let (fetched, last_attempt) = Default::default();
        Ok(Self { discovery_url, jwks_url, client, fetched, last_attempt })
    }

    pub async fn find(&self, id: Option<&str>) -> Result<Arc<DecodingKey>, Problem> {
        if let Some((key, age)) = self.known(id)
            && age < KEPT_FOR
        {
            return Ok(key);
        }
        self.refresh().await;
        match self.known(id) {
            // An old key is better than none while the issuer is away.
            Some((key, _)) => Ok(key),
            None if self.fetched.read().is_none() => {
                Err(Problem::unavailable("the issuer's keys could not be fetched"))
            }
            None => Err(Problem::unauthenticated("the issuer does not list the token's key")),
        }
    }

    fn known(&self, id: Option<&str>) -> Option<(Arc<DecodingKey>, Duration)> {
        let fetched = self.fetched.read();
        let Fetched { at, keys } = fetched.as_ref()?;
        let fits = |own: &Option<String>| own.as_deref() == id || (id.is_none() && keys.len() == 1);
        keys.iter().find(|(own, _)| fits(own)).map(|(_, key)| (key.clone(), at.elapsed()))
    }

    async fn refresh(&self) {
        let mut last_attempt = self.last_attempt.lock().await;
        if last_attempt.is_some_and(|at| at.elapsed() < PAUSE_BETWEEN_FETCHES) {
            return;
        }
        match self.fetch().await {
            Ok(fetched) => *self.fetched.write() = Some(fetched),
            Err(error) => tracing::warn!("could not fetch an issuer's keys: {error:#}"),
        }
        *last_attempt = Some(Instant::now());
    }

    async fn fetch(&self) -> anyhow::Result<Fetched> {
        let jwks_url = match &self.jwks_url {
            Some(url) => url.clone(),
            None => {
                let discovered = self.get(&self.discovery_url).await?;
                discovered["jwks_uri"].as_str().context("discovery names no jwks_uri")?.parse()?
            }
        };
        require_private_channel(&jwks_url)?;
        let set = self.get(&jwks_url).await?;
        // One key of a kind that we cannot use must not spoil the others.
        let usable =
            set["keys"].as_array().context("the key set has no keys")?.iter().filter_map(|key| {
                let key: Jwk = serde_json::from_value(key.clone()).ok()?;
                Some((key.common.key_id.clone(), Arc::new(DecodingKey::from_jwk(&key).ok()?)))
            });
        Ok(Fetched { at: Instant::now(), keys: usable.collect() })
    }

    async fn get(&self, url: &Url) -> anyhow::Result<Value> {
        Ok(self.client.get(url.clone()).send().await?.error_for_status()?.json().await?)
    }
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
