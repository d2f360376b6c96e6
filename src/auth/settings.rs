//! The `[auth]` part of the configuration, as `docs/identity.md` describes it.

use jsonwebtoken::Algorithm;
use serde::Deserialize;
use url::Url;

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

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IssuerSettings {
    /// Exactly as tokens give it in `iss`.
    pub issuer: String,
    pub audience: Audience,
    /// Found by discovery when left out.
    pub jwks_url: Option<Url>,
    pub algorithms: Option<Vec<Algorithm>>,
    pub id_claim: Option<String>,
    pub groups_claim: Option<String>,
    #[serde(default)]
    pub id_prefix: String,
    #[serde(default)]
    pub groups_prefix: String,
    /// Every token of this issuer is held by an agent.
    #[serde(default)]
    pub agent: bool,
    #[serde(default)]
    pub agents: Vec<Agent>,
    /// What the console calls it.
    pub name: Option<String>,
    /// The console's own client.
    pub client_id: Option<String>,
    pub scopes: Option<Vec<String>>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "must be a string or a list of strings")]
pub enum Audience {
    One(String),
    Several(Vec<String>),
}

impl Audience {
    pub fn names(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}

/// An agent that an issuer knows.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    /// Its `sub`, in a token of its own or in an `act` claim.
    pub id: String,
    /// A token that was issued to this client is held by the agent.
    pub client_id: Option<String>,
    pub name: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
}
