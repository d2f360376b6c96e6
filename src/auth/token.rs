//! Reading a bearer token, whoever issued it.

use jsonwebtoken::errors::ErrorKind;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::model::Problem;

pub fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

/// A dot is part of a name, as in `https://example.com/groups`, or a step into an object, as in
/// `realm_access.roles`.
pub fn claim<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| {
        name.match_indices('.').find_map(|(at, _)| claim(claims.get(&name[..at])?, &name[at + 1..]))
    })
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
