//! JSON Web Tokens from an OpenID Connect issuer.

use anyhow::ensure;
use jiff::Timestamp;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::is_usable_id;
use super::keys::KeySet;
use crate::model::{Caller, Principal, Problem};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IssuerSettings {
    /// Exactly as tokens give it in `iss`.
    issuer: String,
    audience: String,
    /// Found by discovery when left out.
    jwks_url: Option<Url>,
    algorithms: Option<Vec<Algorithm>>,
    id_claim: Option<String>,
    groups_claim: Option<String>,
}

pub struct Issuer {
    settings: IssuerSettings,
    keys: KeySet,
}

impl Issuer {
    pub fn new(settings: IssuerSettings) -> anyhow::Result<Self> {
        let is_shared_secret =
            |it: &Algorithm| matches!(it, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512);
        ensure!(
            !settings.algorithms.iter().flatten().any(is_shared_secret),
            "algorithms: an issuer's keys are public, so HS256 and its kin would let anyone sign"
        );
        Ok(Self { keys: KeySet::new(&settings.issuer, settings.jwks_url.clone())?, settings })
    }

    pub fn name(&self) -> &str {
        &self.settings.issuer
    }

    pub async fn verify(&self, token: &str) -> Result<Caller, Problem> {
        let header = jsonwebtoken::decode_header(token).map_err(|it| refusal(it.kind()))?;
        let algorithms = self.settings.algorithms.as_deref();
        if !algorithms.unwrap_or(&[Algorithm::RS256, Algorithm::ES256]).contains(&header.alg) {
            return Err(refusal(&ErrorKind::InvalidAlgorithm));
        }
        let key = self.keys.find(header.kid.as_deref()).await?;

        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&[&self.settings.audience]);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.validate_nbf = true;
        validation.leeway = 30;
        let verified = jsonwebtoken::decode::<Value>(token, &key, &validation);
        self.caller(&verified.map_err(|it| refusal(it.kind()))?.claims)
    }

    fn caller(&self, claims: &Value) -> Result<Caller, Problem> {
        Ok(Caller {
            requester: self
                .principal(claims, self.settings.id_claim.as_deref().unwrap_or("sub"))?,
            // RFC 8693: somebody else holds the token, and must not pass for the person.
            actor: claims.get("act").map(|agent| self.principal(agent, "sub")).transpose()?,
            expires: claims["exp"].as_i64().and_then(|it| Timestamp::from_second(it).ok()),
        })
    }

    fn principal(&self, claims: &Value, id_claim: &str) -> Result<Principal, Problem> {
        let text = |claim: &str| claims[claim].as_str().map(str::to_owned);

        let id = text(id_claim).filter(|id| is_usable_id(id)).ok_or_else(|| {
            Problem::unauthenticated(format!("the token has no usable \"{id_claim}\" claim"))
        })?;
        // Some issuers send the flag as a string.
        let unverified = claims["email_verified"] == false || claims["email_verified"] == "false";
        if id_claim == "email" && unverified {
            return Err(Problem::unauthenticated("the token's e-mail address is not verified"));
        }
        let mut groups: Vec<String> =
            match &claims[self.settings.groups_claim.as_deref().unwrap_or("groups")] {
                Value::Array(groups) => {
                    groups.iter().filter_map(Value::as_str).map(Into::into).collect()
                }
                single => single.as_str().map(Into::into).into_iter().collect(),
            };
        // Some issuers let users name their own groups.
        groups.retain(|group| group != Principal::PLAYBOOKS);
        let email = text("email").filter(|_| !unverified);
        Ok(Principal { id, name: text("name"), email, groups })
    }
}

/// Who a token says it is from. This only picks the keys to verify it with.
pub fn claimed_issuer(token: &str) -> Option<String> {
    let claims: Value = jsonwebtoken::dangerous::insecure_decode_claims(token).ok()?;
    claims["iss"].as_str().map(str::to_owned)
}

fn refusal(cause: &ErrorKind) -> Problem {
    Problem::unauthenticated(match cause {
        ErrorKind::ExpiredSignature => "the token has expired".to_owned(),
        ErrorKind::ImmatureSignature => "the token is not valid yet".to_owned(),
        ErrorKind::InvalidAudience => "the token is meant for another audience".to_owned(),
        ErrorKind::InvalidAlgorithm => "the token's algorithm is not allowed".to_owned(),
        ErrorKind::MissingRequiredClaim(claim) => format!("the token has no \"{claim}\" claim"),
        _ => "the token is malformed or its signature is wrong".to_owned(),
    })
}
