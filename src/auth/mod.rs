//! Turns a bearer token into a caller.

mod keys;
mod oidc;

use std::collections::HashMap;

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::model::{Caller, Principal, Problem};
use oidc::{Issuer, IssuerSettings};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    pub tokens: Vec<StaticToken>,
    pub oidc: Vec<IssuerSettings>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StaticToken {
    /// The token's SHA-256, in hex. The token itself is stored nowhere.
    sha256: String,
    id: String,
    name: Option<String>,
    email: Option<String>,
    #[serde(default)]
    groups: Vec<String>,
    /// Makes the token's holder an agent of this person.
    acts_for: Option<Person>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Person {
    id: String,
    name: Option<String>,
    email: Option<String>,
    #[serde(default)]
    groups: Vec<String>,
}

pub struct Authenticator {
    by_hash: HashMap<String, Caller>,
    issuers: Vec<Issuer>,
}

impl Authenticator {
    pub fn new(settings: Settings) -> anyhow::Result<Self> {
        ensure!(
            !settings.tokens.is_empty() || !settings.oidc.is_empty(),
            "there is no way to sign in: add [[auth.tokens]] or [[auth.oidc]]"
        );
        let mut by_hash = HashMap::new();
        for (index, token) in settings.tokens.into_iter().enumerate() {
            let StaticToken { sha256, id, name, email, groups, acts_for } = token;
            ensure!(
                hex::decode(&sha256).is_ok_and(|hash| hash.len() == Sha256::output_size()),
                "auth.tokens[{index}].sha256 must be 64 hex digits: printf %s TOKEN | sha256sum"
            );
            let holder = Principal { id, name, email, groups };
            let caller = match acts_for {
                Some(Person { id, name, email, groups }) => Caller {
                    requester: Principal { id, name, email, groups },
                    actor: Some(holder),
                    expires: None,
                },
                None => Caller { requester: holder, actor: None, expires: None },
            };
            ensure!(
                caller.principals().all(|it| is_usable_id(&it.id)),
                "auth.tokens[{index}].id must be one line of at most {LONGEST_ID} bytes"
            );
            if by_hash.insert(sha256.to_lowercase(), caller).is_some() {
                bail!("auth.tokens[{index}].sha256 is that of an earlier token");
            }
        }
        let issuers = settings.oidc.into_iter().enumerate().map(|(index, settings)| {
            Issuer::new(settings).with_context(|| format!("auth.oidc[{index}]"))
        });
        Ok(Self { by_hash, issuers: issuers.collect::<anyhow::Result<_>>()? })
    }

    pub async fn authenticate(&self, token: &str) -> Result<Caller, Problem> {
        // The time that this lookup takes can tell something of a hash, but nothing of a token.
        if let Some(caller) = self.by_hash.get(&hash(token)) {
            return Ok(caller.clone());
        }
        let claimed = oidc::claimed_issuer(token);
        match self.issuers.iter().find(|issuer| Some(issuer.name()) == claimed.as_deref()) {
            Some(issuer) => issuer.verify(token).await,
            None => Err(Problem::unauthenticated("the bearer token is not one that we know")),
        }
    }
}

fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

const LONGEST_ID: usize = 512;

fn is_usable_id(id: &str) -> bool {
    !id.trim().is_empty() && id.len() <= LONGEST_ID && !id.chars().any(char::is_control)
}
