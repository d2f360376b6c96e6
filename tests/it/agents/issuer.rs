//! A stand-in for an OpenID Connect issuer, on loopback: it serves discovery, keys and a token endpoint.

use std::sync::Arc;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::app::{App, SIMULATED, usual_access, with};
use crate::support::serve_on_loopback;

#[derive(Default)]
pub struct State {
    pub keys: Vec<Jwk>,
    pub fetches: usize,
    /// Zero says nothing.
    pub max_age: u32,
    /// It takes calls for its keys, and answers none.
    pub hangs: bool,
    /// Bytes beside the keys.
    pub padding: usize,
    /// What discovery gives as `issuer`, instead of the truth.
    pub alias: Option<String>,
    /// The headers of the last fetch of the keys.
    pub headers: HeaderMap,
    /// The Authorization header and the body of each call for a token.
    pub grants: Vec<(String, String)>,
}

pub struct Issuer {
    pub url: String,
    pub state: Arc<Mutex<State>>,
    /// Published as `one`.
    pub key: EncodingKey,
}

impl Issuer {
    pub async fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let url = serve_on_loopback(|url| {
            let (url, shared) = (url.to_owned(), state.clone());
            let discovery = async move || {
                let issuer = shared.lock().alias.clone().unwrap_or_else(|| url.clone());
                Json(json!({"issuer": issuer, "jwks_uri": format!("{url}/keys"), "token_endpoint": format!("{url}/token")}))
            };
            let shared = state.clone();
            let token = async move |headers: HeaderMap, form: String| {
                let login = headers["authorization"].to_str().unwrap().to_owned();
                shared.lock().grants.push((login, form.clone()));
                match form.split('&').find_map(|it| it.strip_prefix("code=")) {
                    Some("used") => (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"}))),
                    Some("unlucky") => (StatusCode::BAD_GATEWAY, Json(json!({}))),
                    _ => (StatusCode::OK, Json(json!({"id_token": "new"}))),
                }
            };
            let state = state.clone();
            let keys = async move |headers: HeaderMap| {
                state.lock().headers = headers;
                state.lock().fetches += 1;
                if state.lock().hangs {
                    std::future::pending::<()>().await;
                }
                let State { keys, max_age, padding, .. } = &*state.lock();
                let caching = [("cache-control", format!("public, max-age={max_age}"))];
                (caching, Json(json!({"keys": keys, "padding": " ".repeat(*padding)})))
            };
            Router::new()
                .route("/.well-known/openid-configuration", get(discovery))
                .route("/keys", get(keys))
                .route("/token", post(token))
        })
        .await;
        let issuer = Self { url, state, key: new_key() };
        issuer.publish("one", Algorithm::ES256, &issuer.key);
        issuer
    }

    /// Its table in the configuration, with `more` after it. Unless a token names another client,
    /// its audience does, and that is a person's.
    pub fn config(&self, more: &str) -> String {
        let people =
            if more.starts_with("client_id") { "" } else { "person_clients = ['claimdesk']" };
        format!(
            "[[auth.oidc]]\nissuer = '{}'\naudience = 'claimdesk'\n{people}\n{more}\n",
            self.url
        )
    }

    pub fn app(&self, more: &str) -> App {
        App::serve(&[SIMULATED, &usual_access(&["*"]), &self.config(more)].concat())
    }

    pub fn publish(&self, id: &str, algorithm: Algorithm, key: &EncodingKey) {
        let mut public = Jwk::from_encoding_key(key, algorithm).unwrap();
        public.common.key_id = Some(id.to_owned());
        self.state.lock().keys.push(public);
    }

    pub fn claims(&self, changes: Value) -> Value {
        let usual = json!({"iss": self.url, "aud": "claimdesk", "sub": "user-1", "exp": now() + 600, "groups": ["developers"]});
        with(usual, changes)
    }

    pub fn token(&self, changes: Value) -> String {
        sign(Algorithm::ES256, "one", &self.key, &self.claims(changes))
    }
}

pub fn new_key() -> EncodingKey {
    let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
    EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref())
}

pub fn new_rsa_key() -> EncodingKey {
    let der = rsa::KeyPair::generate(rsa::KeySize::Rsa2048).unwrap().as_der().unwrap();
    let label = "PRIVATE KEY";
    let pem = format!(
        "-----BEGIN {label}-----\n{}\n-----END {label}-----",
        BASE64_STANDARD.encode(der.as_ref())
    );
    EncodingKey::from_rsa_pem(pem.as_bytes()).unwrap()
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

pub fn sign(algorithm: Algorithm, id: &str, key: &EncodingKey, claims: &Value) -> String {
    jsonwebtoken::encode(
        &Header { kid: Some(id.to_owned()), ..Header::new(algorithm) },
        claims,
        key,
    )
    .unwrap()
}
