//! Signing in with a JWT. The issuer is a stand-in on loopback that serves discovery and keys.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use axum::routing::get;
use axum::{Json, Router};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::app::{
    App, SIMULATED, cache, playbooks_grant, route, text, usual_access, with,
};
use crate::support::events::Listener;
use crate::support::{eventually, serve_on_loopback};

#[derive(Default)]
struct Published {
    keys: Mutex<Vec<Jwk>>,
    fetches: AtomicUsize,
}

struct Issuer {
    url: String,
    published: Arc<Published>,
}

impl Issuer {
    async fn start() -> (Self, App) {
        let published = Arc::<Published>::default();
        let url = serve_on_loopback(|url| {
            let discovery = Json(json!({"issuer": url, "jwks_uri": format!("{url}/keys")}));
            let published = published.clone();
            let keys = async move || {
                published.fetches.fetch_add(1, Ordering::SeqCst);
                Json(json!({"keys": *published.keys.lock()}))
            };
            Router::new()
                .route("/.well-known/openid-configuration", get(discovery))
                .route("/keys", get(keys))
        })
        .await;
        let oidc = format!("[[auth.oidc]]\nissuer = '{url}'\naudience = 'claimdesk'\n");
        (Self { url, published }, App::serve(&[SIMULATED, &usual_access(&["*"]), &oidc].concat()))
    }

    fn publish(&self, id: &str) -> EncodingKey {
        self.publish_key(id, Algorithm::ES256, new_key())
    }

    fn publish_key(&self, id: &str, algorithm: Algorithm, key: EncodingKey) -> EncodingKey {
        let mut public = Jwk::from_encoding_key(&key, algorithm).unwrap();
        public.common.key_id = Some(id.to_owned());
        self.published.keys.lock().push(public);
        key
    }

    fn claims(&self, changes: Value) -> Value {
        let usual = json!({"iss": self.url, "aud": "claimdesk", "sub": "user-1", "exp": now() + 600, "groups": ["developers"]});
        with(usual, changes)
    }
}

fn new_key() -> EncodingKey {
    let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
    EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref())
}

fn new_rsa_key() -> EncodingKey {
    let der = rsa::KeyPair::generate(rsa::KeySize::Rsa2048).unwrap().as_der().unwrap();
    let label = "PRIVATE KEY";
    let pem = format!(
        "-----BEGIN {label}-----\n{}\n-----END {label}-----",
        BASE64_STANDARD.encode(der.as_ref())
    );
    EncodingKey::from_rsa_pem(pem.as_bytes()).unwrap()
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn sign(algorithm: Algorithm, id: &str, key: &EncodingKey, claims: &Value) -> String {
    jsonwebtoken::encode(
        &Header { kid: Some(id.to_owned()), ..Header::new(algorithm) },
        claims,
        key,
    )
    .unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_signed_in_person_is_the_requester_and_their_name_stays_a_name() {
    let (issuer, app) = Issuer::start().await;
    let key = issuer.publish("one");
    let claims = issuer.claims(json!({"name": "User <one>\nparent 0", "email": "one@example.com"}));
    let token = sign(Algorithm::ES256, "one", &key, &claims);
    let request = app
        .post(&token, "/v1/requests?wait=pullRequest", &cache("payments", "cart"))
        .await
        .expect(202);
    assert_eq!(request["requester"], "user-1");
    let author = app.repo().tip(text(&request["pullRequest"]["branch"])).author().to_string();
    assert_eq!(author, "User  one  parent 0 <one@example.com>");

    let agent = json!({"groups": ["admins"], "act": {"sub": "helper", "groups": ["admins"]}});
    let delegated = sign(Algorithm::ES256, "one", &key, &issuer.claims(agent));
    let approval = json!({"digest": request["digest"]});
    app.post(&delegated, &route(&request, "/approve"), &approval)
        .await
        .expect_problem(403, "agent_cannot_review");

    let outsider =
        sign(Algorithm::ES256, "one", &key, &issuer.claims(json!({"groups": ["guests"]})));
    app.get(&outsider, "/v1/catalog").await.expect_problem(403, "forbidden");

    let ending = sign(Algorithm::ES256, "one", &key, &issuer.claims(json!({"exp": now() + 1})));
    assert_eq!(Listener::open(&app, &ending, "resource=redis/a/b", None).await.next().await, None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_with_any_flaw_is_refused() {
    let (issuer, app) = Issuer::start().await;
    let key = issuer.publish("one");
    let signed = |changes| sign(Algorithm::ES256, "one", &key, &issuer.claims(changes));
    let encode = |part: &Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
    let usual = issuer.claims(json!({}));
    let secret = EncodingKey::from_secret(&[7; 32]).unwrap();
    for (token, why) in [
        (signed(json!({"exp": now() - 600})), "expired"),
        (signed(json!({"exp": null})), "no \"exp\""),
        (signed(json!({"nbf": now() + 600})), "not valid yet"),
        (signed(json!({"aud": "another"})), "another audience"),
        (signed(json!({"aud": null})), "no \"aud\""),
        (signed(json!({"iss": "elsewhere"})), "not one that we know"),
        (signed(json!({"sub": "a\nb"})), "no usable \"sub\""),
        (sign(Algorithm::ES256, "one", &new_key(), &usual), "signature"),
        (sign(Algorithm::HS256, "one", &secret, &usual), "algorithm"),
        (format!("{}.{}.", encode(&json!({"alg": "none"})), encode(&usual)), "token"),
    ] {
        let problem = app.get(&token, "/v1/catalog").await.expect_problem(401, "unauthenticated");
        assert!(text(&problem["detail"]).contains(why), "{why}: {problem}");
    }
    app.get(&signed(json!({})), "/v1/catalog").await.expect(200);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_key_is_picked_up_without_flooding_the_issuer() {
    let (issuer, app) = Issuer::start().await;
    let (key, claims) = (issuer.publish("one"), issuer.claims(json!({})));
    let unknown: Vec<_> =
        (0..40).map(|n| sign(Algorithm::ES256, &format!("unknown-{n}"), &key, &claims)).collect();
    for reply in
        futures::future::join_all(unknown.iter().map(|token| app.get(token, "/v1/catalog"))).await
    {
        reply.expect(401);
    }
    assert!(issuer.published.fetches.load(Ordering::SeqCst) < 10);

    let key = issuer.publish_key("two", Algorithm::RS256, new_rsa_key());
    let rotated = sign(Algorithm::RS256, "two", &key, &claims);
    eventually("the new key", async || match app.get(&rotated, "/v1/catalog").await {
        reply if reply.status == 200 => Ok(()),
        reply => Err(reply.body.to_string()),
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_cannot_join_the_playbooks_group() {
    let (issuer, _) = Issuer::start().await;
    let key = issuer.publish("one");
    let oidc = format!("[[auth.oidc]]\nissuer = '{}'\naudience = 'claimdesk'\n", issuer.url);
    let app = App::serve(&[SIMULATED, &oidc, &playbooks_grant("*")].concat());
    let claims = issuer.claims(json!({"groups": ["claimdesk:playbooks"]}));
    app.get(&sign(Algorithm::ES256, "one", &key, &claims), "/v1/catalog").await.expect(403);
}
