//! Plans and lists, in calls a second.

use reqwest::Method;
use serde_json::json;

use crate::fleet::{Fleet, path_of};
use crate::measure::{TURNS, fetch, median, rate, row};
use crate::support::app::with;

pub async fn plans(fleets: &[Fleet; 2]) {
    let [mut ours, mut dry_runs] = <[[Vec<f64>; 2]; 2]>::default();
    for _ in 0..TURNS {
        for (at, Fleet { app, objects, token, .. }) in fleets.iter().enumerate() {
            let manifest = with(objects.manifest(0), json!({"metadata": {"name": "planned"}}));
            assert_eq!(app.post(token, "/v1/plans", &manifest).await.expect(200)["valid"], true);
            let plan =
                async || fetch(app.call(token, Method::POST, "/v1/plans").json(&manifest)).await;
            ours[at].push(rate(plan).await);

            let path = format!(
                "{}?dryRun=All&fieldManager=bench&fieldValidation=Strict",
                path_of(&manifest)
            );
            let dry_run = async || {
                assert_eq!(objects.cluster.call(Method::PATCH, &path, Some(&manifest)).await.0, 201)
            };
            dry_runs[at].push(rate(dry_run).await);
        }
    }
    let [ours, dry_runs] = [ours, dry_runs].map(|it| it.map(median));
    for (at, fleet) in fleets.iter().enumerate() {
        row("Plans, beside dry runs", fleet.size, "/s", ours[at], dry_runs[at]);
    }
    growth("A plan", fleets, ours);
}

pub async fn lists(fleets: &[Fleet; 2]) {
    let mut rates = <[Vec<f64>; 2]>::default();
    for _ in 0..TURNS {
        for (fleet, rates) in fleets.iter().zip(&mut rates) {
            rates.push(pages(fleet).await);
        }
    }
    growth("A filtered page", fleets, rates.map(median));
}

/// One turn of reading the ready resources of one product.
pub async fn pages(Fleet { app, token, size, .. }: &Fleet) -> f64 {
    let path = "/v1/resources?health=ready&product=valkeycache&limit=100";
    assert_eq!(app.get(token, path).await.expect(200)["total"], *size);
    rate(async || fetch(app.call(token, Method::GET, path)).await).await
}

fn growth(what: &str, [small, large]: &[Fleet; 2], [few, many]: [f64; 2]) {
    let sizes = format!("{} beside {}", large.size, small.size);
    row(&format!("{what}, as the fleet grows"), sizes, "µs", 1e6 / many, 1e6 / few);
}
