//! GitHub's merge queue and GitLab's merge train. Gitea has neither.

use reqwest::Method;
use serde_json::json;

use super::site::{Rule, State};
use super::stage::{Stage, number, until_waiting_for};
use super::stand_in::Moment;
use crate::support::app::{Reply, cache, route};
use crate::support::eventually;

on_forges!([github: Github, gitlab: Gitlab] [
    a_pull_request_joins_the_queue_once_for_each_head,
    an_amendment_or_a_cancel_takes_it_out_of_the_queue,]);

async fn a_pull_request_joins_the_queue_once_for_each_head(stage: &Stage) {
    let forge = stage.stand_in();
    stage.site.require(&[Rule::Queue]).await;
    let app = stage.serve("").await;
    let request = app.approve(&app.open(&cache("shop", "cart")).await).await;
    let looks_again = async || {
        let looks = || stage.front.count("POST /api/graphql|GET .*/merge_trains/");
        let before = looks();
        eventually("more looks", async || {
            (looks() >= before + 2).then_some(()).ok_or(String::new())
        })
        .await;
    };

    let waiting = until_waiting_for(&app, &request, "the forge's merge queue").await;
    assert_eq!(waiting["needsPerson"], false);
    looks_again().await;
    assert_eq!(forge.times_queued(number(&request)), 1);

    forge.with_backend(|backend| backend.dequeue(number(&request), Moment::ThrownOut));
    let waiting = until_waiting_for(&app, &request, "taken out of the merge queue (").await;
    assert_eq!(waiting["needsPerson"], true);
    looks_again().await;
    assert_eq!(forge.times_queued(number(&request)), 1);

    let amendment = json!({"spec": {"region": "eu-west-1", "replicas": 3}});
    let patch = app.call("developer", Method::PATCH, &route(&request, "")).json(&amendment);
    app.approve(&Reply::to(patch).await.expect(200)).await;
    until_waiting_for(&app, &request, "the forge's merge queue").await;
    assert_eq!(forge.times_queued(number(&request)), 2);

    forge.advance_queue();
    let done = app.until_phase(&request, "ready").await;
    assert_eq!(done["pullRequest"]["mergeCommit"], stage.site.repo().tip("main").id().to_string());
    stage.until_only_main_is_left().await;
}

async fn an_amendment_or_a_cancel_takes_it_out_of_the_queue(stage: &Stage) {
    stage.site.require(&[Rule::Queue]).await;
    let app = stage.serve("").await;
    let request = app.approve(&app.open(&cache("shop", "cart")).await).await;
    until_waiting_for(&app, &request, "the forge's merge queue").await;

    let amended =
        app.amend("developer", &request, &json!({"spec": {"replicas": 3}})).await.expect(200);
    app.until_waiting(&amended, "review").await;
    assert!(stage.stand_in().with_backend(|backend| backend.queue.is_empty()));
    app.approve(&amended).await;
    until_waiting_for(&app, &request, "the forge's merge queue").await;

    app.post("developer", &route(&request, "/cancel"), &json!({})).await.expect(200);
    app.until_phase(&request, "cancelled").await;
    assert_eq!(stage.states().await, [State::Closed]);
    assert!(stage.stand_in().with_backend(|backend| backend.queue.is_empty()));
}
