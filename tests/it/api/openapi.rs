//! The OpenAPI document is checked in, served, and true about who gets in.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::agents::client::Client;
use crate::support::app::{App, Reply, SIMULATED, cache, text, token, usual_access, with};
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

/// Every other operation has to refuse a stranger, and a caller whom no grant covers.
const PUBLIC: [&str; 4] = ["/healthz", "/readyz", "/metrics", "/v1/login"];

/// With a resource, and an open request for another. `guest` has no grant, and `viewer` only reads.
async fn guarded() -> (App, Value) {
    let reading = "[[grants]]\ngroups = ['viewers']\nrights = ['read']\nnamespaces = ['*']\n";
    let others = [token("guest", "guests"), token("viewer", "viewers")].concat();
    let app = App::serve(&[SIMULATED, &usual_access(&["*"]), reading, &others].concat());
    app.provision(&cache("payments", "cart")).await;
    let request = app.submit(&cache("payments", "other")).await;
    (app, request)
}

#[tokio::test]
async fn every_operation_refuses_strangers_and_callers_without_a_grant() {
    let (app, request) = guarded().await;
    let document = app.get("", "/openapi.json").await.expect(200);
    assert_eq!(document, serde_json::from_str::<Value>(&checked_in()).unwrap());

    let mut tried = 0;
    for (path, item) in document["paths"].as_object().unwrap() {
        if PUBLIC.contains(&path.as_str()) {
            assert_eq!(item.as_object().unwrap().keys().collect::<Vec<_>>(), ["get"]);
            app.get("", path).await.expect(200);
            continue;
        }
        let path = path.replace("{id}", text(&request["id"])).replace("{product}", "valkeycache");
        let path = path.replace("{namespace}/{name}", "payments/cart");
        for method in item.as_object().unwrap().keys() {
            // A webhook is let in by its signature, and by no token.
            let forbidden = if path.starts_with("/v1/webhooks/") { 401 } else { 403 };
            let mut cases = vec![("", 401), ("wrong", 401), ("guest", forbidden)];
            cases.extend(
                (method != "get" && path != "/v1/intents").then_some(("viewer", forbidden)),
            );
            for (token, status) in cases {
                let call =
                    app.call(token, method.to_uppercase().parse().unwrap(), &path).json(&json!({}));
                let reply = Reply::to(call).await;
                assert_eq!(reply.status, status, "{method} {path} as {token:?}");
                assert_eq!(reply.headers.contains_key("www-authenticate"), status == 401);
            }
            tried += 1;
        }
    }
    assert!(tried >= 16);
}

#[tokio::test]
async fn every_tool_refuses_strangers_and_callers_without_a_grant() {
    let (app, request) = guarded().await;
    let place = json!({"product": "cache", "namespace": "payments", "name": "cart"});
    let campaign = json!({"campaign": {"select": {"product": "cache"}, "spec": {"replicas": 3}}});
    let arguments = json!({
        "find_products": {},
        "describe_product": {"product": "cache"},
        "draft_request": {"text": "a cache"},
        "plan_request": cache("payments", "new"),
        "submit_request": with(cache("payments", "new"), json!({"idempotencyKey": "one"})),
        "wait_for_request": {"id": request["id"], "timeoutSeconds": 0},
        "list_requests": {},
        "list_resources": {},
        "diagnose_resource": place,
        "apply_fix": with(place.clone(), json!({"digest": "none"})),
        "cancel_request": {"id": request["id"]},
        "resource_history": place,
        "who_am_i": {},
        "summarize_fleet": {},
        "plan_campaign": campaign,
        "run_campaign": with(campaign.clone(), json!({"command": "start", "idempotencyKey": "one"})),
        "list_campaigns": {},
    });
    let connect = |token| Client::connect(&app.url, token);
    let (guest, viewer, admin) =
        tokio::join!(connect("guest"), connect("viewer"), connect("admin"));
    assert_eq!(admin.tools.len(), arguments.as_object().unwrap().len());
    for tool in &admin.tools {
        let name = &*tool.name;
        let arguments = arguments.get(name).unwrap_or_else(|| panic!("add a case for {name}"));
        let params = json!({"name": name, "arguments": arguments});
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        for token in ["", "wrong"] {
            app.post(token, "/mcp", &message).await.expect_problem(401, "unauthenticated");
        }
        assert_eq!(guest.refusal(name, arguments).await["code"], "forbidden", "{name}");
        if tool.annotations.as_ref().unwrap().read_only_hint != Some(true) {
            assert_eq!(viewer.refusal(name, arguments).await["code"], "forbidden", "{name}");
        }
        // It is for want of a grant that they were refused. The cache is well, so it has no fix.
        if let Err(error) = admin.try_call(name, arguments).await {
            assert_eq!((name, text(&error["code"])), ("apply_fix", "no_fix"));
        }
    }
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
