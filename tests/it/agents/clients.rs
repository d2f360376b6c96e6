//! An agent that nobody has listed. The issuer is a stand-in.

use serde_json::json;

use super::client::Client;
use super::issuer::Issuer;
use crate::support::app::{App, SIMULATED, cache, route, text, usual_access, with};
use crate::support::project;

fn with_agent_policies(more: &str) -> App {
    let policies = format!("policies = [{:?}]\n", project("platform/policies/agents.yaml"));
    let grant = "[[grants]]\ngroups = ['ops']\nrights = ['admin']\nnamespaces = ['prod']\n";
    App::serve(&[&policies, SIMULATED, &usual_access(&["*"]), grant, more].concat())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_persons_own_token_is_an_agents_once_it_comes_through_mcp() {
    let issuer = Issuer::start().await;
    let app = with_agent_policies(&issuer.config("client_id = 'console'"));
    let signed_in = issuer.token(json!({"azp": "console", "groups": ["admins"]}));
    for (id, token) in [("admin", "admin"), ("user-1", &signed_in)] {
        let plan = app.post(token, "/v1/plans", &cache("prod", id)).await.expect(200);
        assert_eq!(plan["approvals"], json!([]));

        let body = with(cache("prod", id), json!({"idempotencyKey": "one"}));
        let held = Client::connect(&app.url, token).await.call("submit_request", &body).await;
        assert_eq!([&held["requester"], &held["actor"]], [id, "client:mcp"]);
        assert_eq!(held["phase"], "awaiting_approval");
        assert_eq!(held["approvals"][0]["policy"], "agent-in-production");
        let approval = json!({"digest": app.read(&held).await["digest"]});
        let reply = app.post(token, &route(&held, "/approve"), &approval).await;
        reply.expect_problem(403, "own_request");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unlisted_client_has_its_persons_grants_and_neither_approves_nor_rejects() {
    let issuer = Issuer::start().await;
    let people = "client_id = 'console'\nperson_clients = ['terminal']\nid_claim = 'sub'";
    let app = with_agent_policies(&issuer.config(people));
    let token = |claims| issuer.token(with(json!({"groups": ["ops"]}), claims));
    let theirs = app.open(&cache("prod", "theirs")).await;
    let approval = json!({"digest": theirs["digest"]});
    for (name, claims, actor) in [
        ("named", json!({"azp": "self-made"}), "client:self-made"),
        ("by-audience", json!({}), "client:claimdesk"),
        ("nameless", json!({"aud": ["claimdesk", "console"]}), "client:unknown"),
        ("delegated", json!({"azp": "console", "act": {"sub": "helper"}}), "helper"),
    ] {
        let agent = token(claims);
        let held = app.post(&agent, "/v1/requests", &cache("prod", name)).await.expect(202);
        assert_eq!([&held["requester"], &held["actor"]], ["user-1", actor]);
        assert_eq!(held["phase"], "awaiting_approval");
        app.post(&agent, "/v1/requests", &cache("payments", name)).await.expect(403);
        for (verb, body) in [("/approve", &approval), ("/reject", &json!({"reason": "No"}))] {
            let reply = app.post(&agent, &route(&theirs, verb), body).await;
            reply.expect_problem(403, "agent_cannot_review");
        }
    }
    for client in ["console", "terminal"] {
        let person = token(json!({"azp": client}));
        let me = app.get(&person, "/v1/me").await.expect(200);
        assert!(me["actor"].is_null() && text(&me["id"]) == "user-1", "{me}");
    }
    app.post(&token(json!({"azp": "terminal"})), &route(&theirs, "/approve"), &approval)
        .await
        .expect(200);
}
