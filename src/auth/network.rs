//! What holds for every call to an issuer or to Backstage.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use reqwest::{Client, Response};
use serde_json::Value;
use url::{Host, Url};

use crate::tls;

const LARGEST_REPLY: usize = 1 << 20;

pub fn client(ca_file: Option<&Path>) -> anyhow::Result<Client> {
    let authorities = ca_file.map(tls::authorities).transpose().context("ca_file")?;
    let client = Client::builder()
        // Common firewall rules block a call that has none.
        .user_agent(concat!("claimdesk/", env!("CARGO_PKG_VERSION")))
        .timeout(Duration::from_secs(10))
        .redirect(reqwest::redirect::Policy::none())
        .tls_certs_merge(authorities.unwrap_or_default());
    Ok(client.build()?)
}

pub async fn read_json(mut reply: Response) -> anyhow::Result<Value> {
    let (url, mut body) = (reply.url().clone(), Vec::new());
    while let Some(chunk) = reply.chunk().await? {
        body.extend_from_slice(&chunk);
        ensure!(body.len() <= LARGEST_REPLY, "{url} sends more than 1 MiB");
    }
    serde_json::from_slice(&body).with_context(|| format!("{url} is not JSON"))
}

/// Whoever can alter the keys on their way can sign in as anyone.
pub fn require_private_channel(url: &Url) -> anyhow::Result<()> {
    ensure!(is_private_channel(url), "{url} must use https");
    Ok(())
}

pub fn is_private_channel(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || is_loopback
}
