//! The log: its JSON, and what must never be in it.

use std::fs;
use std::process::Command;

use axum::Router;
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use reqwest::StatusCode;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::run;
use crate::servers::world::World;
use crate::support::app::{App, SIMULATED, cache, text, token, usual_access};
use crate::support::{BINARY, eventually, serve_on_loopback};

#[tokio::test(flavor = "multi_thread")]
async fn every_line_is_json_and_none_holds_a_secret_while_things_work_or_fail() {
    let Some(world) = World::new().await else { return };
    let database = world.relay("database-url").await;
    let broken =
        serve_on_loopback(|_| Router::new().fallback(async || StatusCode::BAD_GATEWAY)).await;
    let with_login = broken.replace("://", "://me:hush-login@");
    let config = format!(
        "log_format = 'json'\nlisten = '127.0.0.1:0'\n{}{}
         [webhooks.chat]
         url = '{with_login}/hush-path?key=hush-query'
         secret.env = 'SIGNING'
         [[auth.oidc]]
         issuer = '{broken}'
         jwks_url = '{with_login}/keys'
         audience = 'claimdesk'",
        world.config(&world.gitea.url),
        token("hush-bearer", "developers").replace("id = 'hush-bearer'", "id = 'someone'"),
    );
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("claimdesk.toml"), config).unwrap();
    let variables = [("CLAIMDESK_LOG", "claimdesk=trace"), ("SIGNING", "hush-signing-secret")];
    let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec();
    let mut app =
        App::start_with(folder, &["serve", "--config", "claimdesk.toml"], variables).ready().await;
    let file = app.path("log");
    let until_logged = async |words: &str| {
        eventually(words, async || match fs::read_to_string(&file).unwrap() {
            log if log.contains(words) => Ok(()),
            log => Err(log),
        })
        .await
    };

    let request = app.post("hush-bearer", "/v1/requests", &cache(&world.namespace, "cart")).await;
    app.until_phase(&request.expect(202), "in_review").await;
    until_logged("will be sent again").await;
    app.get("hush-unknown", "/v1/catalog?access_token=hush-parameter").await;
    let jwt = [
        json!({"alg": "ES256", "kid": "a"}),
        json!({"iss": broken, "aud": "claimdesk"}),
        json!("signed"),
    ];
    let jwt = jwt.map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string())).join(".");
    app.get(&jwt, "/v1/catalog").await;
    until_logged("an issuer's keys").await;
    world.keep_secret("gitea-token", "hush-revoked");
    until_logged("refused our credentials").await;
    database.set_cut(true);
    until_logged("the database failed").await;
    app.kill();

    let read = |name| fs::read_to_string(world.secret(name)).unwrap();
    let database: url::Url = read("database-url").trim().parse().unwrap();
    let kubeconfig: Value = serde_json::from_str(&read("kubeconfig")).unwrap();
    let forge = &world.gitea.service_token;
    let log = fs::read_to_string(&file).unwrap();
    for secret in [
        "hush",
        &jwt,
        forge,
        &BASE64_STANDARD.encode(format!("x-access-token:{forge}")),
        database.password().unwrap(),
        text(&kubeconfig["users"][0]["user"]["token"]),
    ] {
        assert!(!log.contains(secret), "{secret} is in the log");
    }
    let lines: Vec<Value> = log.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert!(lines.iter().all(|it| it["timestamp"].is_string() && it["level"].is_string()));
    assert!(lines.iter().any(|it| it["status"] == 202 && it["span"]["path"] == "/v1/requests"));
}

#[test]
fn a_refusal_to_start_names_the_key_and_quotes_no_secret() {
    let folder = TempDir::new().unwrap();
    let usable = format!("listen = '127.0.0.1:0'\n{SIMULATED}{}", usual_access(&["*"]));
    let kubeconfig = "users:\n- name: a\n  user:\n    token: hush: hush\n";
    fs::write(folder.path().join("kubeconfig"), kubeconfig).unwrap();
    let refusal = |config: &str, variable: (&str, &str)| {
        fs::write(folder.path().join("claimdesk.toml"), config).unwrap();
        let mut serve = Command::new(BINARY);
        serve.args(["serve", "--config", "claimdesk.toml"]).envs([variable]).current_dir(&folder);
        let said = run(&mut serve).unwrap_err();
        assert!(!said.contains("hush"), "{said}");
        said
    };

    for (variable, value, key) in [
        ("CLAIMDESK_LOG_FORMAT", "yaml", "log_format: "),
        ("CLAIMDESK_LISTEN", "8080", "listen: "),
        ("CLAIMDESK_LIMITS__CALLS", "1", "limits.calls: "),
        ("CLAIMDESK_PUBLIC_URL", "http://me:hush@127.0.0.1:port", "public_url: "),
        ("CLAIMDESK_DATABASE__URL", "postgres://me:hush@127.0.0.1:port/a", "database: "),
        ("CLAIMDESK_DATA_DIR", "kubeconfig/inside", "data_dir: "),
        ("CLAIMDESK_POLICIES", "['absent']", "policies: "),
        ("CLAIMDESK_PRICES", "absent", "prices: "),
        ("CLAIMDESK_PLAYBOOKS", "['absent']", "playbooks: "),
        ("CLAIMDESK_STATUS__RULES", "['absent']", "status: "),
    ] {
        let said = refusal(&usable, (variable, value));
        assert!(said.contains(key), "{said}");
    }
    let unreadable = usable.replace("sandbox = true", "kubeconfig = 'kubeconfig'");
    let line = refusal(&unreadable, ("CLAIMDESK_LOG_FORMAT", "json"));
    let line: Value = serde_json::from_str(&line).unwrap();
    assert!(text(&line["message"]).starts_with("control_planes.sandbox: kubeconfig"), "{line}");
}
