//! An `[[auth.oidc]]` table of the configuration, as `docs/identity.md` describes it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;
use jsonwebtoken::Algorithm;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::secret::Secret;

const USUAL_SCOPES: [&str; 3] = ["openid", "profile", "email"];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IssuerSettings {
    /// Exactly as tokens give it in `iss`.
    pub issuer: String,
    /// The console's and the terminal's clients when left out.
    audience: Option<Audience>,
    /// Found by discovery when left out.
    pub jwks_url: Option<Url>,
    pub ca_file: Option<PathBuf>,
    /// Holds a bearer token with which to fetch the keys.
    pub token_file: Option<PathBuf>,
    #[serde(default)]
    pub required_claims: BTreeMap<String, Allowed>,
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
    pub client_secret: Option<Secret>,
    /// The public client of `claimdesk login`.
    pub terminal_client_id: Option<String>,
    /// The other clients whose tokens people hold themselves.
    #[serde(default)]
    pub person_clients: Vec<String>,
    scopes: Option<Vec<String>>,
    mcp_scopes: Option<Vec<String>>,
    terminal_scopes: Option<Vec<String>>,
}

impl IssuerSettings {
    pub fn host(&self) -> Option<String> {
        Some(Url::parse(&self.issuer).ok()?.host_str()?.to_owned())
    }

    pub fn audiences(&self) -> Vec<&str> {
        match &self.audience {
            Some(Audience::One(name)) => vec![name],
            Some(Audience::Several(names)) => names.iter().map(String::as_str).collect(),
            None => self.own_clients().map(String::as_str).collect(),
        }
    }

    fn own_clients(&self) -> impl Iterator<Item = &String> {
        self.client_id.iter().chain(&self.terminal_client_id)
    }

    pub fn id_claim(&self) -> &str {
        self.id_claim.as_deref().unwrap_or("sub")
    }

    pub fn groups_claim(&self) -> &str {
        self.groups_claim.as_deref().unwrap_or("groups")
    }

    pub fn clients_of_people(&self) -> impl Iterator<Item = &String> {
        self.own_clients().chain(&self.person_clients)
    }

    pub fn scopes(&self) -> Vec<String> {
        self.scopes.clone().unwrap_or_else(|| USUAL_SCOPES.map(str::to_owned).into())
    }

    /// A client that is told none asks for none, which some issuers refuse.
    pub fn mcp_scopes(&self) -> Vec<String> {
        self.mcp_scopes.clone().unwrap_or_else(|| self.scopes())
    }

    /// Without `offline_access`, most issuers give no refresh token.
    pub fn terminal_scopes(&self) -> Vec<String> {
        let usual =
            || self.scopes().into_iter().chain(["offline_access".to_owned()]).unique().collect();
        self.terminal_scopes.clone().unwrap_or_else(usual)
    }

    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let secret = self.client_secret.as_mut().and_then(Secret::path);
        self.ca_file.iter_mut().chain(&mut self.token_file).chain(secret)
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "must be a string or a list of strings")]
enum Audience {
    One(String),
    Several(Vec<String>),
}

/// The values that a required claim may have.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "must be a value or a list of values; quote a name that has dots")]
pub enum Allowed {
    One(Scalar),
    AnyOf(Vec<Scalar>),
}

impl Allowed {
    pub fn all(&self) -> &[Scalar] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::AnyOf(values) => values,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Scalar {
    Text(String),
    Number(i64),
    Flag(bool),
}

impl Scalar {
    /// Issuers differ in whether they quote a number or a flag.
    pub fn matches(&self, given: &Value) -> bool {
        let wanted = match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
        };
        match given {
            Value::String(text) => *text == wanted,
            Value::Number(_) | Value::Bool(_) => wanted.parse().is_ok_and(|it: Value| it == *given),
            _ => false,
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
