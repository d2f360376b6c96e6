//! Plans in a plain folder that a Flux Kustomization applies, beside the same files with none.

use std::cell::Cell;

use serde_json::{Value, json};

use crate::fleet::{name, namespace};
use crate::measure::{TURNS, median, megabytes, processor_time, rate, row};
use crate::site::Site;
use crate::support::app::{cache, cache_manifest, deletion, with};
use crate::support::overlays::flux_kustomization;

pub async fn plans(size: usize) {
    let file = |n| {
        let (namespace, name) = (namespace(n), name(n));
        (format!("claims/{namespace}/valkeycache-{name}.yaml"), cache_manifest(&namespace, &name))
    };
    let mut files = Vec::from_iter((0..size).map(file));
    let loose = Site::start(&files, "", Vec::new()).await;
    files.push(flux_kustomization("claims", "claims"));
    let sites = [Site::start(&files, "", Vec::new()).await, loose];
    for site in &sites {
        site.until_it_has(size).await;
    }

    let (team, size) = (namespace(0), format!("{size} files"));
    let update = json!({"action": "update", "spec": {"size": "large"}});
    for (what, body) in [
        ("a create", cache(&team, "planned")),
        ("an update", with(cache(&team, &name(0)), update)),
        ("a delete", deletion("valkeycache", &team, &name(0))),
    ] {
        let mut costs = <[Vec<f64>; 2]>::default();
        for _ in 0..TURNS {
            for (site, costs) in sites.iter().zip(&mut costs) {
                costs.push(cost(site, &body).await);
            }
        }
        let [delivered, loose] = costs.map(median);
        let measure = format!("Processor time of a plan for {what}, under Flux beside loose");
        row(&measure, &size, "µs", delivered, loose);
    }
    for (what, key) in [("Resident", "VmRSS"), ("Peak", "VmHWM")] {
        let [delivered, loose] = sites.each_ref().map(|it| megabytes(it.app.id(), key));
        row(&format!("{what} memory, under Flux beside loose"), &size, "MB", delivered, loose);
    }
}

/// The service's own processor time for each plan of one turn.
async fn cost(site: &Site, body: &Value) -> f64 {
    site.valid_plan(body).await;
    let (before, plans) = (processor_time(site.app.id()), Cell::new(0.0));
    rate(async || {
        site.plan(body).await;
        plans.set(plans.get() + 1.0);
    })
    .await;
    (processor_time(site.app.id()) - before) / plans.get()
}
