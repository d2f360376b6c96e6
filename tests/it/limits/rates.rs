//! A stranger's flood, from the address that everybody else has too.

use std::fs;

use reqwest::Method;
use serde_json::json;
use tempfile::NamedTempFile;

use super::site::Site;
use crate::support::app::Reply;
use crate::support::serve_on_loopback;

const SECRET: &str = "only-the-forge-knows";

#[tokio::test(flavor = "multi_thread")]
async fn calls_without_a_valid_token_have_a_rate_by_default() {
    let site = Site::start().await;
    let refused = site.outlast(async {
        for calls in 0..10_000 {
            let reply = site.app.get(["", "wrong"][calls % 2], "/v1/catalog").await;
            if reply.status != 401 {
                return (calls, reply);
            }
        }
        panic!("there is no limit");
    });
    let (calls, reply) = refused.await;
    assert!(calls >= 600 && reply.headers.contains_key("retry-after"), "{calls} {reply:?}");
    reply.expect_problem(429, "rate_limited");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stranger_over_the_rate_starves_nobody() {
    let forge = serve_on_loopback(|_| axum::Router::new()).await;
    let secret = NamedTempFile::new().unwrap();
    fs::write(&secret, SECRET).unwrap();
    let site = Site::with(&format!(
        "limits.anonymous_calls_per_minute = 1
         [[placements]]
         repository = 'repo'
         [repositories.hosted]
         forge = 'gitlab'
         url = '{forge}/platform/claims.git'
         token.file = {0:?}
         webhook_secret.file = {0:?}",
        secret.path()
    ))
    .await;
    let from = |address: &str, token, method, path| {
        site.app
            .call(token, method, path)
            .header("x-forwarded-for", format!("198.51.100.7, {address}"))
    };
    let stranger = |token, method, path| from("192.0.2.1", token, method, path);
    let webhook = |secret| {
        let call = stranger("", Method::POST, "/v1/webhooks/gitlab");
        call.header("x-gitlab-token", secret).json(&json!({"object_kind": "push"}))
    };
    site.outlast(async {
        Reply::to(stranger("", Method::GET, "/v1/catalog")).await.expect(401);
        for refused in [
            stranger("", Method::GET, "/v1/catalog"),
            stranger("wrong", Method::GET, "/v1/catalog"),
            stranger("wrong", Method::POST, "/mcp"),
            stranger("wrong", Method::GET, "/openapi.json"),
            stranger("", Method::GET, "/nothing"),
            webhook("a guess"),
        ] {
            Reply::to(refused).await.expect_problem(429, "rate_limited");
        }
        let sign_in = "/.well-known/oauth-protected-resource";
        for open in ["/healthz", "/readyz", "/metrics", "/v1/login", sign_in, "/", "/requests/7"] {
            Reply::to(stranger("", Method::GET, open)).await.expect(200);
        }
        Reply::to(stranger("heavy", Method::GET, "/v1/catalog")).await.expect(200);
        Reply::to(stranger("heavy", Method::GET, "/v1/catalog/nothing")).await.expect(404);
        Reply::to(webhook(SECRET)).await.expect(202);
        // Somebody else behind the same proxy is still told to sign in.
        Reply::to(from("192.0.2.2", "expired", Method::GET, "/v1/catalog")).await.expect(401);
    })
    .await;
}
