//! What issuers ask of us, and which settings do not start. The issuer is a stand-in.

use std::fs;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use serde_json::json;
use tempfile::NamedTempFile;

use super::issuer::Issuer;
use crate::support::BINARY;
use crate::support::app::{App, Reply, SIMULATED, text, usual_access};

#[tokio::test(flavor = "multi_thread")]
async fn a_client_alone_is_enough_to_sign_in() {
    let issuer = Issuer::start().await;
    let table = format!("[[auth.oidc]]\nissuer = '{}'\nclient_id = 'console'", issuer.url);
    let app = App::serve(&[SIMULATED, &usual_access(&["*"]), &table].concat());
    assert_eq!(app.get("", "/v1/login").await.expect(200)["oidc"][0]["audience"], "console");
    let me = app.get(&issuer.token(json!({"aud": "console"})), "/v1/me").await.expect(200);
    assert_eq!((text(&me["id"]), me["actor"].is_null()), ("user-1", true));

    let agent = issuer.state.lock().headers["user-agent"].clone();
    assert_eq!(agent, concat!("claimdesk/", env!("CARGO_PKG_VERSION")));
    let challenge = app.get("", "/mcp").await.headers["www-authenticate"].clone();
    assert!(challenge.to_str().unwrap().ends_with(", scope=\"openid profile email\""));
}

#[tokio::test(flavor = "multi_thread")]
async fn groups_that_the_issuer_left_out_are_named_as_the_cause() {
    let issuer = Issuer::start().await;
    let (by_groups, by_roles) = (issuer.app(""), issuer.app("groups_claim = 'roles'"));
    for claims in [
        json!({"groups": null, "roles": ["admins"], "_claim_names": {"groups": "src1"}}),
        json!({"groups": null, "roles": ["admins"], "hasgroups": true}),
    ] {
        let token = issuer.token(claims);
        let problem = by_groups.get(&token, "/v1/catalog").await.expect_problem(403, "forbidden");
        assert!(text(&problem["detail"]).contains("groups_claim = \"roles\""), "{problem}");
        by_roles.get(&token, "/v1/catalog").await.expect(200);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_client_secret_is_added_to_a_users_grant_and_to_no_other() {
    let (issuer, secret) = (Issuer::start().await, NamedTempFile::new().unwrap());
    fs::write(&secret, "hush:+\n").unwrap();
    let app =
        issuer.app(&format!("client_id = 'console'\nclient_secret.file = {:?}", secret.path()));
    let login = app.get("", "/v1/login").await.expect(200);
    assert!(!login.to_string().contains("hush"));
    let endpoint = format!("/{}", text(&login["oidc"][0]["tokenEndpoint"]));
    let post = |path: &str, form: &str| {
        let call = app.call("", Method::POST, path).body(form.to_owned());
        Reply::to(call.header("content-type", "application/x-www-form-urlencoded"))
    };
    let with_code =
        |code| format!("grant_type=authorization_code&code={code}&code_verifier=v&redirect_uri=r");
    let renewal = "grant_type=refresh_token&refresh_token=old";

    let reply = post(&endpoint, &format!("{}&client_id=other&audience=x", with_code("good"))).await;
    assert_eq!(reply.headers["cache-control"], "no-store");
    assert_eq!(reply.expect(200), json!({"id_token": "new"}));
    post(&endpoint, renewal).await.expect(200);
    for form in ["grant_type=client_credentials", "grant_type=authorization_code&code=no-pkce"] {
        post(&endpoint, form).await.expect_problem(400, "bad_parameter");
    }
    post(&endpoint.replace("console", "other"), renewal).await.expect_problem(404, "not_found");
    let basic = format!("Basic {}", BASE64_STANDARD.encode("console:hush%3A%2B"));
    assert_eq!(
        issuer.state.lock().grants,
        [(basic.clone(), with_code("good")), (basic, renewal.to_owned())]
    );

    assert_eq!(post(&endpoint, &with_code("used")).await.expect(400)["error"], "invalid_grant");
    post(&endpoint, &with_code("unlucky")).await.expect_problem(503, "unavailable");
}

#[test]
fn unsafe_or_useless_settings_do_not_start_and_say_what_to_set() {
    // None of them starts, so no issuer is called.
    let table = |name: &str, more: &str| {
        format!("[[auth.oidc]]\nissuer = 'http://localhost:1/{name}'\n{more}\n")
    };
    let one = |more: &str| table("one", &format!("client_id = 'console'\n{more}"));
    for (config, why) in [
        (table("one", ""), "audience: name at least one, or set client_id"),
        (one("audience = ['a', 'b']"), "auth.oidc[0].id_claim: set it"),
        (one("") + &table("two", "audience = 'a'"), "give one an id_prefix"),
        (one("agent = true"), "auth.oidc[0]: required_claims: a job can choose"),
        (one("required_claims.kubernetes.io = 'a'"), "quote a name that has dots"),
        (one("mcp_scopes = ['a\"']"), "is no OAuth scope"),
        (one("client_secret = 'a'"), "keep secrets out of this file"),
        (one("client_secret.file = 'none'"), "client_secret: cannot read"),
        (one("token_file = 'none'"), "token_file: cannot read"),
        (one("ca_file = 'claimdesk.toml'"), "holds no certificate"),
        (one("agents = [{ id = 'a', client_id = 'console' }]"), "nobody could approve"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("claimdesk.toml");
        fs::write(&file, format!("listen = '127.0.0.1:0'\n{SIMULATED}{config}")).unwrap();
        let ended = Command::new(BINARY).arg("serve").arg("--config").arg(file).output().unwrap();
        let said = String::from_utf8(ended.stderr).unwrap();
        assert!(!ended.status.success() && said.contains(why), "{why}: {said}");
    }
}
