//! Day two on the real Gitea and API server. A stand-in plays the GitOps tool and Crossplane.

use serde_json::{Value, json};

use super::site::{Layout, Site};
use super::{applying, approve_open, cache_with, story};
use crate::deliveries::small::update;
use crate::servers::world::World;
use crate::support::app::{App, cache_manifest, each, route, text, with};
use crate::support::eventually;

#[tokio::test(flavor = "multi_thread")]
async fn in_a_plain_folder() {
    journey(Layout::Plain).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn in_overlays() {
    journey(Layout::Overlays).await;
}

async fn journey(layout: Layout) {
    let Some(world) = World::new().await else { return };
    let site = Site::new(&world, layout, &["staging", "prod"], &["cart"]).await;
    site.sync().await;
    let prices = format!("prices = {:?}\n", crate::support::project("platform/prices.yaml"));
    let app = App::serve(&(prices + &site.config())).ready().await;
    let (staging, prod) = (&*site.teams[0], &*site.teams[1]);
    let spec = async |namespace| site.live_cache(namespace, "cart").await["spec"].take();

    let bigger =
        applying(cache_with(staging, "cart", json!({"size": "medium", "environment": "staging"})));
    site.provision(&app, &bigger).await;
    assert_eq!(app.submit(&bigger).await["phase"], "unchanged");
    assert_eq!(spec(prod).await["size"], "small");

    let promotion = json!({"action": "apply", "product": "cache", "namespace": prod, "name": "cart", "from": {"namespace": staging}});
    let promoted = site.provision(&app, &promotion).await;
    let live = spec(prod).await;
    assert_eq!([&live["size"], &live["environment"]], ["medium", "development"]);

    site.provision(&app, &update(prod, "cart", json!({"replicas": 3}))).await;
    let revert = app.post("developer", &route(&promoted, "/revert"), &json!({})).await.expect(202);
    site.land(&app, &revert).await;
    let live = spec(prod).await;
    assert_eq!([&live["size"], &live["replicas"]], [&json!("small"), &json!(3)]);

    let history =
        app.get("developer", &format!("/v1/resources/cache/{prod}/cart/history")).await.expect(200);
    let told = [
        r#"developer: spec.size "medium" null"#,
        "developer: spec.replicas null 3",
        r#"developer: spec.size null "medium""#,
        "reviewer: create",
    ];
    assert_eq!(story(&history), told);
    assert_eq!(
        [&history["items"][0]["request"], &history["items"][2]["request"]],
        [&revert["id"], &promoted["id"]]
    );

    adopt(&site, &app).await;

    let brief = json!({"select": {"product": "cache"}, "spec": {"backupRetentionDays": 5}, "waves": [1, 2]});
    let campaign = app.post("developer", "/v1/campaigns", &brief).await.expect(202);
    let done = eventually("the campaign", async || {
        site.sync().await;
        let record = approve_open(&app, &campaign).await;
        if record["phase"] == "running" { Err(format!("{record:#}")) } else { Ok(record) }
    })
    .await;
    assert_eq!(
        (text(&done["phase"]), each(&done["resources"], "state")),
        ("done", vec!["ready"; 3])
    );
    assert_eq!(spec(staging).await["backupRetentionDays"], 5);

    let fleet = app.get("developer", "/v1/fleet?cost=true").await.expect(200);
    assert_eq!(each(&fleet["owners"], "name"), [prod, staging]);
    assert!(fleet["owners"][1]["monthlyCost"].as_f64() > Some(0.0), "{fleet:#}");
}

async fn adopt(site: &Site<'_>, app: &App) {
    let (world, team) = (site.world, &site.teams[1]);
    let path = world.apply(&(cache_manifest(team, "old") + "  replicas: 2\n")).await;
    while world.reconcile(&path).await {}
    let page = format!("/v1/resources/cache/{team}/old");
    app.until(&page, |it| it["health"] == "ready").await;
    let adoption = json!({"action": "adopt", "product": "cache", "namespace": team, "name": "old"});
    let request = app.open(&adoption).await;
    assert_eq!(
        (&request["changes"][0]["step"], &request["cost"]["change"]),
        (&json!("adopt"), &json!(0.0))
    );

    // Merged as it is, it would take back what somebody has changed meanwhile.
    world.apply(&(cache_manifest(team, "old") + "  replicas: 4\n")).await;
    while world.reconcile(&path).await {}
    eventually("the change to be seen", async || {
        let plan = app
            .post("developer", &format!("/v1/plans?amends={}", text(&request["id"])), &json!({}))
            .await
            .body;
        if plan["changes"][0]["manifest"]["spec"]["replicas"] == 4 {
            Ok(())
        } else {
            Err(plan.to_string())
        }
    })
    .await;
    app.approve(&request).await;
    let held = app.until_waiting(&request, "conflict").await;
    assert!(text(&held["waitingFor"]["message"]).contains("spec.replicas"), "{held:#}");

    let kept = |live: Value| {
        with(live, json!({"metadata": {"managedFields": null, "resourceVersion": null}}))
    };
    let before = kept(site.live_cache(team, "old").await);
    let adopted =
        site.land(app, &app.amend("developer", &request, &json!({})).await.expect(200)).await;
    assert_eq!(kept(site.live_cache(team, "old").await), before);
    assert_eq!(app.get("developer", &page).await.body["driftState"], "in_sync");
    app.post("developer", &route(&adopted, "/revert"), &json!({"confirm": "old"}))
        .await
        .expect_problem(409, "cannot_undo");
    app.post("developer", "/v1/requests", &adoption).await.expect_problem(409, "cannot_adopt");
}
