//! A campaign over ten teams on the real servers, while replicas are killed.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::site::{Layout, Site};
use super::{approve_open, campaign_route};
use crate::servers::world::World;
use crate::support::app::{App, each, text};
use crate::support::{eventually, needs};

/// 200 resources of 10 teams in the long run.
#[tokio::test(flavor = "multi_thread")]
async fn each_resource_changes_once_and_a_failure_stops_it_until_a_skip() {
    let Some(world) = World::new().await else { return };
    let (teams, each_has, waves) =
        if needs::full_run() { (10, 20, [5, 35, 40]) } else { (3, 4, [2, 4, 6]) };
    let names = |count| Vec::from_iter((0..count).map(|n| format!("n{n:02}")));
    let (teams, caches) = (names(teams), names(each_has));
    let [teams, caches] =
        [&teams, &caches].map(|all| Vec::from_iter(all.iter().map(String::as_str)));
    let mut site = Site::new(&world, Layout::Plain, &teams, &caches).await;
    let files = site.repo.files("main").into_iter().filter(|(path, _)| path.starts_with("claims/"));
    let files =
        Vec::from_iter(files.map(|(path, it)| (path, it + "  allowedCidrs: [10.1.0.0/24]\n")));
    site.repo.write("main", &crate::support::overlays::borrowed(&files));
    site.sync().await;
    site.failing = Some(Site::cache_path(&site.teams[1], "n01"));
    let mut replicas =
        [App::serve(&site.config()).ready().await, App::serve(&site.config()).ready().await];

    // Done twice, it would add the range twice.
    let patch = json!([{"op": "add", "path": "/spec/allowedCidrs/-", "value": "10.9.0.0/24"}]);
    let brief = json!({"select": {"product": "cache"}, "patch": patch, "waves": waves});
    let campaign = replicas[0].post("developer", "/v1/campaigns", &brief).await.expect(202);

    let paused = run_until(&site, &mut replicas, &campaign, "paused").await;
    let in_state = |record: &Value, state: &str| {
        Vec::from_iter(
            record["resources"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["state"] == state)
                .cloned(),
        )
    };
    let [failed] = &in_state(&paused, "failed")[..] else { panic!("{paused:#}") };
    assert_eq!([text(&failed["namespace"]), text(&failed["name"])], [&site.teams[1], "n01"]);
    let later = paused["resources"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["wave"].as_u64() > failed["wave"].as_u64());
    assert_eq!(BTreeSet::from_iter(later.map(|it| text(&it["state"]))), ["pending"].into());

    replicas[0]
        .post("developer", &campaign_route(&campaign, "/skip"), &json!({}))
        .await
        .expect(200);
    let done = run_until(&site, &mut replicas, &campaign, "done").await;
    assert_eq!(done["states"], json!({"ready": files.len() - 1, "skipped": 1}));
    for resource in done["resources"].as_array().unwrap() {
        let live = site.live_cache(text(&resource["namespace"]), text(&resource["name"])).await;
        assert_eq!(live["spec"]["allowedCidrs"], json!(["10.1.0.0/24", "10.9.0.0/24"]));
    }
    let shares = done["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["wave"].as_u64(), text(&it["owner"])));
    let (shares, requests) =
        (BTreeSet::from_iter(shares), BTreeSet::from_iter(each(&done["resources"], "request")));
    let pulls = world.gitea.pulls().await;
    assert_eq!([requests.len(), pulls.len()], [shares.len(); 2]);
    assert_eq!(replicas[0].get("admin", "/v1/requests").await.body["total"], shares.len());
    assert!(pulls.iter().all(|it| it["merged"] == true));
    eprintln!("{} resources in {} pull requests", files.len(), pulls.len());
}

/// Whenever another wave has begun, it kills both replicas, and so the one that runs the campaign.
async fn run_until(
    site: &Site<'_>,
    replicas: &mut [App; 2],
    campaign: &Value,
    phase: &str,
) -> Value {
    let mut wave =
        replicas[0].get("admin", &campaign_route(campaign, "")).await.body["wave"].take();
    loop {
        let record = eventually("another wave", async || {
            site.sync().await;
            let record = approve_open(&replicas[1], campaign).await;
            let is_under_way = record["states"]["in_review"].is_number();
            let has_moved = record["phase"] != "running" || record["wave"] != wave && is_under_way;
            if has_moved { Ok(record) } else { Err(format!("{:#}", record["states"])) }
        })
        .await;
        if record["phase"] != "running" {
            assert_eq!(record["phase"], phase, "{record:#}");
            return record;
        }
        wave = record["wave"].clone();
        replicas.iter_mut().for_each(App::restart);
        for app in &*replicas {
            app.until("/readyz", |it| it == "ok\n").await;
        }
    }
}
