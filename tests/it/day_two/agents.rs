//! Day two through MCP.

use serde_json::{Value, json};

use super::{approve_open, cache_with};
use crate::agents::client::Client;
use crate::deliveries::small::{self, update};
use crate::support::app::{App, cache, each, text, with};
use crate::support::{eventually, project};

fn keyed(body: Value) -> Value {
    with(body, json!({"idempotencyKey": uuid::Uuid::new_v4().to_string()}))
}

#[tokio::test]
async fn an_agent_amends_reads_the_history_reverts_and_knows_what_is_left() {
    let keys = format!(
        "prices = {:?}\nquotas.few = {{ max_resources = 5 }}\n",
        project("platform/prices.yaml")
    );
    let app = App::serve(&(keys + &small::config()));
    app.provision(&cache("dev", "cart")).await;
    let agent = Client::connect(&app.url, "tester").await;
    let me = agent.call("who_am_i", &json!({})).await;
    assert_eq!(
        (&me["rights"], &me["quotas"][0]["resourcesLeft"]),
        (&json!(["read", "request"]), &json!(4))
    );

    let request =
        agent.call("submit_request", &keyed(update("dev", "cart", json!({"replicas": 2})))).await;
    let amendment = json!({"amends": request["id"], "spec": {"replicas": 3}});
    let planned = agent.call("plan_request", &amendment).await;
    assert_eq!(planned["changes"][0]["rendered"]["untrustedText"], "spec.replicas: null → 3\n");
    assert_eq!(agent.call("submit_request", &keyed(amendment)).await["id"], request["id"]);
    app.until_phase(&app.approve(&app.read(&request).await).await, "ready").await;

    let place = json!({"product": "cache", "namespace": "dev", "name": "cart"});
    let history = agent.call("resource_history", &place).await;
    assert_eq!(
        (each(&history["items"], "author"), &history["items"][0]["request"]),
        (vec!["tester", "developer"], &request["id"])
    );
    let undoing = agent.call("submit_request", &keyed(json!({"revert": request["id"]}))).await;
    assert_eq!(app.read(&undoing).await["changes"][0]["fields"][0]["before"], 3);

    let tree = agent.call("diagnose_resource", &with(place, json!({"tree": true}))).await;
    assert!(text(&tree["tree"]["untrustedText"]).contains("\n    NetworkLink/"), "{tree}");
    let requests = agent
        .call("list_requests", &json!({"resource": "cache/dev/cart", "requester": "developer"}))
        .await;
    assert_eq!(requests["total"], 1);
    for (query, total) in [("cart", 1), ("other", 0)] {
        assert_eq!(
            agent
                .call(
                    "list_resources",
                    &json!({"query": query, "region": "eu-west-1", "sort": "health"})
                )
                .await["total"],
            total
        );
    }
    let summary = agent.call("summarize_fleet", &json!({})).await;
    assert_eq!(
        summary["owners"][0]["monthlyCost"],
        app.get("tester", "/v1/fleet?cost=true").await.body["monthlyCost"]
    );
}

#[tokio::test]
async fn an_agent_runs_a_campaign_that_only_a_person_can_approve() {
    let app = App::dev();
    app.provision(
        &json!({"changes": [cache("dev", "a"), cache_with("dev", "b", json!({"size": "large"}))]}),
    )
    .await;
    let agent = Client::connect(&app.url, "agent").await;
    let brief = json!({"campaign": {"select": {"product": "cache"}, "spec": {"size": "medium"}}});
    let outline = agent.call("plan_campaign", &brief).await;
    assert_eq!(outline["states"], json!({"changes": 2}));
    assert!(
        text(&outline["remarks"][0]["untrustedText"]).starts_with("valkeycache dev/b: "),
        "{outline}"
    );

    let start = keyed(with(brief, json!({"command": "start"})));
    let campaign = agent.call("run_campaign", &start).await;
    assert_eq!(agent.call("run_campaign", &start).await["id"], campaign["id"]);
    let id = json!({"campaignId": campaign["id"]});
    let skip = json!({"command": "skip", "resources": [{"namespace": "dev", "name": "b"}]});
    agent.call("run_campaign", &with(id.clone(), skip)).await;
    let done = eventually("the campaign", async || {
        approve_open(&app, &campaign).await;
        let status = agent.call("list_campaigns", &id).await["items"][0].take();
        if status["phase"] == "done" { Ok(status) } else { Err(status.to_string()) }
    })
    .await;
    assert_eq!(done["states"], json!({"ready": 1, "skipped": 1}));
    assert_eq!(app.get("admin", "/v1/requests").await.body["items"][0]["actor"], "agent");
}

#[tokio::test]
async fn an_agent_can_stop_a_persons_campaign_but_not_make_it_go_on() {
    let app = App::dev();
    app.provision(&cache("dev", "a")).await;
    let brief = json!({"select": {"product": "cache"}, "spec": {"size": "medium"}});
    let campaign = app.post("developer", "/v1/campaigns", &brief).await.expect(202);
    let agent = Client::connect(&app.url, "agent").await;
    let command = |word| json!({"command": word, "campaignId": campaign["id"]});
    assert_eq!(agent.call("run_campaign", &command("pause")).await["phase"], "paused");
    for word in ["resume", "skip"] {
        assert_eq!(agent.refusal("run_campaign", &command(word)).await["code"], "forbidden");
    }
}
