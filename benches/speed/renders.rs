//! Plans in an overlay beside a bare `kustomize build`, and how often a commit has that run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::measure::{median, milliseconds, row};
use crate::site::Site;
use crate::support::app::{cache, deletion, with};
use crate::support::overlays::{IN_BASE, PLACEMENT, Runs, files, folder, in_base, patch, team};

const OVERLAYS: [usize; 2] = [10, 100];
/// No more than the fewest overlays have resources to delete.
const ROUNDS: usize = 49;

/// What is asked in a round. No two give the same files, since the service remembers what it has
/// rendered.
fn requests(round: usize, overlays: usize) -> [(&'static str, Value); 4] {
    let team = team(round % overlays);
    let range =
        json!({"action": "update", "spec": {"allowedCidrs": [format!("10.{round}.0.0/16")]}});
    let doomed = format!("cache-{}", round / OVERLAYS[0]);
    [
        ("an update of a patch", with(cache(&team, "cache-0"), range.clone())),
        ("a first patch", with(cache(&team, "cache-1"), range)),
        ("a create", cache(&team, &format!("new-{round}"))),
        ("a delete", deletion("valkeycache", &team, &doomed)),
    ]
}

pub async fn plans() {
    for overlays in OVERLAYS {
        let (files, checkout) = (files(overlays), TempDir::new().unwrap());
        for (path, text) in &files {
            let file = checkout.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        let site = Site::start(&files, PLACEMENT, Vec::new()).await;
        site.until_it_has(overlays * IN_BASE).await;

        let (mut times, kustomize) = (<[[Vec<f64>; 2]; 4]>::default(), kustomize());
        for round in 0..ROUNDS {
            let overlay = checkout.path().join(folder(round % overlays));
            for ((_, body), [ours, bare]) in requests(round, overlays).iter().zip(&mut times) {
                ours.push(milliseconds(site.valid_plan(body)).await);
                bare.push(milliseconds(async { build(&kustomize, &overlay) }).await);
            }
        }
        for ((what, _), [ours, bare]) in requests(0, overlays).iter().zip(times) {
            let measure = format!("A plan for {what}, beside kustomize build");
            row(&measure, format!("{overlays} overlays"), "ms", median(ours), median(bare));
        }
    }
}

/// With a service of its own, since the counting takes time.
pub async fn runs() {
    for overlays in OVERLAYS {
        let runs = Runs::of(&kustomize());
        let site = Site::start(&files(overlays), PLACEMENT, runs.variables()).await;
        site.until_it_has(overlays * IN_BASE).await;
        let count = |what: &str, affected: usize| {
            let measure = format!("Runs of kustomize for {what}, beside the overlays affected");
            let size = format!("{overlays} overlays");
            row(&measure, size, "", runs.take().len() as f64, affected as f64);
        };
        count("the start", overlays);
        site.commit(patch(1, "large")).await;
        count("a commit to one overlay", 1);
        site.commit(in_base(1, "large")).await;
        count("a commit to the base", overlays);
        let all = Vec::from_iter((0..ROUNDS).flat_map(|round| requests(round, overlays)));
        for (_, body) in &all {
            site.valid_plan(body).await;
        }
        count("the plans above", all.len());
    }
}

/// The one that the service finds.
fn kustomize() -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap();
    let mut programs = std::env::split_paths(&folders).map(|it| it.join("kustomize"));
    programs.find(|it| it.is_file()).expect("kustomize on the PATH")
}

fn build(kustomize: &Path, overlay: &Path) {
    let output = Command::new(kustomize).arg("build").arg(overlay).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
