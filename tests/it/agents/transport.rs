//! `/mcp` as HTTP: where to sign in, from where it may be called, and its limits.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::app::{App, Reply, SIMULATED, usual_access};

const PUBLIC: &str = "public_url = 'https://claimdesk.example.com'\n";

fn message(app: &App, token: &str, body: impl Into<reqwest::Body>) -> RequestBuilder {
    app.call(token, Method::POST, "/mcp")
        .header("accept", "application/json, text/event-stream")
        .header("content-type", "application/json")
        .body(body)
}

fn call(arguments: &Value) -> String {
    let params = json!({"name": "find_products", "arguments": arguments});
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string()
}

#[tokio::test]
async fn a_stranger_is_told_where_to_sign_in() {
    // No token of these issuers is sent, so they are never called.
    let issuers = "[[auth.oidc]]\nissuer = 'http://localhost:1/ci'\naudience = 'a'\nagent = true\n\
                   id_prefix = 'ci:'\nrequired_claims.owner = 'us'\n\
                   [[auth.oidc]]\nissuer = 'http://localhost:1/people'\naudience = 'a'\n\
                   scopes = ['openid']\nmcp_scopes = ['infra', 'groups']\n";
    let app = App::serve(&[PUBLIC, SIMULATED, issuers].concat());
    let path = "/.well-known/oauth-protected-resource/mcp";
    for call in [message(&app, "", call(&json!({}))), app.call("wrong", Method::GET, "/mcp")] {
        let reply = Reply::to(call).await;
        let challenge = format!(
            "Bearer resource_metadata=\"https://claimdesk.example.com{path}\", scope=\"infra groups\""
        );
        assert_eq!(
            (reply.status, reply.headers["www-authenticate"].to_str().unwrap()),
            (401, &*challenge)
        );
    }
    let expected = json!({
        "resource": "https://claimdesk.example.com/mcp",
        "resource_name": "Claimdesk",
        "bearer_methods_supported": ["header"],
        "authorization_servers": ["http://localhost:1/people", "http://localhost:1/ci"],
        "scopes_supported": ["infra", "groups"],
    });
    assert_eq!(app.get("", path).await.expect(200), expected);
    assert_eq!(app.get("", path.trim_end_matches("/mcp")).await.expect(200), expected);
}

#[tokio::test]
async fn a_call_needs_no_session_and_may_come_by_any_host_name_but_from_no_other_origin() {
    let app = App::serve(&[PUBLIC, SIMULATED, &usual_access(&["*"])].concat());
    let calling = || message(&app, "developer", call(&json!({"query": "redis"})));
    for call in [
        calling().header("host", "claimdesk.example.com"),
        calling().header("origin", "https://claimdesk.example.com"),
    ] {
        let reply = Reply::to(call).await;
        assert!(!reply.headers.contains_key("mcp-session-id"));
        assert_eq!(reply.expect(200)["result"]["structuredContent"]["total"], 1);
    }
    for origin in ["https://example.com", "http://claimdesk.example.com", "null"] {
        Reply::to(calling().header("origin", origin)).await.expect_problem(403, "foreign_origin");
    }
    app.get("developer", "/mcp").await.expect(405);
}

#[tokio::test]
async fn the_limits_are_those_of_rest() {
    let app = App::serve(
        &[SIMULATED, "[limits]\ncalls_per_minute = 6\n", &usual_access(&["*"])].concat(),
    );
    let large = call(&json!({"query": "a".repeat(1 << 20)}));
    Reply::to(message(&app, "admin", large)).await.expect_problem(413, "too_large");
    let deep = call(&(0..70).fold(json!(1), |inner, _| json!({"a": inner})));
    Reply::to(message(&app, "admin", deep)).await.expect_problem(400, "too_deep");
    Reply::to(message(&app, "admin", "{")).await.expect(400);
    Reply::to(message(&app, "admin", format!("\u{feff}{}\r\n", call(&json!({})))))
        .await
        .expect(200);

    while app.get("developer", "/v1/me").await.status == 200 {}
    let calls = (0..3).map(|_| Reply::to(message(&app, "developer", call(&json!({})))));
    let refused = futures::future::join_all(calls).await.into_iter().find(|it| it.status == 429);
    assert!(refused.unwrap().headers.contains_key("retry-after"));
}
