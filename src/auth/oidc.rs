//! JSON Web Tokens from an OpenID Connect issuer.

use anyhow::ensure;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use serde::Serialize;
use serde_json::Value;
use url::Url;

use super::claims::{Reader, Reserved};
use super::is_usable_id;
use super::keys::KeySet;
use super::settings::IssuerSettings;
use super::verified::Verified;
use crate::model::{Caller, Problem};

pub struct Issuer {
    settings: IssuerSettings,
    reserved: Reserved,
    keys: KeySet,
    verified: Verified,
}

/// What a browser needs to sign in by the code flow with PKCE.
#[derive(Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SignIn {
    /// For a button.
    name: String,
    issuer: String,
    client_id: String,
    scopes: Vec<String>,
    audience: String,
}

impl Issuer {
    pub fn new(settings: IssuerSettings, reserved: Reserved) -> anyhow::Result<Self> {
        let is_shared_secret =
            |it: &Algorithm| matches!(it, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512);
        ensure!(
            !settings.algorithms.iter().flatten().any(is_shared_secret),
            "algorithms: an issuer's keys are public, so HS256 and its kin would let anyone sign"
        );
        ensure!(!settings.audience.names().is_empty(), "audience: name at least one");
        for (index, agent) in settings.agents.iter().enumerate() {
            ensure!(is_usable_id(&agent.id), "agents[{index}].id must be one short line");
            ensure!(
                agent.client_id.is_none() || agent.client_id != settings.client_id,
                "agents[{index}].client_id is the console's, so nobody could approve there"
            );
        }
        let keys = KeySet::new(&settings.issuer, settings.jwks_url.clone())?;
        Ok(Self { settings, reserved, keys, verified: Verified::default() })
    }

    pub fn name(&self) -> &str {
        &self.settings.issuer
    }

    pub fn serves_only_agents(&self) -> bool {
        self.settings.agent
    }

    pub fn takes_audience(&self, claimed: &Value) -> bool {
        let claimed = claimed.as_array().map_or(std::slice::from_ref(claimed), Vec::as_slice);
        self.settings.audience.names().iter().any(|own| claimed.iter().any(|it| it == own))
    }

    pub fn scopes(&self) -> &[String] {
        self.settings.scopes.as_deref().unwrap_or_default()
    }

    pub fn sign_in(&self) -> Option<SignIn> {
        let IssuerSettings { name, issuer, client_id, scopes, audience, .. } = &self.settings;
        let host = || Some(Url::parse(issuer).ok()?.host_str()?.to_owned());
        let usual_scopes = || ["openid", "profile", "email"].map(str::to_owned).into();
        Some(SignIn {
            name: name.clone().or_else(host).unwrap_or_else(|| issuer.clone()),
            issuer: issuer.clone(),
            client_id: client_id.clone()?,
            scopes: scopes.clone().unwrap_or_else(usual_scopes),
            audience: audience.names().first()?.clone(),
        })
    }

    /// Those that a browser calls while it signs in.
    pub async fn sign_in_origins(&self) -> Vec<String> {
        if self.settings.client_id.is_none() {
            return Vec::new();
        }
        let urls = self.keys.token_endpoint().await.into_iter().chain(Url::parse(self.name()));
        urls.map(|url| url.origin().ascii_serialization()).collect()
    }

    pub async fn verify(&self, token: &str) -> Result<Caller, Problem> {
        if let Some(caller) = self.verified.holder_of(token) {
            return Ok(caller);
        }
        let header = jsonwebtoken::decode_header(token).map_err(|it| refusal(it.kind()))?;
        let algorithms = self.settings.algorithms.as_deref();
        if !algorithms.unwrap_or(&[Algorithm::RS256, Algorithm::ES256]).contains(&header.alg) {
            return Err(refusal(&ErrorKind::InvalidAlgorithm));
        }
        let key = self.keys.find(header.kid.as_deref()).await?;

        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(self.settings.audience.names());
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.validate_nbf = true;
        validation.leeway = 30;
        let verified = jsonwebtoken::decode::<Value>(token, &key, &validation);
        let claims = verified.map_err(|it| refusal(it.kind()))?.claims;
        let reader = Reader { settings: &self.settings, reserved: &self.reserved };
        reader.caller(&claims).inspect(|caller| self.verified.add(token, &key, caller))
    }
}

/// What a token says of itself. This only picks the issuer to verify it with.
pub fn unverified_claims(token: &str) -> Value {
    jsonwebtoken::dangerous::insecure_decode_claims(token).unwrap_or_default()
}

pub fn refusal(cause: &ErrorKind) -> Problem {
    Problem::unauthenticated(match cause {
        ErrorKind::ExpiredSignature => "the token has expired".to_owned(),
        ErrorKind::ImmatureSignature => "the token is not valid yet".to_owned(),
        ErrorKind::InvalidAudience => "the token is meant for another audience".to_owned(),
        ErrorKind::InvalidAlgorithm => "the token's algorithm is not allowed".to_owned(),
        ErrorKind::MissingRequiredClaim(claim) => format!("the token has no \"{claim}\" claim"),
        _ => "the token is malformed or its signature is wrong".to_owned(),
    })
}
