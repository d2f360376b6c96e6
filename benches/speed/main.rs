//! Measures the service beside a reference for each figure, on real servers. Run `scripts/bench`.
//!
//! Two installations run side by side, one ten times the size of the other. Whatever is compared
//! is measured in turns, so that a busy moment of the machine weighs on both.

#![allow(clippy::unwrap_used, reason = "a panic is how a benchmark fails")]

#[allow(dead_code, reason = "the tests' helpers")]
#[path = "../../tests/it/servers/gitea.rs"]
mod gitea;
#[allow(dead_code, reason = "the tests' helpers")]
#[path = "../../tests/it/agents/issuer.rs"]
mod issuer;
#[allow(dead_code, reason = "the tests' helpers")]
#[path = "../../tests/it/previews/reference.rs"]
mod reference;
#[allow(dead_code, reason = "the tests' helpers")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

#[allow(dead_code, reason = "the tests' helpers")]
#[path = "../../tests/it/backstage/backend.rs"]
mod backend;
mod calls;
mod catalog;
mod events;
mod fleet;
mod folders;
mod measure;
mod previews;
mod pulls;
mod renders;
mod site;

use std::path::PathBuf;

use fleet::Fleet;

/// What `backend` takes from its parent.
const CATALOG_GRANT: &str =
    "[[grants]]\ngroups = ['backstage:catalog']\nrights = ['read']\nnamespaces = ['*']\n";

fn installed() -> Option<PathBuf> {
    std::env::var_os("TEST_BACKSTAGE").map(PathBuf::from)
}

#[tokio::main]
async fn main() {
    let size = std::env::var("BENCH_SIZE").map_or(10_000, |it| it.parse().unwrap());
    let rows: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_wanted = |row: &str| rows.is_empty() || rows.iter().any(|it| it == row);

    println!("| Measure | Size | Claimdesk | Reference | Ratio |\n|---|---|---|---|---|");
    // Only on request, since no script installs what it needs.
    if rows.iter().any(|it| it == "previews") {
        previews::run().await;
    }
    if is_wanted("renders") {
        renders::plans().await;
        renders::runs().await;
    }
    if is_wanted("folders") {
        folders::plans(size / 10).await;
        folders::plans(size).await;
    }
    if !["plans", "lists", "events", "pulls", "backstage"].into_iter().any(is_wanted) {
        return;
    }

    let fleets = [Fleet::start(size / 10).await, Fleet::start(size).await];
    if is_wanted("plans") {
        calls::plans(&fleets).await;
    }
    if is_wanted("lists") {
        calls::lists(&fleets).await;
    }
    if is_wanted("events") {
        for fleet in &fleets {
            events::latency(fleet).await;
        }
    }
    if is_wanted("pulls") {
        pulls::opening(&fleets).await;
    }
    if is_wanted("backstage") {
        for fleet in &fleets {
            catalog::beside_backstage(fleet).await;
        }
    }
    for fleet in &fleets {
        println!(
            "| Peak memory | {} | {:.0} MB | | |",
            fleet.size,
            measure::megabytes(fleet.app.id(), "VmHWM")
        );
    }
}
