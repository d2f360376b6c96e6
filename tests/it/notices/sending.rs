//! Who hears what, and how often.

use std::time::Duration;

use serde_json::{Value, json};

use super::stand_in::{Chat, Message};
use crate::support::app::{App, SIMULATED, cache, text, usual_access, with};
use crate::support::project;

const PAYMENTS: &str = "owners = ['Payments']";
const FAIL: &str = "sandbox.claimdesk.io/fail";

fn serve(tables: &[String]) -> App {
    let keys = format!(
        "public_url = 'https://desk.example.com/x/'\nprices = {:?}\n",
        project("platform/prices.yaml")
    );
    App::serve(&[&keys, SIMULATED, &usual_access(&["*"]), &tables.concat()].concat())
}

fn titles(messages: &[Message]) -> Vec<String> {
    messages.iter().map(|it| it.shown().lines().next().unwrap().to_owned()).collect()
}

fn update(name: &str, more: Value) -> Value {
    with(
        json!({"action": "update", "product": "valkeycache", "namespace": "payments", "name": name}),
        more,
    )
}

#[tokio::test]
async fn each_team_hears_of_its_own_part_alone_and_users_text_is_inert() {
    let chat = Chat::start().await;
    let app = serve(&[
        chat.channel("payments", "slack_webhook", PAYMENTS),
        chat.channel("search", "teams_webhook", "owners = ['search']"),
        chat.channel("platform", "slack_token", "owners = ['*']\nevents = ['approval']"),
    ]);
    let reason = "<!channel> @here see https://evil.example";
    let body =
        json!({"changes": [cache("payments", "cart"), cache("search", "index")], "reason": reason});
    let request = app.open(&body).await;
    let link = format!("https://desk.example.com/x/requests/{}", text(&request["id"]));
    for channel in ["payments", "search", "platform"] {
        assert_eq!(chat.until(channel, "Approval needed").await[0].link, link);
    }
    app.approve(&request).await;

    for (channel, name) in [("payments", "payments/cart"), ("search", "search/index")] {
        let shown = Vec::from_iter(chat.until(channel, "Ready").await.iter().map(Message::shown));
        let wanted = ["Approval needed", "Ready"]
            .map(|it| format!("{it}: create valkeycache {name}\nRequested by developer"));
        assert_eq!(shown, wanted);
    }
    app.open(&cache("ads", "last")).await;
    let all = chat.until("platform", "Approval needed: create valkeycache ads/last").await;
    assert_eq!(all.len(), 2, "{all:#?}");
    assert!(
        all[0].shown().ends_with("Reason: ‹!channel› @here see https://evil.example"),
        "{all:?}"
    );
    assert!(["@here", "://", "evil.example"].iter().all(|it| !all[0].lines.concat().contains(it)));
}

#[tokio::test]
async fn a_fault_is_told_once_through_a_flap_and_a_restart() {
    let chat = Chat::start().await;
    let mut app = serve(&[chat.channel(
        "payments",
        "slack_webhook",
        "owners = ['payments']\nevents = ['failing']",
    )]);
    let fails = |way: Value| json!({"annotations": {FAIL: way}});
    let is = |health: &'static str| move |it: &Value| it["health"] == health;
    let route = "/v1/resources/valkeycache/payments/cart";
    app.approve(&app.open(&with(cache("payments", "cart"), fails("capacity".into()))).await).await;
    let first = chat.until("payments", "Failing").await.remove(0);
    let summary = app.until(route, is("failing")).await["diagnosis"]["summary"].clone();
    assert_eq!(
        first.shown(),
        format!(
            "Failing: valkeycache payments/cart\nCause: {}\nWho acts: its owners",
            text(&summary)
        )
    );
    assert!(first.link.ends_with(
        "/x/resources/valkeycache.platform.example.com/payments/cart?controlPlane=sandbox"
    ));

    let mut mend = update("cart", json!({}));
    mend["annotations"] = json!({FAIL: null});
    app.provision(&mend).await;
    app.until(route, is("ready")).await;
    assert!(app.terminate());
    app.restart();
    app.approve(&app.open(&update("cart", fails("capacity".into()))).await).await;
    app.until(route, is("failing")).await;

    app.approve(&app.open(&with(cache("payments", "last"), fails("quota".into()))).await).await;
    let all = chat.until("payments", "Failing: valkeycache payments/last").await;
    assert_eq!(all.len(), 2, "{all:#?}");
}

