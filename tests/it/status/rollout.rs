//! An update is ready when the cloud has it, whatever the conditions say before that.

use serde_json::{Value, json};

use super::stage::{It, Stage, outline};
use crate::support::app::{each, route};

#[tokio::test(flavor = "multi_thread")]
async fn an_update_waits_for_the_cloud_and_for_a_dropped_part_across_a_restart() {
    let Some(stage) = Stage::with(&["Store", "Instance"]).await else { return };
    let mut app = stage.serve("").await;
    let [store, main, replica] =
        [It("Store", "db"), It("Instance", "main"), It("Instance", "replica")];
    // The cloud has always written the window its own way.
    let wanted = |class| json!({"spec": {"forProvider": {"class": class, "window": "3am"}}});
    let reported = |class| json!({"atProvider": {"class": class, "window": "03:00"}});
    stage.write("crossplane", main, wanted("small")).await;
    stage.report(main, None, reported("small")).await;
    stage.provide(replica, json!({})).await;
    stage.provision(&app, store, &[main, replica]).await;

    let update = stage.ask(&app, store, json!({"action": "update", "spec": {"size": 2}})).await;
    let update = app.until_phase(&app.approve(&update).await, "syncing").await;
    app.kill();
    stage.sync(&update, store).await;
    stage.delete(replica).await;
    stage.compose(store, &[main]).await;
    stage.write("crossplane", main, wanted("large")).await;
    stage.report(main, None, reported("small")).await;
    app.restart();

    let awaits_cloud =
        |it: &Value| it["diagnosis"]["summary"].to_string().contains("spec.forProvider.class");
    let waiting = app.until(&route(&update, ""), awaits_cloud).await;
    assert_eq!([&waiting["phase"], &waiting["health"]], ["provisioning", "progressing"]);
    assert_eq!(waiting["waitingFor"]["needsPerson"], false);
    assert!(awaits_cloud(&app.get("developer", &stage.route(store, "")).await.expect(200)));

    stage.report(main, None, reported("large")).await;
    let waiting = app.until(&route(&update, ""), |it| !awaits_cloud(it)).await;
    assert_eq!(waiting["phase"], "provisioning");
    let tree = app.get("developer", &stage.route(store, "/tree")).await.expect(200);
    assert_eq!(outline(&tree["root"])[2], "  Instance replica former present deleting");
    assert_eq!(
        each(&tree["root"]["children"][0]["mismatches"], "field"),
        ["spec.forProvider.window"]
    );

    stage.release(replica).await;
    let done = app.until_phase(&update, "ready").await;
    assert!(
        each(&done["timeline"], "message").contains(&"The update removes Instance/replica"),
        "{done:#}"
    );

    // A change that came with no request is waited for too.
    stage.write("crossplane", main, wanted("huge")).await;
    stage.report(main, None, reported("large")).await;
    assert_eq!(app.until(&stage.route(store, ""), awaits_cloud).await["health"], "progressing");
}
