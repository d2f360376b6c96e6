//! Whom a token stands for, and where that shows. The issuers are stand-ins.

use serde_json::{Value, json};

use super::issuer::Issuer;
use crate::support::app::{App, SIMULATED, cache, each, route, text, token, usual_access};

async fn open_as(app: &App, token: &str, name: &str) -> Value {
    let request = app.post(token, "/v1/requests", &cache("payments", name)).await.expect(202);
    app.until_phase(&request, "in_review").await
}

/// The commit's author and message, and the pull request's body.
fn traces(app: &App, request: &Value) -> String {
    let repo = app.repo();
    let commit = repo.tip(text(&request["pullRequest"]["branch"]));
    let message = String::from_utf8_lossy(commit.message_bytes());
    format!("{}\n{message}\n{}", commit.author(), text(&app.pull(request)["body"]))
}

#[tokio::test]
async fn dev_tells_its_tokens_and_what_each_may_do() {
    let app = App::dev();
    let login = app.get("", "/v1/login").await.expect(200);
    assert_eq!(each(&login["identities"], "token"), ["developer", "agent", "admin", "viewer"]);
    assert_eq!(login["simulated"], true);
    let me = app.get("agent", "/v1/me").await.expect(200);
    assert_eq!((text(&me["id"]), text(&me["actor"])), ("developer", "agent"));
    assert_eq!(me["rights"], json!(["read", "request"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn serve_tells_no_token_and_only_the_issuers_that_have_a_client() {
    let (one, other) = (Issuer::start().await, Issuer::start().await);
    let app = one.app(&format!(
        "client_id = 'console'\nname = 'Staff'\n{}",
        other.config("id_prefix = 'other:'")
    ));
    let oidc = json!({"name": "Staff", "issuer": one.url, "clientId": "console", "scopes": ["openid", "profile", "email"], "audience": "claimdesk"});
    let mut terminal = oidc.clone();
    terminal["scopes"] = json!(["openid", "profile", "email", "offline_access"]);
    assert_eq!(
        app.get("", "/v1/login").await.expect(200),
        json!({"simulated": true, "oidc": [oidc], "terminal": [terminal], "identities": []})
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_signed_in_person_is_the_requester_and_their_name_stays_a_name() {
    let issuer = Issuer::start().await;
    let app = issuer.app("");
    let token = issuer.token(json!({"name": "User <one>\nparent 0", "email": "one@example.com"}));
    let request = open_as(&app, &token, "cart").await;
    assert_eq!((text(&request["requester"]), &request["actor"]), ("user-1", &Value::Null));
    assert!(traces(&app, &request).starts_with("User  one  parent 0 <one@example.com>\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agent_is_known_by_its_claim_or_its_client_and_gets_what_both_may_do() {
    let issuer = Issuer::start().await;
    let app = issuer.app(
        "[[auth.oidc.agents]]\nid = 'assistant'\nclient_id = 'desktop'\ngroups = ['developers']",
    );
    for (name, agent) in [
        ("by-claim", json!({"act": {"sub": "assistant"}})),
        ("by-client", json!({"azp": "desktop"})),
    ] {
        let token = issuer.token(crate::support::app::with(agent, json!({"groups": ["admins"]})));
        assert_eq!(
            app.get(&token, "/v1/me").await.expect(200)["rights"],
            json!(["read", "request"])
        );
        let shown = traces(&app, &open_as(&app, &token, name).await);
        for trace in ["user-1 <", "Claimdesk-Actor: assistant\n", "the agent assistant, for user-1"]
        {
            assert!(shown.contains(trace), "{trace} in {shown}");
        }
    }
    for powerless in
        [json!({"act": {"sub": "unknown", "groups": []}}), json!({"azp": "desktop", "groups": []})]
    {
        app.get(&issuer.token(powerless), "/v1/catalog").await.expect(403);
    }
    let request = app.open(&cache("payments", "cart")).await;
    let mighty = issuer
        .token(json!({"groups": ["admins"], "act": {"sub": "unknown", "groups": ["admins"]}}));
    let approval = json!({"digest": request["digest"]});
    app.post(&mighty, &route(&request, "/approve"), &approval)
        .await
        .expect_problem(403, "agent_cannot_review");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agent_that_acts_for_nobody_shows_as_one_and_never_approves() {
    let (people, machines) = (Issuer::start().await, Issuer::start().await);
    let listed =
        "[[auth.oidc.agents]]\nid = 'nightly'\nclient_id = 'client-7'\ngroups = ['admins']\n";
    let jobs = machines.config("agent = true\nid_prefix = 'ci.'\nrequired_claims.sub = 'job'");
    let app = people.app(&[listed, &jobs, &token("robot", "admins"), "agent = true"].concat());
    let theirs = app.open(&cache("payments", "cart")).await;
    for (id, token) in [
        ("robot", "robot".to_owned()),
        (
            "nightly",
            people.token(json!({"sub": "client-7", "client_id": "client-7", "groups": null})),
        ),
        ("ci.job", machines.token(json!({"sub": "job", "groups": ["admins"]}))),
    ] {
        let request = open_as(&app, &token, &id.replace('.', "-")).await;
        assert_eq!((text(&request["requester"]), text(&request["actor"])), (id, id));
        assert_eq!(request["timeline"][0]["by"], format!("the agent {id}"));
        let shown = traces(&app, &request);
        assert!(shown.contains(&format!("Claimdesk-Actor: {id}\n")), "{shown}");
        assert!(shown.contains(&format!("the agent {id}, on its own")), "{shown}");

        assert_eq!(
            app.get(&token, "/v1/me").await.expect(200)["rights"],
            json!(["read", "request", "admin"])
        );
        let approval = json!({"digest": theirs["digest"]});
        app.post(&token, &route(&theirs, "/approve"), &approval)
            .await
            .expect_problem(403, "agent_cannot_review");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_person_is_one_under_two_issuers_that_agree() {
    let (one, other) = (Issuer::start().await, Issuer::start().await);
    let app = one.app(&format!("id_claim = 'email'\n{}", other.config("id_claim = 'email'")));
    let request = open_as(
        &app,
        &one.token(json!({"email": "a@example.com", "email_verified": true})),
        "cart",
    )
    .await;
    let same =
        other.token(json!({"sub": "another", "email": "A@example.com", "email_verified": true, "groups": ["admins"]}));
    let approval = json!({"digest": request["digest"]});
    app.post(&same, &route(&request, "/approve"), &approval)
        .await
        .expect_problem(403, "own_request");
    app.get(&other.token(json!({"email": "a@example.com", "email_verified": false})), "/v1/me")
        .await
        .expect(401);
}

#[tokio::test(flavor = "multi_thread")]
async fn with_prefixes_neither_issuer_can_pass_for_the_other() {
    let (staff, partners) = (Issuer::start().await, Issuer::start().await);
    let grant = "[[grants]]\ngroups = ['partner:admins']\nrights = ['read']\nnamespaces = ['*']\n";
    let app =
        staff.app(&(partners.config("id_prefix = 'partner:'\ngroups_prefix = 'partner:'") + grant));
    let me = app.get(&partners.token(json!({"groups": ["admins"]})), "/v1/me").await.expect(200);
    assert_eq!((text(&me["id"]), &me["rights"]), ("partner:user-1", &json!(["read"])));

    app.get(&staff.token(json!({"sub": "Partner:user-1"})), "/v1/me").await.expect(401);
    app.get(&staff.token(json!({"groups": ["partner:admins"]})), "/v1/me").await.expect(403);
    app.get(&staff.token(json!({"iss": partners.url})), "/v1/me").await.expect(401);
}

#[tokio::test(flavor = "multi_thread")]
async fn no_issuer_can_speak_for_the_playbooks_or_for_expiry() {
    let issuer = Issuer::start().await;
    let app = App::serve(&[SIMULATED, &usual_access(&["*"]), &issuer.config("")].concat());
    let groups =
        json!(["claimdesk:playbooks", "claimdesk:expiry", "claimdesk:users", "developers"]);
    let me = app.get(&issuer.token(json!({"groups": groups})), "/v1/me").await.expect(200);
    assert_eq!(me["groups"], json!(["claimdesk:users", "developers"]));
    let agent = json!({"act": {"sub": "assistant", "groups": ["claimdesk:expiry"]}});
    app.get(&issuer.token(agent), "/v1/catalog").await.expect(403);
    for id in ["playbook:revert-immutable", "claimdesk:expiry"] {
        app.get(&issuer.token(json!({"sub": id})), "/v1/me").await.expect(401);
    }
}
