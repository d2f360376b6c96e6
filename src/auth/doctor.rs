//! Whether people will be able to sign in.

use super::discovery::Source;
use super::secure_channel::is_secure_channel;
use super::workloads::serves_only_agents;
use super::{Authenticator, Settings};
use crate::model::Check;
use crate::tasks::Tasks;

impl Settings {
    pub async fn examine(self) -> Vec<Check> {
        let of_backstage = self.backstage.iter().map(|it| (it.url.to_string(), it.user_keys()));
        let of_issuers = self.oidc.iter().map(|it| (it.issuer.clone(), Source::of_issuer(it)));
        let issuers: Vec<_> = of_issuers.chain(of_backstage).collect();
        let (tokens, warnings) = (self.tokens.len(), self.warnings());
        if let Err(error) = Authenticator::new(self, &Tasks::default()) {
            let remedy = "correct it as docs/identity.md says";
            return vec![Check::fault(format!("{error:#}"), remedy)];
        }
        let mut checks = futures::future::join_all(issuers.into_iter().map(keys)).await;
        checks.extend((tokens > 0).then(|| Check::ok(format!("static tokens: {tokens}"))));
        checks.extend(warnings);
        checks
    }

    fn warnings(&self) -> Vec<Check> {
        let has_people = |issuer: &str| {
            self.oidc
                .iter()
                .any(|it| it.issuer == issuer && it.clients_of_people().next().is_some())
        };
        let without_people =
            self.oidc.iter().filter(|it| !serves_only_agents(it) && !has_people(&it.issuer));
        let without_people = without_people.map(|it| {
            Check::warning(
                format!("every token of {} is an agent's, so none can approve", it.issuer),
                "name the console's client in client_id, or another that people use in \
                 person_clients",
            )
        });
        let in_the_clear = self.backstage.iter().filter(|it| !is_secure_channel(&it.url));
        let in_the_clear = in_the_clear.map(|it| {
            Check::warning(
                format!("whoever can alter the traffic to {} can sign in as anyone", it.url),
                "use https, or keep that traffic inside the cluster with a network policy or a mesh",
            )
        });
        without_people.chain(in_the_clear).collect()
    }
}

async fn keys((issuer, source): (String, anyhow::Result<Source>)) -> Check {
    let published = async { source?.fetch().await };
    match published.await.map(|it| it.keys.len()) {
        Ok(0) => Check::fault(
            format!("{issuer} publishes no key that can check a signature"),
            "give it an RSA or EC signing key",
        ),
        Ok(count) => Check::ok(format!("keys of {issuer}: {count}")),
        Err(error) => Check::fault(
            format!("cannot fetch the keys of {issuer}: {error:#}"),
            "write issuer exactly as a token's iss, or set jwks_url; for a private certificate \
             authority set ca_file (for Backstage, SSL_CERT_FILE), and for a 401 or 403 token_file",
        ),
    }
}
