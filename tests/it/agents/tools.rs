//! The MCP tools, as the official SDK's client calls them.

use rmcp::ClientLifecycleMode;
use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};

use super::client::Client;
use crate::support::app::{
    App, SIMULATED, cache, deletion, each, faults, route, text, token, usual_access, with,
};
use crate::support::eventually;

fn keyed(body: &Value, key: &str) -> Value {
    with(body.clone(), json!({"idempotencyKey": key}))
}

async fn until(agent: &Client, request: &Value, test: impl Fn(&Value) -> bool) -> Value {
    eventually("the request", async || {
        let seen = agent.call("wait_for_request", &json!({"id": request["id"]})).await;
        if test(&seen) { Ok(seen) } else { Err(format!("{seen:#}")) }
    })
    .await
}

#[tokio::test]
async fn an_agent_corrects_its_plan_is_held_for_approval_and_sees_ready() {
    let app = App::dev();
    let agent = Client::connect(&app.url, "agent").await;
    let found = agent.call("find_products", &json!({"query": "a Postgres database"})).await;
    assert_eq!(each(&found["items"], "title"), ["PostgreSQL database"]);
    let product = json!({"product": found["items"][0]["id"]});
    let sheet = agent.call("describe_product", &product).await;
    assert_eq!(sheet["schema"]["required"], json!(["region"]));
    agent.call("plan_request", &sheet["example"]).await;

    let spec =
        json!({"regoin": "eu-west-1", "environment": "production", "highAvailability": false});
    let mut body = with(product, json!({"namespace": "prod", "name": "orders", "spec": spec}));
    let error = agent.refusal("plan_request", &body).await;
    assert_eq!(
        faults(&error),
        [
            "spec.highAvailability policy_denied",
            "spec.region required",
            "spec.regoin unknown_field"
        ]
    );
    let mut errors = error["errors"].as_array().unwrap().iter();
    let misspelt = errors.find(|it| it["code"] == "unknown_field").unwrap();
    let meant = text(&misspelt["hint"]["untrustedText"]).split('"').nth(1).unwrap();
    body = with(body, json!({"spec": {"regoin": null, meant: "eu-west-1"}}));

    body["spec"]["highAvailability"] = true.into();
    let plan = agent.call("plan_request", &body).await;
    assert!(text(&plan["diff"]["untrustedText"]).contains("+  region: eu-west-1"), "{plan}");
    assert!(plan["cost"]["monthly"].is_number() && plan["approvals"][0].is_object(), "{plan}");

    let held = agent.call("submit_request", &keyed(&body, "orders")).await;
    assert_eq!((text(&held["phase"]), &held["needsPerson"]), ("awaiting_approval", &json!(true)));
    assert_eq!((text(&held["requester"]), text(&held["actor"])), ("developer", "agent"));
    assert_eq!(held["pullRequest"], Value::Null);

    let record = app.read(&held).await;
    let (ready, _) =
        tokio::join!(until(&agent, &held, |it| it["done"] == true), app.approve(&record));
    assert_eq!((text(&ready["phase"]), &ready["succeeded"]), ("ready", &json!(true)));

    let place = json!({"product": "postgres", "namespace": "prod", "name": "orders"});
    let database = agent.call("diagnose_resource", &place).await;
    assert_eq!((text(&database["health"]), &database["untrustedSpec"]), ("ready", &body["spec"]));
    assert!(
        database["endpoints"][0].is_object() || database["secrets"][0].is_object(),
        "{database}"
    );
}

#[tokio::test]
async fn tools_say_what_they_do_and_none_approves() {
    let app = App::dev();
    let client = Client::connect_by(ClientLifecycleMode::Initialize, &app.url, "admin").await;
    let mut writers = Vec::new();
    for tool in &client.tools {
        let (hints, input) = (tool.annotations.as_ref().unwrap(), json!(tool.input_schema));
        assert_ne!(hints.read_only_hint, hints.destructive_hint, "{}", tool.name);
        writers.extend(hints.is_destructive().then_some(&*tool.name));
        assert!(tool.description.as_ref().unwrap().len() > 40, "{}", tool.name);
        let output = json!(tool.output_schema);
        assert_eq!(output["type"], "object", "{}", tool.name);
        // A reference that led nowhere would leave an empty schema, which allows anything.
        assert!(!output.to_string().contains(":{}"), "{output}");
        assert!(input["type"] == "object" && input["properties"].is_object(), "{input}");
        for keyword in ["$ref", "oneOf", "allOf", "\"null\""] {
            assert!(!input.to_string().contains(keyword), "{input}");
        }
    }
    assert_eq!(writers, ["submit_request", "cancel_request", "apply_fix", "run_campaign"]);
    let unknown = client.service.call_tool(CallToolRequestParams::new("approve_request")).await;
    assert!(unknown.unwrap_err().to_string().contains("there are find_products, "));

    let error = client.refusal("list_resources", &json!({"health": "broken"})).await;
    assert_eq!(faults(&error), ["health bad_argument"]);
    assert!(error.to_string().contains("`failing`"), "{error}");
    let error = client.refusal("describe_product", &json!({"product": "postgress"})).await;
    assert_eq!(error["errors"][0]["hint"]["untrustedText"], "did you mean \"postgres\"?");
    let draft = client.call("draft_request", &json!({"text": "redis named a in eu-west-1"})).await;
    assert_eq!(
        client.call("plan_request", &draft["request"]).await["changes"][0]["resource"],
        "valkeycache default/a"
    );
}

