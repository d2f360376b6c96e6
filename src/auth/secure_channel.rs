//! Which addresses keys and secrets may travel to and from.

use anyhow::ensure;
use url::Url;

use crate::http_client::is_loopback;

/// Whoever can alter the keys on their way can sign in as anyone.
pub fn require_secure_channel(url: &Url) -> anyhow::Result<()> {
    ensure!(is_secure_channel(url), "{url} must use https");
    Ok(())
}

pub fn is_secure_channel(url: &Url) -> bool {
    url.scheme() == "https" || is_loopback(url)
}
