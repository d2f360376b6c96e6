//! Builds every HTTP client, so that proxies, certificate authorities and timeouts are set in one
//! place. Git and Kubernetes are reached by their own libraries.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use reqwest::header::HeaderMap;
use reqwest::{Certificate, Client, ClientBuilder, Proxy, Response, redirect};
use serde_json::Value;
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const FORGE_TIMEOUT: Duration = Duration::from_secs(60);
const IDENTITY_TIMEOUT: Duration = Duration::from_secs(10);
const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(15);
/// Longer than any call may take the service, which answers a timeout with a reason.
const TERMINAL_TIMEOUT: Duration = Duration::from_secs(75);
const LARGEST_JSON_REPLY: usize = 1 << 20;

/// How a host is reached, and who may vouch for it.
#[derive(Default)]
pub struct Network {
    /// Trusted besides the system's.
    pub authorities: Vec<Certificate>,
    /// Left out, the usual variables count.
    pub proxy: Option<Url>,
}

/// `headers` go with every call.
pub fn for_forge(network: &Network, headers: HeaderMap) -> reqwest::Result<Client> {
    let builder = outbound(network, FORGE_TIMEOUT)?;
    builder.connect_timeout(CONNECT_TIMEOUT).default_headers(headers).build()
}

/// For an OIDC issuer or Backstage.
pub fn for_identity_provider(ca_file: Option<&Path>) -> anyhow::Result<Client> {
    let authorities = ca_file.map(authorities).transpose().context("ca_file")?.unwrap_or_default();
    Ok(outbound(&Network { authorities, proxy: None }, IDENTITY_TIMEOUT)?.build()?)
}

pub fn for_webhook() -> reqwest::Result<Client> {
    outbound(&Network::default(), WEBHOOK_TIMEOUT)?.build()
}

/// For the terminal's calls to a server or an issuer. Loopback is not a proxy's to reach.
pub fn for_terminal(url: &Url) -> reqwest::Result<Client> {
    let builder = outbound(&Network::default(), TERMINAL_TIMEOUT)?.connect_timeout(CONNECT_TIMEOUT);
    if is_loopback(url) { builder.no_proxy() } else { builder }.build()
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// For calls to this very process, which a proxy could not reach.
pub fn for_own_api() -> reqwest::Result<Client> {
    Client::builder().no_proxy().build()
}

fn outbound(network: &Network, timeout: Duration) -> reqwest::Result<ClientBuilder> {
    let builder = Client::builder()
        // Common firewall rules block a call that has none.
        .user_agent(concat!("claimdesk/", env!("CARGO_PKG_VERSION")))
        .timeout(timeout)
        // Nothing goes to an address that the configuration does not name.
        .redirect(redirect::Policy::none())
        .tls_certs_merge(network.authorities.clone());
    Ok(match &network.proxy {
        Some(proxy) => builder.proxy(Proxy::all(proxy.clone())?),
        None => builder,
    })
}

/// Gives up on a reply that is too large, before it is in memory whole.
pub async fn read_json(mut reply: Response) -> anyhow::Result<Value> {
    let (url, mut body) = (reply.url().clone(), Vec::new());
    while let Some(chunk) = reply.chunk().await? {
        body.extend_from_slice(&chunk);
        ensure!(body.len() <= LARGEST_JSON_REPLY, "{url} sends more than 1 MiB");
    }
    serde_json::from_slice(&body).with_context(|| format!("{url} is not JSON"))
}

/// The certificate authorities that a `ca_file` names.
pub fn authorities(file: &Path) -> anyhow::Result<Vec<Certificate>> {
    let pem = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let pem = encoding_rs::UTF_8.decode(&pem).0;
    let found = Certificate::from_pem_bundle(pem.as_bytes()).ok().filter(|it| !it.is_empty());
    found.with_context(|| format!("{} holds no certificate in PEM", file.display()))
}
