//! The OpenAPI document is checked in, served, and true about who gets in.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::app::{App, Reply, SIMULATED, cache, text, token, usual_access};
use crate::support::{BINARY, project};

fn checked_in() -> String {
    fs::read_to_string(project("openapi/claimdesk.json")).unwrap()
}

#[test]
fn the_checked_in_document_has_not_drifted() {
    let printed = Command::new(BINARY).arg("openapi").output().unwrap().stdout;
    assert!(
        printed == checked_in().as_bytes(),
        "run: cargo run -- openapi > openapi/claimdesk.json"
    );
}

#[test]
fn every_reference_in_the_document_leads_somewhere() {
    let text = checked_in();
    let document: Value = serde_json::from_str(&text).unwrap();
    let targets: Vec<_> =
        text.split("\"$ref\": \"#").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(targets.len() > 50);
    for target in targets {
        assert!(document.pointer(target).is_some(), "{target}");
    }
}

#[tokio::test]
async fn every_operation_refuses_strangers_and_callers_without_a_grant() {
    let app = App::serve(&[SIMULATED, &usual_access(&["*"]), &token("guest", "guests")].concat());
    let request = app.submit(&cache("payments", "cart")).await;
    let document = app.get("", "/openapi.json").await.expect(200);
    assert_eq!(document, serde_json::from_str::<Value>(&checked_in()).unwrap());

    let mut tried = 0;
    for (path, item) in document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, _)| path.starts_with("/v1/") && *path != "/v1/login")
    {
        let path = path.replace("{id}", text(&request["id"])).replace("{product}", "valkeycache");
        let path = path.replace("{namespace}/{name}", "payments/cart");
        for method in item.as_object().unwrap().keys() {
            // A webhook is let in by its signature, and by no token.
            let guest = if path.starts_with("/v1/webhooks/") { 401 } else { 403 };
            for (token, status) in [("", 401), ("wrong", 401), ("guest", guest)] {
                let call =
                    app.call(token, method.to_uppercase().parse().unwrap(), &path).json(&json!({}));
                let reply = Reply::to(call).await;
                assert_eq!(reply.status, status, "{method} {path} as {token:?}");
                assert_eq!(reply.headers.contains_key("www-authenticate"), status == 401);
            }
            tried += 1;
        }
    }
    assert!(tried >= 12);
}

#[tokio::test]
async fn the_docs_page_loads_everything_from_the_service() {
    let app = App::dev();
    let page = app.get("", "/docs/").await.expect(200);
    let links = regex::Regex::new(r#"(?:src|href)="([^"]+)""#).unwrap();
    let links: Vec<_> = links.captures_iter(text(&page)).map(|it| it[1].to_owned()).collect();
    assert!(links.iter().any(|it| it.ends_with("swagger-ui-bundle.js")), "{page}");
    for link in links {
        assert!(!link.contains("//"), "{link}");
        assert_eq!(app.get("", &format!("/docs/{link}")).await.status, 200, "{link}");
    }
    let settings = app.get("", "/docs/swagger-initializer.js").await.expect(200);
    assert!(text(&settings).contains(r#""validatorUrl": "none""#), "{settings}");
}
