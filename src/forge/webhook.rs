//! Webhooks. One is only a hint to look at the forge; nothing in it is believed.

use aws_lc_rs::hmac;
use reqwest::header::HeaderMap;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Signal {
    /// Named by pull request, review and merge queue events.
    pub pulls: Vec<u64>,
    /// Commits named by status, check and pipeline events.
    pub heads: Vec<String>,
    pub pushed_branch: Option<String>,
}

/// No secret is configured, or the sender did not know it.
#[derive(Debug, PartialEq, Eq)]
pub struct Unsigned;

/// The event, if it is signed in GitHub's way, which Gitea follows.
pub(super) fn signed(
    secret: Option<&SecretString>,
    headers: &HeaderMap,
    body: &[u8],
) -> Result<Value, Unsigned> {
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.ok_or(Unsigned)?.expose_secret().as_bytes());
    let header = headers.get("x-hub-signature-256").ok_or(Unsigned)?.as_bytes();
    let signature = header.strip_prefix(b"sha256=").and_then(|it| hex::decode(it).ok());
    hmac::verify(&key, body, &signature.ok_or(Unsigned)?).map_err(|_| Unsigned)?;
    Ok(serde_json::from_slice(body).unwrap_or_default())
}

impl Signal {
    /// Of an event of GitHub or Gitea.
    pub(super) fn of_hub_event(event: &Value) -> Self {
        let branch = event["ref"].as_str().and_then(|it| it.strip_prefix("refs/heads/"));
        Self {
            pulls: event["pull_request"]["number"].as_u64().into_iter().collect(),
            heads: event["sha"].as_str().map(str::to_owned).into_iter().collect(),
            pushed_branch: branch.filter(|_| event["after"].is_string()).map(str::to_owned),
        }
    }
}
