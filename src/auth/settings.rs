//! The `[auth]` part of the configuration, as `docs/identity.md` describes it.

use std::path::PathBuf;

use serde::Deserialize;

use super::backstage;
use super::issuer_settings::IssuerSettings;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    pub tokens: Vec<StaticToken>,
    pub oidc: Vec<IssuerSettings>,
    pub backstage: Option<backstage::Settings>,
    /// Tells everyone the tokens that are their holders' ids. Only `dev` sets it.
    #[serde(skip)]
    pub shows_tokens: bool,
}

impl Settings {
    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.oidc.iter_mut().flat_map(IssuerSettings::paths)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StaticToken {
    /// The token's SHA-256, in hex. The token itself is stored nowhere.
    pub sha256: String,
    pub id: String,
    pub name: Option<String>,
    pub email: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
    /// Makes the token's holder an agent, also if it acts for nobody.
    #[serde(default)]
    pub agent: bool,
    /// Makes the token's holder an agent of this person.
    pub acts_for: Option<Person>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Person {
    pub id: String,
    pub name: Option<String>,
    pub email: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
}
