//! What needs no server of the bed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;

use super::{Report, doctor};
use crate::deploy::run;
use crate::support::app::{App, SIMULATED, cache, usual_access};
use crate::support::{project, serve_on_loopback};

fn usable() -> String {
    format!("{SIMULATED}{}", usual_access(&["*"]))
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|it| it.unwrap().into_path());
    // SQLite's readers keep their place in this one.
    let paths = paths.filter(|it| !it.ends_with("claimdesk.db-shm"));
    paths.map(|it| (it.clone(), fs::read(it).ok())).collect()
}

#[tokio::test]
async fn it_works_before_beside_and_after_a_service_and_changes_no_file() {
    let (policies, prices) =
        (project("platform/policies/agents.yaml"), project("platform/prices.yaml"));
    let config = format!("policies = [{policies:?}]\nprices = {prices:?}\n{}", usable());
    let before = Report::on(&config).await;
    before.expect_no_fault();
    before.expect("database", "ok", "the first start creates");
    before.expect("policies", "ok", "in force: ");

    let mut app = App::serve(&config);
    let request = app.open(&cache("payments", "cart")).await;
    app.commit(&[("claims/torn.yaml", "a: [")]).await;
    let beside = Report::in_folder(&app.path("")).await;
    beside.expect_no_fault();
    beside.expect("database", "ok", "up to date");
    beside.expect("repositories.repo", "warning", "claims/torn.yaml on main cannot be read");
    app.until_phase(&app.approve(&request).await, "ready").await;

    assert!(app.terminate());
    let at_rest = contents(&app.path(""));
    let printed = run(&mut doctor(&app.path(""))).unwrap();
    assert!(printed.contains("\n  ok       its tables are up to date\n"), "{printed}");
    assert!(printed.ends_with("faults: 0, warnings: 1\n"), "{printed}");
    assert!(contents(&app.path("")) == at_rest);
}

#[tokio::test]
async fn it_tells_every_fault_at_once_each_under_its_key() {
    let junk = tempfile::NamedTempFile::new().unwrap();
    fs::write(&junk, "nonsense: true\n").unwrap();
    let junk = junk.path();
    let config = format!(
        "data_dir = {:?}
         policies = [{junk:?}]
         prices = {junk:?}
         playbooks = [{junk:?}]
         database.url.env = 'NOT_SET_ANYWHERE'
         webhooks.chat = {{ url = 'http://127.0.0.1/', secret.file = 'absent' }}
         backstage.open_feed = ['Template']
         control_planes.prod.kubeconfig = 'absent'
         repositories.claims.forge = 'gitea'",
        junk.join("inside")
    );
    let report = Report::on(&config).await;
    for (key, words) in [
        ("database", "NOT_SET_ANYWHERE is not set"),
        ("repositories.claims", "url: "),
        ("control_planes.prod", "absent"),
        ("auth", "no way to sign in"),
        ("data_dir", "cannot be written"),
        ("grants", "nobody"),
        ("backstage", "give it a grant"),
        ("policies", "nonsense"),
        ("prices", "nonsense"),
        ("playbooks", "nonsense"),
        ("webhooks.chat", "secret: cannot read"),
    ] {
        report.expect(key, "fault", words);
    }
}

#[tokio::test]
async fn it_fetches_the_keys_of_each_issuer() {
    let url = serve_on_loopback(|url| {
        let discovery = |name, keys| {
            let document =
                json!({"issuer": format!("{url}/{name}"), "jwks_uri": format!("{url}/{keys}")});
            get(Json(document))
        };
        let key = json!({"kty": "RSA", "kid": "a", "n": "AQAB", "e": "AQAB"});
        Router::new()
            .route("/good/.well-known/openid-configuration", discovery("good", "keys"))
            .route("/bare/.well-known/openid-configuration", discovery("bare", "none"))
            .route("/keys", get(Json(json!({"keys": [key]}))))
            .route("/none", get(Json(json!({"keys": []}))))
    })
    .await;
    let issuers = ["good", "good/", "bare", "gone"].map(|name| {
        format!("[[auth.oidc]]\nissuer = '{url}/{name}'\naudience = 'a'\nid_claim = 'login'\n")
    });
    let backstage = format!("[auth.backstage]\nurl = '{url}'\nid = '{{name}}'\n");
    let report = Report::on(&(usable() + &issuers.concat() + &backstage)).await;
    report.expect("auth", "ok", &format!("keys of {url}/good: 1"));
    report.expect("auth", "warning", "/good is an agent's, so none can approve");
    report.expect("auth", "fault", "describes the issuer");
    report.expect("auth", "fault", "/bare publishes no key");
    report.expect("auth", "fault", "/gone/.well-known/openid-configuration answers 404");
    report.expect("auth", "fault", "/api/auth/.well-known/jwks.json answers 404");
}
