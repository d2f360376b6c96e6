//! Tokens: where they come from, and where they may go.

use std::time::Duration;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jsonwebtoken::DecodingKey;

use super::front::{Front, Trap};
use super::stage::{Stage, until_waiting_for};
use super::stand_in::github::APP_ID;
use crate::support::app::{App, cache};
use crate::support::eventually;

on_forges!([github: Github] [
    an_apps_token_serves_git_and_the_api_and_is_renewed,
    a_token_file_can_be_replaced_while_we_run,
    a_redirect_is_followed_on_the_same_host_only,
]);

async fn an_apps_token_serves_git_and_the_api_and_is_renewed(stage: &Stage) {
    let (key, world) = (KeyPair::generate(KeySize::Rsa2048).unwrap(), &stage.stand_in().world);
    let last_for = |seconds| {
        let public = DecodingKey::from_rsa_der(key.public_key().as_ref());
        world.lock().github.app = Some((public, Duration::from_secs(seconds)));
    };
    let encoded = BASE64_STANDARD.encode(key.as_der().unwrap().as_ref());
    let pem = format!(
        "\u{feff}-----BEGIN PRIVATE KEY-----\r\n{encoded}\r\n-----END PRIVATE KEY-----\r\n"
    );
    let file = stage.file("app.pem", &pem);
    last_for(4);
    let app = stage
        .serve(&format!("token = false\napp = {{ id = {APP_ID}, private_key.file = {file} }}"))
        .await;

    last_for(3600);
    eventually("a renewal", async || match stage.front.count("access_tokens 201") {
        0 | 1 => Err(String::new()),
        _ => Ok(()),
    })
    .await;
    let request = app.open(&cache("shop", "cart")).await;

    // As when somebody revokes it.
    let issued = stage.front.count("access_tokens 201");
    world.lock().github.issued.clear();
    stage.front.trap("^POST .*/comments$", Trap::LoseReply);
    app.until_phase(&app.approve(&request).await, "ready").await;
    assert!(stage.front.count("access_tokens 201") > issued);

    eventually("the lost comment to be found", async || {
        match stage.front.count("^PATCH .*/comments/") {
            0 => Err(stage.front.calls().join("\n")),
            _ => Ok(()),
        }
    })
    .await;
    let comments = stage.until_comment(&request, "ready").await;
    assert_eq!(comments.iter().map(|it| &it.author).collect::<Vec<_>>(), ["desk[bot]"]);
}

async fn a_token_file_can_be_replaced_while_we_run(stage: &Stage) {
    let config = stage.config("");
    stage.file("token", "expired");
    let app = App::serve(&config);
    app.until("/readyz", |it| it.to_string().contains("refused our credentials")).await;
    stage.file("token", &format!("{}\r\n", stage.site.service_token()));
    let app = app.ready().await;

    // An empty file is one that is being written.
    stage.file("token", "");
    app.open(&cache("shop", "cart")).await;
}

async fn a_redirect_is_followed_on_the_same_host_only(stage: &Stage) {
    let (app, elsewhere) = (stage.serve("").await, Front::before(stage.site.url()).await);
    let redirect = |status, host: &str| {
        let location = format!("{host}/api/v3/repos/acme/claims/pulls");
        stage.front.trap("^POST .*/pulls$", Trap::Answer(status, vec![("location", location)], ""));
    };
    // Enough of them that the refusal is still there when we look.
    (0..3).for_each(|_| redirect(307, &elsewhere.url));
    redirect(301, "");

    let request = app.submit(&cache("shop", "cart")).await;
    let waiting = until_waiting_for(&app, &request, "redirect to another host").await;
    assert!(!waiting.to_string().contains("127.0.0.1"), "{waiting}");
    app.until_phase(&request, "in_review").await;
    assert_eq!(elsewhere.calls(), [""; 0]);
    let calls = stage.front.calls();
    let moved = calls.iter().position(|it| it.ends_with(" 301")).unwrap();
    assert_eq!(calls[moved + 1], "POST /api/v3/repos/acme/claims/pulls 201");
}
