//! Many requests at once: fifty in the long run, and else ten.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use futures::future::join_all;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::gateway::{Gateway, PUSH};
use super::gitea::Gitea;
use super::world::World;
use crate::support::app::{App, cache, deletion, text};
use crate::support::needs;
use crate::support::repo::Repo;

const KUSTOMIZATION: (&str, &str) =
    ("claims/payments/kustomization.yaml", "# Payments\nresources: []\n");

fn names() -> Vec<String> {
    (0..if needs::full_run() { 50 } else { 10 }).map(|n| format!("cache-{n}")).collect()
}

/// Submits all at once, approves all at once, and waits for each to come to `phase`.
async fn all_at_once(app: &App, bodies: Vec<Value>, phase: &str) {
    let requests = join_all(bodies.iter().map(|body| app.submit(body))).await;
    for request in &requests {
        app.until_phase(request, "in_review").await;
    }
    join_all(requests.iter().map(|request| app.approve(request))).await;
    // Each wait is for one more to arrive, whichever that is.
    for done in 1..=requests.len() {
        app.until(&format!("/v1/requests?limit=1&phase={phase}"), |it| {
            it["total"].as_u64() >= done.try_into().ok()
        })
        .await;
    }
}

/// Builds each commit with the real kustomize, and gives how many manifests each has, newest first.
fn build_every_commit(repo: &Repo) -> Vec<usize> {
    let kustomize = needs::bed_program("kustomize").unwrap();
    let trees = repo.commits_saying("main", "").into_iter().map(|commit| repo.files_at(&commit));
    let build = |files: BTreeMap<String, String>| {
        let folder = TempDir::new().unwrap();
        fs::create_dir_all(folder.path().join("claims/payments")).unwrap();
        files.iter().for_each(|(path, text)| fs::write(folder.path().join(path), text).unwrap());
        let built = Command::new(&kustomize)
            .arg("build")
            .arg(folder.path().join("claims/payments"))
            .output()
            .unwrap();
        assert!(built.status.success(), "{files:#?}\n{}", String::from_utf8_lossy(&built.stderr));
        let count = String::from_utf8_lossy(&built.stdout).matches("kind: ValkeyCache").count();
        assert_eq!(
            count,
            files.keys().filter(|path| path.contains("valkeycache")).count(),
            "{files:#?}"
        );
        count
    };
    trees.filter(|files| files.contains_key(KUSTOMIZATION.0)).map(build).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn all_that_go_into_one_kustomized_folder_merge_and_every_commit_builds() {
    let Some(gitea) = Gitea::fresh().await else { return };
    let (repo, secrets, names) = (gitea.clone(), TempDir::new().unwrap(), names());
    repo.write("main", &[KUSTOMIZATION]);
    let (gateway, url) = Gateway::start(&gitea.url).await;
    let app = App::serve(&gitea.config(&url, secrets.path())).ready().await;

    all_at_once(&app, names.iter().map(|name| cache("payments", name)).collect(), "ready").await;
    assert_eq!(build_every_commit(&repo)[0], names.len());
    assert_eq!(repo.commits_saying("main", "Claimdesk-Request").len(), names.len());
    // One to open it, one when its turn comes, and few for a forge that is slow to check.
    let pushes = gateway.count(PUSH);
    println!("{} requests took {pushes} pushes", names.len());
    assert!(pushes <= 3 * names.len(), "{pushes} pushes");
}

#[tokio::test(flavor = "multi_thread")]
async fn all_that_leave_one_kustomized_folder_merge_and_every_commit_builds() {
    let Some(_) = needs::bed_program("kustomize") else { return };
    let (app, names) = (App::dev(), names());
    app.commit(&[KUSTOMIZATION]).await;
    app.provision(
        &json!({"changes": names.iter().map(|name| cache("payments", name)).collect::<Vec<_>>()}),
    )
    .await;
    all_at_once(
        &app,
        names.iter().map(|name| deletion("valkeycache", "payments", name)).collect(),
        "deleted",
    )
    .await;
    let counts = build_every_commit(&app.repo());
    assert_eq!((counts[0], counts.iter().max()), (0, Some(&names.len())));
    assert_eq!(app.repo().files("main")[KUSTOMIZATION.0], KUSTOMIZATION.1);
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_for_one_name_on_two_replicas_have_one_winner() {
    let Some(world) = World::new().await else { return };
    let replicas = [world.serve().await, world.serve().await];
    let body = cache(&world.namespace, "cart");
    let replies =
        join_all((0..50).map(|n| replicas[n % 2].post("developer", "/v1/requests", &body))).await;
    let (won, lost): (Vec<_>, Vec<_>) = replies.into_iter().partition(|reply| reply.status == 202);
    let [winner] = &won[..] else { panic!("{won:?}") };
    for reply in lost {
        let problem = reply.expect_problem(409, "name_taken");
        assert!(text(&problem["detail"]).contains(text(&winner.body["id"])), "{problem}");
    }
    replicas[0].until_phase(&winner.body, "in_review").await;
    assert_eq!(world.gitea.pulls().await.len(), 1);
}
