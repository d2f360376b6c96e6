//! How an issuer's keys are found, renewed and done without. The issuer is a stand-in.

use std::time::Instant;

use jsonwebtoken::Algorithm;
use serde_json::json;

use super::issuer::{Issuer, new_rsa_key, sign};
use crate::support::app::App;
use crate::support::eventually;

async fn until_status(app: &App, token: &str, status: u16) {
    eventually("another answer", async || match app.get(token, "/v1/me").await {
        reply if reply.status == status => Ok(()),
        reply => Err(reply.body.to_string()),
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_key_is_picked_up_without_flooding_the_issuer() {
    let issuer = Issuer::start().await;
    let (app, claims, start) = (issuer.app(""), issuer.claims(json!({})), Instant::now());
    let unknown: Vec<_> = (0..100)
        .map(|n| sign(Algorithm::ES256, &format!("unknown-{n}"), &issuer.key, &claims))
        .collect();
    for round in unknown.chunks(10) {
        let replies = futures::future::join_all(round.iter().map(|token| app.get(token, "/v1/me")));
        assert!(replies.await.iter().all(|it| it.status == 401));
    }

    let key = new_rsa_key();
    issuer.publish("two", Algorithm::RS256, &key);
    until_status(&app, &sign(Algorithm::RS256, "two", &key, &claims), 200).await;
    let fetches = issuer.state.lock().fetches as u64;
    assert!(fetches <= 1 + start.elapsed().as_secs() / 5, "{fetches}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_withdrawn_key_stops_working() {
    let issuer = Issuer::start().await;
    issuer.state.lock().max_age = 1;
    let (app, token) = (issuer.app(""), issuer.token(json!({})));
    app.get(&token, "/v1/me").await.expect(200);
    issuer.state.lock().keys.clear();
    until_status(&app, &token, 401).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_issuer_that_hangs_holds_up_nobody_whose_key_is_known() {
    let issuer = Issuer::start().await;
    issuer.state.lock().max_age = 1;
    let (app, known) = (issuer.app(""), issuer.token(json!({})));
    app.get(&known, "/v1/me").await.expect(200);
    let before = {
        let mut state = issuer.state.lock();
        state.hangs = true;
        state.fetches
    };
    eventually("a fetch", async || {
        (issuer.state.lock().fetches > before).then_some(()).ok_or_else(String::new)
    })
    .await;

    // The stranger waits for that fetch to fail, and the others are answered meanwhile.
    let unknown = sign(Algorithm::ES256, "two", &issuer.key, &issuer.claims(json!({})));
    let mut stranger = Box::pin(app.get(&unknown, "/v1/me"));
    for _ in 0..3 {
        tokio::select! {
            biased;
            _ = &mut stranger => panic!("a known key waited for the issuer"),
            reply = app.get(&known, "/v1/me") => drop(reply.expect(200)),
        }
    }
    stranger.await.expect_problem(503, "unavailable");
    app.get(&known, "/v1/me").await.expect(200);
}

#[tokio::test(flavor = "multi_thread")]
async fn keys_of_another_issuer_or_in_an_endless_reply_are_not_taken() {
    for (alias, padding, logged) in
        [(Some("other"), 0, "describes the issuer \"other\""), (None, 1 << 20, "more than 1 MiB")]
    {
        let issuer = Issuer::start().await;
        issuer.state.lock().alias = alias.map(str::to_owned);
        issuer.state.lock().padding = padding;
        let app = issuer.app("");
        app.get(&issuer.token(json!({})), "/v1/me").await.expect_problem(503, "unavailable");
        assert!(std::fs::read_to_string(app.path("log")).unwrap().contains(logged));
    }
}
