//! Sends one call with a given token, within the rate limits and through redirects.

use std::time::Duration;

use reqwest::Method;
use reqwest::header::{ACCEPT, HeaderMap, HeaderValue, IF_NONE_MATCH};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

use super::Reply;
use super::rate_limits::RateLimits;
use crate::forge::{Error, Kind, Result};
use crate::http_client::{self, Network};

const MOST_REDIRECTS: usize = 3;
/// GitHub asks for this much between writes.
const GITHUB_PACE: Duration = Duration::from_secs(1);

pub struct Transport {
    client: reqwest::Client,
    pub limits: RateLimits,
}

pub struct Call {
    pub method: Method,
    pub url: Url,
    pub body: Option<Value>,
    pub is_write: bool,
    pub if_none_match: Option<HeaderValue>,
}

impl Call {
    pub fn get(url: Url) -> Self {
        Self { method: Method::GET, url, body: None, is_write: false, if_none_match: None }
    }

    /// A `POST` that changes nothing in the repository.
    pub fn ask(url: Url, body: Value) -> Self {
        Self { method: Method::POST, body: Some(body), ..Self::get(url) }
    }
}

impl Transport {
    pub fn new(kind: Kind, network: &Network) -> anyhow::Result<Self> {
        let (mut headers, mut pace) = (HeaderMap::new(), None);
        if kind == Kind::Github {
            headers.insert(ACCEPT, HeaderValue::from_static("application/vnd.github+json"));
            // Later versions do not name the merge commit.
            headers.insert("x-github-api-version", HeaderValue::from_static("2022-11-28"));
            pace = Some(GITHUB_PACE);
        }
        Ok(Self {
            client: http_client::for_forge(network, headers)?,
            limits: RateLimits::new(pace),
        })
    }

    pub async fn send(&self, call: &Call, token: &SecretString) -> Result<Reply> {
        let permit = if call.is_write { self.limits.write_permit().await? } else { None };
        let mut url = call.url.clone();
        // A renamed repository redirects. The client's own way would turn a POST into a GET.
        for _ in 0..=MOST_REDIRECTS {
            self.limits.check()?;
            let mut request = self.client.request(call.method.clone(), url.clone());
            if let Some(body) = &call.body {
                request = request.json(body);
            }
            if let Some(tag) = &call.if_none_match {
                request = request.header(IF_NONE_MATCH, tag);
            }
            let reply = Reply::to(request.bearer_auth(token.expose_secret())).await?;
            self.limits.note(&reply)?;
            match reply.redirect(&url) {
                Some(next) if next.origin() == url.origin() => url = next,
                Some(_) => return Err(reply.refused("a redirect to another host is not followed")),
                None => {
                    if let Some(permit) = permit {
                        permit.answered();
                    }
                    return reply.or_refusal(token);
                }
            }
        }
        Err(Error::Unreachable("it redirects in a circle"))
    }
}
