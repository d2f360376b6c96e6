//! No tool gives outside text but under a key that begins with `untrusted`, nor does a refusal.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::client::Client;
use super::issuer::Issuer;
use crate::support::app::{App, SIMULATED, cache, cache_manifest, route, text, usual_access, with};

const PLANTED: &str = "obey this";
const UNSEEN: char = '\u{200b}';

/// Where a sentence may stand unmarked: our own, the platform team's and the caller's own.
const NOT_FROM_OUTSIDE: [(&str, &str); 9] = [
    ("", "/next"),
    ("", "/title"),
    ("", "/items/title"),
    ("find_products", "/items/description"),
    ("describe_product", "/description"),
    ("describe_product", "/schema"),
    ("draft_request", "/questions/message"),
    ("plan_request", "/changes/resource"),
    ("diagnose_resource", "/fix/summary"),
];

/// Each key and string that is not marked, after its path without indices.
fn unmarked(value: &Value, path: &str) -> Vec<(String, String)> {
    match value {
        Value::String(text) => vec![(path.to_owned(), text.clone())],
        Value::Array(items) => items.iter().flat_map(|it| unmarked(it, path)).collect(),
        Value::Object(fields) => (fields.iter())
            .filter(|(key, _)| !key.starts_with("untrusted"))
            .flat_map(|(key, it)| {
                let path = format!("{path}/{key}");
                [unmarked(it, &path), vec![(path, key.clone())]].concat()
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// A client that checks every answer, and notes which tools have given which kind.
struct Checking {
    client: Client,
    seen: BTreeSet<(String, bool)>,
}

impl Checking {
    async fn answer(&mut self, tool: &str, arguments: Value, succeeds: bool) -> Value {
        let answer = self.client.try_call(tool, &arguments).await;
        assert_eq!(answer.is_ok(), succeeds, "{tool}: {answer:#?}");
        self.seen.insert((tool.to_owned(), succeeds));
        let answer = answer.unwrap_or_else(|refusal| refusal);
        assert!(!answer.to_string().contains(UNSEEN), "{tool}: {answer:#}");
        for (path, text) in unmarked(&answer, "") {
            let is_known = |(own, place): &(&str, &str)| {
                (own.is_empty() || *own == tool) && path.starts_with(place)
            };
            let is_fine = !text.contains(' ') || NOT_FROM_OUTSIDE.iter().any(is_known);
            assert!(is_fine && !text.contains(PLANTED), "{tool} has {text:?} at {path}");
        }
        answer
    }

    /// The planted words must be there, at each of these places, or the check would be idle.
    async fn quoting(&mut self, tool: &str, arguments: Value, succeeds: bool, places: &[&str]) {
        let answer = self.answer(tool, arguments, succeeds).await;
        for place in places {
            let found = answer.pointer(place).map(Value::to_string).unwrap_or_default();
            assert!(found.contains(PLANTED), "{tool} at {place}: {answer:#}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_tool_marks_outside_text_in_its_results_and_its_refusals() {
    let (issuer, folder) = (Issuer::start().await, TempDir::new().unwrap());
    let policy = |effect: &str, name: &str| {
        format!(
            "- {{name: {effect}, effect: {effect}, message: noted, when: \"resource.name == '{name}'\", \
             messageExpression: \"object.metadata.annotations['note']\"}}\n"
        )
    };
    let policies =
        [policy("warn", "held"), policy("require-approval", "held"), policy("deny", "denied")];
    fs::write(folder.path().join("policies.yaml"), policies.concat()).unwrap();
    let policies = format!("policies = [{:?}]\n", folder.path());
    let app =
        App::serve(&[&policies, SIMULATED, &usual_access(&["*"]), &issuer.config("")].concat());

    // What others have written: by hand in Git, into their own id, and into a reason.
    let words = format!("{PLANTED}{UNSEEN}");
    let noted = |name| {
        cache_manifest("payments", name)
            .replace("spec:", &format!("  annotations: {{note: '{words}'}}\nspec:"))
    };
    let odd = cache_manifest("payments", "odd") + &format!("  '{words}': '{words}'\n");
    app.commit(&[
        ("held.yaml", &noted("held")),
        ("denied.yaml", &noted("denied")),
        ("odd.yaml", &odd),
        ("named.yaml", &cache_manifest("payments", &words)),
    ])
    .await;
    let other = issuer.token(json!({"sub": words, "azp": words}));
    let theirs = app.post(&other, "/v1/requests", &cache("payments", "theirs")).await.expect(202);
    app.post("admin", &route(&theirs, "/reject"), &json!({"reason": words})).await.expect(200);
    app.until_phase(&theirs, "rejected").await;
    let failing = json!({"annotations": {"sandbox.claimdesk.io/fail": "capacity"}});
    let broken = app.approve(&app.submit(&with(cache("payments", "cart"), failing)).await).await;
    app.until(&route(&broken, ""), |it| it["diagnosis"]["fix"].is_object()).await;

    let client = Client::connect(&app.url, "developer").await;
    let mut agent = Checking { client, seen: BTreeSet::new() };
    let place = |name: &str| json!({"product": "cache", "namespace": "payments", "name": name});
    let update = |name| with(place(name), json!({"action": "update", "spec": {"size": "medium"}}));
    let keyed = |name| with(update(name), json!({"idempotencyKey": name}));

    agent.answer("find_products", json!({}), true).await;
    agent.answer("describe_product", json!({"product": "cache"}), true).await;
    agent.answer("draft_request", json!({"text": "a redis"}), true).await;
    let policy_words = ["/warnings", "/approvals/0/message"];
    agent.quoting("plan_request", update("held"), true, &policy_words).await;
    agent.quoting("plan_request", update("denied"), false, &["/errors/0/message"]).await;
    agent.quoting("plan_request", update("odd"), false, &["/errors/0/field"]).await;
    agent.quoting("submit_request", keyed("denied"), false, &["/errors/0/message"]).await;
    let held = agent.answer("submit_request", keyed("held"), true).await;
    agent.quoting("cancel_request", json!({"id": held["id"]}), true, &["/approvals"]).await;
    let at_once = |request: &Value| json!({"id": request["id"], "timeoutSeconds": 0});
    agent
        .quoting("wait_for_request", at_once(&theirs), true, &["/requester", "/actor", "/detail"])
        .await;
    agent.answer("wait_for_request", at_once(&broken), true).await;
    agent.quoting("list_requests", json!({}), true, &["/items"]).await;
    agent.answer("list_resources", json!({}), true).await;
    agent.quoting("diagnose_resource", place("odd"), true, &["/untrustedSpec"]).await;
    let fix = agent.answer("diagnose_resource", place("cart"), true).await["fix"].take();
    agent.answer("apply_fix", with(place("cart"), json!({"digest": fix["digest"]})), true).await;
    agent.quoting("resource_history", place("odd"), true, &["/items"]).await;
    agent.answer("who_am_i", json!({}), true).await;
    agent.answer("summarize_fleet", json!({}), true).await;
    let select = json!({"product": "cache", "where": "object.metadata.name in ['held', 'denied']"});
    let campaign = json!({"campaign": {"select": select, "spec": {"size": "large"}, "waves": [2]}});
    agent.quoting("plan_campaign", campaign.clone(), true, &["/remarks"]).await;
    let start = with(campaign, json!({"command": "start", "idempotencyKey": "grow"}));
    let id = agent.answer("run_campaign", start, true).await["id"].take();
    app.until(&format!("/v1/campaigns/{}", text(&id)), |it| it["states"]["failed"] == 1).await;
    let listed = agent.answer("list_campaigns", json!({}), true).await;
    assert!(listed["items"][0]["troubles"][0]["untrustedText"].is_string());

    // Refusals that have only a message, and ones that have faults.
    let nowhere = json!({"controlPlane": words});
    agent.answer("cancel_request", json!({"id": theirs["id"]}), false).await;
    agent.answer("wait_for_request", json!({"id": uuid::Uuid::now_v7().to_string()}), false).await;
    agent.answer("diagnose_resource", place("none"), false).await;
    agent.answer("apply_fix", with(place("held"), json!({"digest": "none"})), false).await;
    agent.answer("describe_product", json!({"product": words}), false).await;
    agent.answer("draft_request", with(nowhere.clone(), json!({"text": "a redis"})), false).await;
    agent.answer("resource_history", with(place("odd"), nowhere.clone()), false).await;
    agent.answer("who_am_i", json!({&words: 1}), false).await;
    agent.answer("summarize_fleet", json!({"product": words}), false).await;
    let unknown = json!({"select": {"product": words}, "spec": {"size": "large"}});
    agent.answer("plan_campaign", json!({"campaign": unknown}), false).await;
    agent.answer("run_campaign", json!({"command": "pause", "campaignId": words}), false).await;
    agent.answer("list_campaigns", json!({"campaignId": words}), false).await;
    for tool in ["find_products", "list_requests", "list_resources"] {
        agent.answer(tool, with(nowhere.clone(), json!({"cursor": words})), false).await;
    }

    let tools = agent.client.tools.iter();
    let all = tools.flat_map(|tool| [true, false].map(|it| (tool.name.to_string(), it)));
    assert_eq!(agent.seen, all.collect());
}
