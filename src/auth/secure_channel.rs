//! Which addresses keys and secrets may travel to and from.

use anyhow::ensure;
use url::{Host, Url};

/// Whoever can alter the keys on their way can sign in as anyone.
pub fn require_secure_channel(url: &Url) -> anyhow::Result<()> {
    ensure!(is_secure_channel(url), "{url} must use https");
    Ok(())
}

pub fn is_secure_channel(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || is_loopback
}
