//! Whether people will be able to sign in.

use url::Url;

use super::discovery::Source;
use super::{Authenticator, Settings};
use crate::model::Check;

impl Settings {
    pub async fn examine(self) -> Vec<Check> {
        let of_backstage =
            self.backstage.iter().map(|it| (it.url.to_string(), it.user_keys().parse().ok()));
        let of_issuers = self.oidc.iter().map(|it| (it.issuer.clone(), it.jwks_url.clone()));
        let issuers: Vec<_> = of_issuers.chain(of_backstage).collect();
        let tokens = self.tokens.len();
        if let Err(error) = Authenticator::new(self) {
            let remedy = "correct it as docs/identity.md says";
            return vec![Check::fault(format!("{error:#}"), remedy)];
        }
        let mut checks = futures::future::join_all(issuers.into_iter().map(keys)).await;
        checks.extend((tokens > 0).then(|| Check::ok(format!("static tokens: {tokens}"))));
        checks
    }
}

async fn keys((issuer, jwks_url): (String, Option<Url>)) -> Check {
    let published = async { Source::new(&issuer, jwks_url)?.fetch().await };
    match published.await.map(|it| it.keys.len()) {
        Ok(0) => Check::fault(
            format!("{issuer} publishes no key that can check a signature"),
            "give it an RSA or EC signing key",
        ),
        Ok(count) => Check::ok(format!("keys of {issuer}: {count}")),
        Err(error) => Check::fault(
            format!("cannot fetch the keys of {issuer}: {error:#}"),
            "write issuer exactly as a token's iss, or set jwks_url; for a private certificate \
             authority, set SSL_CERT_FILE",
        ),
    }
}
