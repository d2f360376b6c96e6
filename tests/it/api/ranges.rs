//! Address ranges never overlap.

use serde_json::{Value, json};

use crate::support::app::{App, faults, route, text};

fn network(name: &str, cidr: &str) -> Value {
    json!({"product": "network", "namespace": "platform", "name": name, "spec": {"region": "eu-west-1", "cidr": cidr}})
}

#[tokio::test]
async fn an_overlap_is_refused_and_the_next_free_range_is_offered() {
    let app = App::dev();
    app.provision(&network("merged", "10.20.0.0/16")).await;
    let open = app.open(&network("open", "10.21.0.0/16")).await;

    let cluster = |cidr| json!({"product": "regionalcluster", "name": "a", "spec": {"region": "us-east-1", "network": {"cidr": cidr}}});
    for (cidr, rival) in
        [("10.20.0.0/16", "network platform/merged"), ("10.21.0.0/16", text(&open["id"]))]
    {
        let problem = app.post("developer", "/v1/requests", &cluster(cidr)).await.expect(422);
        assert_eq!(faults(&problem), ["spec.network.cidr range_overlap"]);
        assert!(text(&problem["errors"][0]["message"]).contains(rival), "{problem:#}");
        assert_eq!(problem["errors"][0]["hint"], "the next free range is 10.22.0.0/16");
    }

    app.post("developer", &route(&open, "/cancel"), &json!({})).await.expect(200);
    app.submit(&cluster("10.21.0.0/16")).await;
    let relabel = json!({"action": "update", "product": "network", "namespace": "platform", "name": "merged", "labels": {"a": "b"}});
    app.submit(&relabel).await;
}

#[tokio::test]
async fn the_regions_of_one_request_may_not_share_a_range() {
    let app = App::dev();
    let mut body = network("core", "10.20.0.0/16");
    body["regions"] = json!(["eu-west-1", "us-east-1"]);
    assert_eq!(
        faults(&app.post("developer", "/v1/requests", &body).await.expect(422)),
        ["spec.cidr range_overlap"]
    );
}

#[tokio::test]
async fn of_many_requests_for_one_range_one_wins() {
    let app = App::dev();
    let bodies: Vec<_> = (0..10).map(|n| network(&format!("n{n}"), "10.20.0.0/16")).collect();
    let replies = futures::future::join_all(
        bodies.iter().map(|it| app.post("developer", "/v1/requests", it)),
    )
    .await;
    let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [&[202][..], &[422; 9]].concat());
}
