//! Saved logins, and where their tokens go.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use axum::Router;
use axum::response::Redirect;
use serde_json::json;

use super::shell::{Ran, Shell};
use crate::support::app::{App, SIMULATED, each, usual_access};
use crate::support::serve_on_loopback;

const FILE: &str = ".config/claimdesk/servers.toml";

#[test]
fn named_servers_keep_their_own_tokens_in_a_private_file() {
    let (one, other, shell) = (App::dev(), App::dev(), Shell::new());
    shell.ok(&format!("login {} --name one --token developer", one.url));
    shell.ok(&format!("login {}/ --name other --token admin", other.url));
    assert_eq!(fs::metadata(shell.path(FILE)).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(shell.json("whoami")["id"], "admin");
    assert_eq!(shell.json(&format!("whoami --server {}", one.url))["id"], "developer");
    assert!(!shell.ok("servers -o json").contains("developer"));

    let refused = shell.run("login one --token wrong");
    assert_eq!(refused.code, 2);
    assert!(refused.stderr.contains("does not take the token"), "{refused:?}");
    shell.ok("servers use one");
    assert_eq!(shell.json("whoami")["id"], "developer");

    let mut in_ci = shell.command("whoami");
    in_ci.env("CLAIMDESK_SERVER", &other.url).env("CLAIMDESK_TOKEN", "viewer");
    assert!(Ran::from(in_ci.output().unwrap()).stdout.contains("viewer"));

    assert_eq!(each(&shell.json("servers remove one")["items"], "name"), ["other"]);
    assert!(!fs::read_to_string(shell.path(FILE)).unwrap().contains("developer"));
    assert!(shell.run("whoami").stderr.contains("no server is chosen"));
    assert!(shell.run("login other").stderr.contains("log in with --token"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_follows_no_redirect() {
    let app = App::dev();
    let target = format!("{}/v1/me", app.url);
    let server =
        serve_on_loopback(|_| Router::new().fallback(async move || Redirect::temporary(&target)))
            .await;
    let ran = Shell::new().run(&format!("whoami --server {server} --token developer"));
    assert_eq!((ran.code, ran.stdout.as_str()), (2, ""));
    assert!(ran.stderr.contains("a token follows no redirect"), "{ran:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_server_tells_a_terminal_its_client_and_which_token_to_send() {
    let issuer = serve_on_loopback(|_| Router::new()).await;
    let secret = tempfile::NamedTempFile::new().unwrap();
    fs::write(&secret, "a secret").unwrap();
    let confidential = format!("client_secret = {{ file = {:?} }}", secret.path());
    for (settings, wanted) in [
        ("", json!(["console", "console"])),
        ("terminal_client_id = 'cli'", json!(["cli", "cli"])),
        ("terminal_client_id = 'cli'\naudience = 'api'", json!(["cli", "api"])),
        (&confidential, json!([null, null])),
    ] {
        let oidc = format!(
            "[[auth.oidc]]\nissuer = '{issuer}'\nid_prefix = 'sso:'\nclient_id = 'console'\nid_claim = 'email'\n{settings}"
        );
        let app = App::serve(&[SIMULATED, &usual_access(&["*"]), &oidc].concat());
        let offer = &app.get("admin", "/v1/login").await.expect(200)["terminal"][0];
        assert_eq!(json!([offer["clientId"], offer["audience"]]), wanted, "{settings}");
    }
}
