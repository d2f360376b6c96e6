//! From a submit to its open pull request.

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Repository, Signature};
use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use crate::fleet::{Fleet, name, namespace};
use crate::measure::{median, milliseconds, row};
use crate::support::app::text;

const PULLS: usize = 15;

pub async fn opening(fleets: &[Fleet; 2]) {
    let mut building = Vec::new();
    for fleet in fleets {
        let (clone, _folder) = clone_of(fleet);
        let (mut ours, mut bare) = (Vec::new(), Vec::new());
        for n in 0..PULLS {
            ours.push(milliseconds(submit(fleet, fleet.size + n)).await);
            rest().await;
            let branch = commit(&clone, fleet, fleet.size + PULLS + n);
            bare.push(milliseconds(push_and_create(&clone, fleet, &branch)).await);
            rest().await;
        }
        row("Submit to pull request, median", fleet.size, "ms", median(ours), median(bare));
        building.push(mean_step(fleet, "draft").await + mean_step(fleet, "commit").await);
    }
    let sizes = format!("{} beside {}", fleets[1].size, fleets[0].size);
    row("Building a commit, as the fleet grows", sizes, "ms", building[1], building[0]);
}

async fn submit(fleet: &Fleet, n: usize) {
    let mut manifest = fleet.objects.manifest(n);
    manifest["metadata"]["namespace"] = namespace(0).into();
    let request = fleet.app.post(&fleet.token, "/v1/requests?wait=pullRequest", &manifest).await;
    assert_eq!(request.expect(202)["phase"], "in_review");
}

/// Gitea goes on working after it has answered, which would count against whoever is next.
pub async fn rest() {
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
}

fn clone_of(Fleet { gitea, .. }: &Fleet) -> (Repository, TempDir) {
    let folder = TempDir::new().unwrap();
    let url = gitea.url.replace("://", &format!("://bench:{}@", gitea.service_token));
    let clone = git2::build::RepoBuilder::new()
        .bare(true)
        .clone(&format!("{url}/{}.git", gitea.repository), folder.path());
    (clone.unwrap(), folder)
}

/// Gives its branch.
fn commit(clone: &Repository, fleet: &Fleet, n: usize) -> String {
    let base = clone.head().unwrap().peel_to_commit().unwrap();
    let blob = clone.blob(fleet.objects.manifest(n).to_string().as_bytes()).unwrap();
    let mut update = TreeUpdateBuilder::new();
    update.upsert(format!("claims/{}/{}.yaml", namespace(0), name(n)), blob, FileMode::Blob);
    let tree = clone.find_tree(update.create_updated(clone, &base.tree().unwrap()).unwrap());
    let who = Signature::now("bench", "bench@example.com").unwrap();
    let reference = format!("refs/heads/{}", name(n));
    clone.commit(Some(&reference), &who, &who, "Add a cache", &tree.unwrap(), &[&base]).unwrap();
    name(n)
}

async fn push_and_create(clone: &Repository, fleet: &Fleet, branch: &str) {
    let mut origin = clone.find_remote("origin").unwrap();
    tokio::task::block_in_place(|| origin.push(&[format!("refs/heads/{branch}")], None)).unwrap();
    let pull = json!({"base": "main", "head": branch, "title": "Add a cache"});
    fleet.gitea.on_repository(Method::POST, "/pulls", pull).await.expect(201);
}

/// In milliseconds, as the service measures itself.
async fn mean_step(fleet: &Fleet, step: &str) -> f64 {
    let metrics = fleet.app.get("", "/metrics").await.expect(200);
    let figure = |part| {
        let head = format!("claimdesk_git_step_seconds_{part}{{step=\"{step}\"}} ");
        text(&metrics)
            .lines()
            .find_map(|it| it.strip_prefix(&head))
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    figure("sum") / figure("count") * 1000.0
}
