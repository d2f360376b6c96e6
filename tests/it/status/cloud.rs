//! What the cloud reports counts for more than the conditions.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::stage::{It, Stage};
use crate::support::app::{route, text};

const STORE: It = It("Store", "db");
const MAIN: It = It("Instance", "main");

#[tokio::test(flavor = "multi_thread")]
async fn a_create_is_ready_only_once_the_clouds_own_state_is() {
    let Some(stage) = Stage::with(&["Store", "Instance"]).await else { return };
    let app = stage.serve("passing_seconds = 3600").await;
    let request = app.approve(&stage.ask(&app, STORE, json!({"spec": {"size": 1}})).await).await;
    let route = route(&request, "");
    let state = |word| json!({"atProvider": {"status": word}});
    let names = |word| move |it: &Value| it["diagnosis"]["summary"].to_string().contains(word);

    stage.provide(MAIN, json!({})).await;
    stage
        .report(MAIN, Some("create failed: DBSubnetGroupNotFoundFault: not found"), json!({}))
        .await;
    stage.sync(&app.until_phase(&request, "syncing").await, STORE).await;
    stage.compose(STORE, &[MAIN]).await;
    let early = app.until(&route, |it| it["diagnosis"]["cause"] == "not-found-dependency").await;
    assert_eq!([&early["health"], &early["diagnosis"]["whoActs"]], ["progressing", "nobody"]);
    assert_eq!(early["waitingFor"]["needsPerson"], false);

    stage.report(MAIN, None, state("CREATING")).await;
    assert_eq!(app.until(&route, names("CREATING")).await["health"], "progressing");
    stage.report(MAIN, None, state("CREATE_FAILED")).await;
    let failed = app.until(&route, |it| it["waitingFor"]["needsPerson"] == true).await;
    assert!(failed["health"] == "failing" && names("CREATE_FAILED")(&failed), "{failed:#}");
    stage.report(MAIN, None, state("ACTIVE")).await;
    app.until_phase(&request, "ready").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_record_names_a_field_that_the_cloud_does_not_report() {
    let Some(stage) = Stage::with(&["Store", "Instance"]).await else { return };
    let app = stage.serve("").await;
    stage.provide(MAIN, json!({"class": "small"})).await;
    stage.provision(&app, STORE, &[MAIN]).await;

    let change = json!({"action": "update", "spec": {"size": 2, "tier": "gold"}});
    let update = app.approve(&stage.ask(&app, STORE, change).await).await;
    stage.sync(&app.until_phase(&update, "syncing").await, STORE).await;
    let wanted = json!({"spec": {"forProvider": {"class": "large", "tier": "gold"}}});
    stage.write("crossplane", MAIN, wanted).await;
    stage.report(MAIN, None, json!({"atProvider": {"class": "large"}})).await;
    stage.compose(STORE, &[MAIN]).await;
    let done = app.until_phase(&update, "ready").await;
    assert_eq!(done["changes"][0]["unverified"], json!(["spec.tier"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restart_does_not_cut_the_settling_time_short() {
    let Some(stage) = Stage::with(&["Store"]).await else { return };
    let (new, old) = (It("Store", "new"), It("Store", "old"));
    stage.compose(new, &[]).await;
    stage.compose(old, &[]).await;
    stage.backdate(old, Timestamp::now() - SignedDuration::from_hours(2)).await;
    let app = stage.serve("settling_seconds = 3600").await;
    for (store, health) in [(new, "progressing"), (old, "ready")] {
        let tree = app.get("developer", &stage.route(store, "/tree")).await.expect(200);
        assert_eq!([text(&tree["root"]["health"]), text(&tree["health"])], ["ready", health]);
    }
}
