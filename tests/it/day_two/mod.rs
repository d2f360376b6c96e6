//! What comes after the create: apply, copy, revert, history, campaigns, handovers and costs.

mod agents;
mod applying;
mod campaigns;
mod copying;
mod costs;
mod fleet;
mod handovers;
mod history;
mod journey;
mod reverting;
pub mod site;

use serde_json::{Value, json};

use crate::support::app::{App, cache, each, text, with};

fn applying(body: Value) -> Value {
    with(body, json!({"action": "apply"}))
}

fn cache_with(namespace: &str, name: &str, spec: Value) -> Value {
    with(cache(namespace, name), json!({"spec": spec}))
}

fn spec_of(plan: &Value) -> &Value {
    &plan["changes"][0]["manifest"]["spec"]
}

pub fn warnings(plan: &Value) -> Vec<&str> {
    each(&plan["warnings"], "code")
}

async fn plan(app: &App, body: &Value) -> Value {
    app.post("developer", "/v1/plans", body).await.expect(200)
}

async fn valid_plan(app: &App, body: &Value) -> Value {
    let plan = plan(app, body).await;
    assert_eq!(plan["errors"], json!([]), "{plan:#}");
    plan
}

fn campaign_route(campaign: &Value, rest: &str) -> String {
    format!("/v1/campaigns/{}{rest}", text(&campaign["id"]))
}

/// Approves those of its requests that are open, and gives the campaign as it was.
async fn approve_open(app: &App, campaign: &Value) -> Value {
    let record = app.get("admin", &campaign_route(campaign, "")).await.expect(200);
    let open =
        record["resources"].as_array().unwrap().iter().filter(|it| it["state"] == "in_review");
    for id in std::collections::BTreeSet::from_iter(open.map(|it| text(&it["request"]))) {
        let request = app.read(&json!({"id": id})).await;
        if request["may"]["approve"] == true {
            app.approve(&request).await;
        }
    }
    record
}

/// Each entry of a history as `author: field before after, …`.
fn story(history: &Value) -> Vec<String> {
    let line = |entry: &Value| {
        let fields = entry["fields"].as_array().unwrap().iter();
        let fields = Vec::from_iter(
            fields.map(|it| format!("{} {} {}", text(&it["field"]), it["before"], it["after"])),
        );
        match (text(&entry["action"]), entry["movedFrom"].as_str()) {
            ("create", _) => format!("{}: create", text(&entry["author"])),
            (_, Some(path)) => {
                format!("{}: from {path} {}", text(&entry["author"]), fields.join(", "))
                    .trim()
                    .to_owned()
            }
            _ => format!("{}: {}", text(&entry["author"]), fields.join(", ")),
        }
    };
    history["items"].as_array().unwrap().iter().map(line).collect()
}
