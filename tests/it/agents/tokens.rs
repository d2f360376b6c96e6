//! Which JSON Web Tokens are taken. The issuer is a stand-in.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, EncodingKey};
use serde_json::{Value, json};

use super::issuer::{Issuer, new_key, new_rsa_key, now, sign};
use crate::support::app::text;
use crate::support::events::Listener;

#[tokio::test(flavor = "multi_thread")]
async fn a_token_with_any_flaw_is_refused_at_both_doors() {
    let issuer = Issuer::start().await;
    let (app, rsa) = (issuer.app("algorithms = ['ES256']"), new_rsa_key());
    issuer.publish("rsa", Algorithm::RS256, &rsa);
    let signed = |changes| issuer.token(changes);
    let encode = |part: &Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
    let usual = issuer.claims(json!({}));
    let unsigned = |header: Value| format!("{}.{}.", encode(&header), encode(&usual));
    let secret = EncodingKey::from_secret(&[7; 32]).unwrap();
    for (token, why) in [
        (signed(json!({"exp": now() - 600})), "expired"),
        (signed(json!({"exp": null})), "no \"exp\""),
        (signed(json!({"nbf": now() + 600})), "not valid yet"),
        (
            signed(json!({"aud": "another"})),
            "another audience, \"another\", and needs \"claimdesk\"",
        ),
        (signed(json!({"aud": null})), "no \"aud\" claim, and needs \"claimdesk\""),
        (signed(json!({"iss": "elsewhere"})), "not one that we know"),
        (signed(json!({"sub": "a\nb"})), "no usable \"sub\""),
        (signed(json!({"act": {"name": "nameless"}})), "no usable \"sub\""),
        (sign(Algorithm::ES256, "one", &new_key(), &usual), "signature"),
        (sign(Algorithm::HS256, "one", &secret, &usual), "algorithm"),
        (sign(Algorithm::RS256, "rsa", &rsa, &usual), "algorithm"),
        (unsigned(json!({"alg": "none"})), "token"),
        (unsigned(json!({"alg": "ES256", "kid": "one"})), "signature"),
    ] {
        for reply in
            [app.get(&token, "/v1/catalog").await, app.post(&token, "/mcp", &json!({})).await]
        {
            let problem = reply.expect_problem(401, "unauthenticated");
            assert!(text(&problem["detail"]).contains(why), "{why}: {problem}");
        }
    }
    app.get(&signed(json!({})), "/v1/catalog").await.expect(200);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_ends_with_its_token() {
    let issuer = Issuer::start().await;
    let app = issuer.app("");
    let ending = issuer.token(json!({"exp": now() + 1}));
    assert_eq!(Listener::open(&app, &ending, "resource=redis/a/b", None).await.next().await, None);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_issuer_may_have_several_audiences_and_one_table_for_each() {
    let issuer = Issuer::start().await;
    let for_agents = issuer
        .config("agent = true\nid_claim = 'sub'\nrequired_claims.sub = 'user-1'")
        .replace("audience = 'claimdesk'", "audience = ['a', 'b']");
    let app = issuer.app(&format!("id_claim = 'sub'\n{for_agents}"));
    for (audience, actor) in
        [(json!("claimdesk"), Value::Null), (json!(["x", "b"]), json!("user-1"))]
    {
        let me = app.get(&issuer.token(json!({"aud": audience})), "/v1/me").await.expect(200);
        assert_eq!(me["actor"], actor);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn groups_may_stand_in_a_nested_or_a_namespaced_claim() {
    let issuer = Issuer::start().await;
    for (claim, claims) in [
        ("realm_access.roles", json!({"realm_access": {"roles": ["admins"]}})),
        ("https://example.com/groups", json!({"https://example.com/groups": "admins"})),
        ("access.my.client.roles", json!({"access": {"my.client": {"roles": ["admins", 1]}}})),
    ] {
        let app = issuer.app(&format!("groups_claim = '{claim}'"));
        assert_eq!(
            app.get(&issuer.token(claims), "/v1/me").await.expect(200)["groups"],
            json!(["admins"])
        );
        let problem = app.get(&issuer.token(json!({})), "/v1/me").await.expect(403);
        assert_eq!(problem["detail"], "no grant covers user-1: user-1 has the groups []");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agent_is_one_under_each_table_of_its_issuer() {
    let issuer = Issuer::start().await;
    let agents = "id_claim = 'sub'\n[[auth.oidc.agents]]\nid = 'bot'\nclient_id = 'bot'\ngroups = ['developers']";
    let app = issuer.app(&format!(
        "id_claim = 'sub'\n{}",
        issuer.config(agents).replace("audience = 'claimdesk'", "audience = 'mcp'")
    ));
    let token = issuer.token(json!({"azp": "bot", "groups": ["developers", "backstage:catalog"]}));
    let me = app.get(&token, "/v1/me").await.expect(200);
    assert_eq!((&me["actor"], &me["groups"]), (&json!("bot"), &json!(["developers"])));
}