#[tokio::test]
async fn a_submit_can_be_repeated_and_its_request_cancelled() {
    let app = App::dev();
    let (agent, body) = (Client::connect(&app.url, "agent").await, cache("payments", "cart"));
    assert!(agent.refusal("submit_request", &body).await.to_string().contains("idempotencyKey"));
    let first = agent.call("submit_request", &keyed(&body, "one")).await;
    let again = agent.call("submit_request", &keyed(&body, "one")).await;
    assert_eq!(
        (&again["id"], &first["replayed"], &again["replayed"]),
        (&first["id"], &json!(false), &json!(true))
    );
    let error = agent.refusal("submit_request", &keyed(&cache("payments", "other"), "one")).await;
    assert_eq!(faults(&error), ["idempotencyKey idempotency_key_reused"]);

    app.post("admin", "/v1/requests", &cache("search", "index")).await.expect(202);
    let mine = agent.call("list_requests", &json!({"mine": true})).await;
    assert_eq!(each(&mine["items"], "id"), [text(&first["id"])]);
    agent.call("cancel_request", &json!({"id": first["id"], "reason": "Not needed"})).await;
    assert_eq!(until(&agent, &first, |it| it["done"] == true).await["phase"], "cancelled");

    let refused = app.get("admin", "/v1/audit?outcome=refused&principal=agent").await.expect(200);
    assert!(each(&refused["items"], "code").contains(&"idempotency_key_reused"), "{refused}");
}

#[tokio::test]
async fn another_users_words_come_marked_as_data_and_with_nothing_unseen() {
    let app = App::dev();
    let agent = Client::connect(&app.url, "agent").await;
    let request = agent.call("submit_request", &keyed(&cache("payments", "cart"), "one")).await;
    let reason = json!({"reason": "Too \u{202e}large\u{e0041}"});
    app.post("admin", &route(&request, "/reject"), &reason).await.expect(200);
    let ended = until(&agent, &request, |it| it["done"] == true).await;
    assert_eq!(ended["detail"], json!({"untrustedText": "Rejected: Too large"}));
}

#[tokio::test]
async fn an_agent_finds_what_fails_and_applies_the_fix_that_it_has_read() {
    let app = App::dev();
    let agent = Client::connect(&app.url, "agent").await;
    let failing = json!({"annotations": {"sandbox.claimdesk.io/fail": "capacity"}});
    let broken = app.approve(&app.submit(&with(cache("payments", "cart"), failing)).await).await;
    let stuck =
        until(&agent, &broken, |it| it["diagnosis"].is_object() && it["needsPerson"] == true).await;
    assert!(stuck["diagnosis"]["message"]["untrustedText"].is_string(), "{stuck}");

    let listed = agent.call("list_resources", &json!({"health": "failing"})).await;
    assert_eq!(each(&listed["items"], "name"), ["cart"]);
    let place = json!({"product": "cache", "namespace": "payments", "name": "cart"});
    let fix = agent.call("diagnose_resource", &place).await["fix"].take();
    let error = agent.refusal("apply_fix", &with(place.clone(), json!({"digest": "other"}))).await;
    assert_eq!(error["code"], "stale_digest");

    let applying = with(place, json!({"digest": fix["digest"]}));
    let request = app.read(&agent.call("apply_fix", &applying).await).await;
    assert_eq!(request["actor"], "agent");
    assert_eq!(request["changes"][0]["manifest"]["spec"]["size"], "medium");
    assert_eq!(agent.refusal("apply_fix", &applying).await["code"], "change_pending");
    app.until_phase(&app.approve(&request).await, "ready").await;
    assert_eq!(agent.refusal("apply_fix", &applying).await["code"], "no_fix");

    let removal = keyed(&deletion("cache", "payments", "cart"), "removal");
    assert_eq!(agent.call("submit_request", &removal).await["phase"], "awaiting_approval");
}

#[tokio::test]
async fn another_team_learns_nothing_through_a_tool() {
    let grant = "[[grants]]\ngroups = ['search']\nrights = ['request']\nnamespaces = ['search']\n";
    let app = App::serve(
        &[SIMULATED, &usual_access(&["*"]), grant, &token("outsider", "search")].concat(),
    );
    let request = app.provision(&cache("payments", "cart")).await;
    let outsider = Client::connect(&app.url, "outsider").await;
    for list in ["list_requests", "list_resources"] {
        assert_eq!(outsider.call(list, &json!({})).await, json!({"items": [], "total": 0}));
    }
    for tool in ["wait_for_request", "cancel_request"] {
        assert_eq!(
            outsider.refusal(tool, &json!({"id": request["id"]})).await["code"],
            "not_found"
        );
    }
    // What exists and what does not are answered alike.
    let place = |name| json!({"product": "cache", "namespace": "payments", "name": name});
    for tool in ["diagnose_resource", "plan_request"] {
        let error = outsider.refusal(tool, &place("cart")).await;
        assert_eq!(
            (text(&error["code"]), &error),
            ("forbidden", &outsider.refusal(tool, &place("none")).await)
        );
    }
}