#[tokio::test]
async fn a_campaign_is_one_notice_for_its_failures_and_one_for_its_end() {
    let chat = Chat::start().await;
    let app = serve(&[chat.channel(
        "payments",
        "teams_webhook",
        "owners = ['payments']\nevents = ['ready', 'failing']",
    )]);
    let caches = ["a", "b", "c", "d"].map(|name| cache("payments", name));
    app.provision(&json!({"changes": caches})).await;
    let run = async |change: Value, waves: &[usize], until: &str| {
        let body = with(json!({"select": {"product": "valkeycache"}, "waves": waves}), change);
        let started = app.post("developer", "/v1/campaigns", &body).await.expect(202);
        let route = format!("/v1/campaigns/{}", text(&started["id"]));
        for last in waves.iter().scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size))) {
            let campaign =
                app.until(&route, |it| it["resources"][last]["request"].is_string()).await;
            let request = json!({"id": campaign["resources"][last]["request"]});
            app.approve(&app.until_phase(&request, "in_review").await).await;
        }
        app.until(&route, |it| it["states"][until] == 4).await;
    };

    run(json!({"spec": {"size": "medium"}}), &[1, 3], "ready").await;
    chat.until("payments", "Campaign done").await;
    let patch =
        json!([{"op": "add", "path": "/metadata/annotations", "value": {FAIL: "capacity"}}]);
    run(json!({"patch": patch}), &[4], "failed").await;
    app.provision(&cache("payments", "last")).await;

    let all = chat.until("payments", "Ready: create valkeycache payments/last").await;
    let kinds =
        Vec::from_iter(titles(&all).into_iter().map(|it| it.split(':').next().unwrap().to_owned()));
    assert_eq!(kinds, ["Ready", "Campaign done", "Failing", "Ready"], "{all:#?}");
    assert!(all[1].shown().contains("and 1 more\nResources: 4 ready\n"), "{all:#?}");
    assert!(all[2].link.contains("/requests/campaigns/"));
}

#[tokio::test]
async fn an_expiry_and_a_budget_are_told_ahead_and_once() {
    let chat = Chat::start().await;
    let quota = "[quotas.teams]\nmax_monthly_cost = 100\n".to_owned();
    let routing = "owners = ['payments']\nevents = ['expiry', 'budget']";
    let app = serve(&[quota, chat.channel("payments", "slack_token", routing)]);
    app.provision(&json!({"changes": [cache("search", "a"), cache("search", "b")]})).await;
    app.provision(&with(cache("payments", "a"), json!({"ttl": "2h"}))).await;
    chat.until("payments", "About to expire").await;
    app.provision(&cache("payments", "b")).await;
    chat.until("payments", "Near its limit").await;
    app.provision(&update("b", json!({"ttl": "3h"}))).await;

    let all = chat.until("payments", "About to expire: valkeycache payments/b").await;
    assert_eq!(all.len(), 3, "{all:#?}");
    assert_eq!(
        all[1].shown(),
        "Near its limit: payments, in quota teams\nMonthly cost: 80.00 of 100.00"
    );
}

#[tokio::test]
async fn a_rate_limit_is_obeyed_and_a_dead_channel_holds_up_no_other() {
    let chat = Chat::start().await;
    let app = serve(&[
        chat.channel("archived", "slack_token", PAYMENTS),
        chat.channel("busy", "slack_webhook", PAYMENTS),
    ]);
    for name in ["a", "b"] {
        app.open(&cache("payments", name)).await;
    }
    let all = chat.until("busy", "Approval needed: create valkeycache payments/b").await;
    assert_eq!(
        titles(&all),
        ["a", "b"].map(|it| format!("Approval needed: create valkeycache payments/{it}"))
    );

    let refusals = chat.service.refusals.lock().clone();
    assert!(
        refusals.iter().filter(|(it, _)| it == "archived").count() > 1,
        "a 200 without ok is tried again"
    );
    let limited_at = refusals.iter().find(|(it, _)| it == "busy").unwrap().1;
    assert!(all[0].at - limited_at >= Duration::from_secs(2));
    assert!(all[1].at - all[0].at >= Duration::from_secs(1));
}

#[tokio::test]
async fn regions_share_a_notice_until_one_is_amended_held_back_or_paused() {
    let chat = Chat::start().await;
    let app = serve(&[chat.channel("payments", "slack_webhook", PAYMENTS)]);
    let held = json!({"region": "us-east-1", "after": ["eu-west-1"], "annotations": {FAIL: "child-paused"}});
    let body = json!({"product": "valkeycache", "namespace": "payments", "name": "a", "regions": ["eu-west-1", held]});
    let parent = app.submit(&body).await;
    let child = |at: usize| json!({"id": parent["children"][at]["id"]});
    chat.until("payments", "Approval needed").await;
    let change = json!({"spec": {"size": "medium"}, "reason": "Larger"});
    app.amend("developer", &app.read(&parent).await, &change).await.expect(200);
    let both = "Approval needed: create valkeycache payments/a-eu-west-1, create valkeycache payments/a-us-east-1";
    chat.until("payments", &format!("{both}\nRequested by developer\nReason: Larger")).await;

    app.approve(&app.read(&child(0)).await).await;
    let second = "Approval needed: create valkeycache payments/a-us-east-1";
    chat.until("payments", second).await;
    app.approve(&app.read(&child(1)).await).await;
    let all = chat.until("payments", "Stuck").await;
    assert_eq!(titles(&all)[..3], [both, both, second]);
    assert!(all.len() == 4 && all[3].shown().contains("is paused"), "{all:#?}");
}
