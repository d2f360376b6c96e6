//! Composites of a kind that has a claim.

use serde_json::{Value, json};

use super::stage::{It, Stage};
use crate::support::app::{App, each, with};

const CLAIM: It = It("Queue", "jobs");

async fn serve(stage: &Stage) -> App {
    let outside = "[[grants]]\ngroups = ['admins']\nrights = ['admin']\nnamespaces = ['-']";
    stage.serve(&format!("settling_seconds = 0\n{outside}")).await
}

fn bound(stage: &Stage) -> Value {
    let claim = with(stage.reference(CLAIM), json!({"namespace": stage.world.namespace}));
    json!({"spec": {"claimRef": claim}})
}

async fn until_listed(app: &App, names: &[&str]) {
    app.until("/v1/resources", |it| {
        let mut listed = each(&it["items"], "name");
        listed.sort_unstable();
        listed == names
    })
    .await;
    assert_eq!(app.get("admin", "/v1/fleet").await.expect(200)["total"], names.len());
}

#[tokio::test(flavor = "multi_thread")]
async fn one_is_a_resource_if_it_has_no_claim_or_git_has_it() {
    let Some(stage) = Stage::with(&["Queue"]).await else { return };
    let [made, alone, written] = ["jobs-x7", "alone", "written"].map(|it| It("XQueue", it));
    for (it, fields) in [
        (CLAIM, json!({"spec": {"resourceRef": stage.reference(made)}})),
        (made, bound(&stage)),
        (alone, json!({"spec": {}})),
        (written, bound(&stage)),
    ] {
        stage.write("crossplane", it, fields).await;
        stage.report(it, None, json!({})).await;
    }
    let app = serve(&stage).await;
    until_listed(&app, &["alone", "jobs"]).await;
    app.until("/v1/resources/xqueue/-/alone", |it| it["health"] == "ready").await;
    app.get("admin", "/v1/resources/xqueue/-/jobs-x7").await.expect(404);

    let head = json!({"name": null, "metadata": {"name": "written"}, "spec": {}});
    app.repo().write("main", &[("a.json", &with(stage.reference(written), head).to_string())]);
    until_listed(&app, &["alone", "jobs", "written"]).await;
    app.until("/v1/resources/xqueue/-/written", |it| it["health"] == "ready").await;

    stage.write("crossplane", alone, bound(&stage)).await;
    until_listed(&app, &["jobs", "written"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn claims_are_served_without_the_right_to_list_their_composites() {
    let Some(stage) = Stage::with(&["Queue"]).await else { return };
    stage.world.let_service_read(&stage.group("Queue"), "queues").await;
    stage.write("crossplane", It("XQueue", "alone"), json!({"spec": {}})).await;
    stage.write("crossplane", CLAIM, json!({"spec": {}})).await;
    let app = serve(&stage).await;
    let refusal = app.until("/v1/resources/xqueue/-/absent", |it| it["status"] == 503).await;
    assert!(refusal["detail"].to_string().contains("forbidden"), "{refusal:#}");

    until_listed(&app, &["jobs"]).await;
    app.get("admin", "/v1/backstage/entities").await.expect(200);
    let request = stage.ask(&app, It("Queue", "new"), json!({"product": "queue"})).await;
    assert!(!request["warnings"].to_string().contains("xqueues"), "{request:#}");
}
