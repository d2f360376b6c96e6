//! A resource's history, from Git.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::story;
use crate::deliveries::small::{self, update};
use crate::support::app::{App, SIMULATED, cache, cache_manifest, text, usual_access};
use crate::support::needs;
use crate::support::overlays::{self, Runs, borrowed};

/// All pages, with one entry on each.
async fn paged(app: &App, place: &str) -> Vec<String> {
    let (mut lines, mut cursor) = (Vec::new(), Value::from(""));
    while let Some(at) = cursor.as_str() {
        let route = format!("/v1/resources/cache/{place}/history?limit=1&cursor={at}");
        let mut page = app.get("developer", &route).await.expect(200);
        lines.extend(story(&page));
        cursor = page["nextCursor"].take();
    }
    lines
}

async fn assert_story(app: &App, place: &str, expected: &[&str]) {
    let whole =
        app.get("developer", &format!("/v1/resources/cache/{place}/history")).await.expect(200);
    assert_eq!(
        (story(&whole), &whole["nextCursor"]),
        (Vec::from_iter(expected.iter().map(|it| it.to_string())), &Value::Null)
    );
    assert_eq!(paged(app, place).await, expected);
}

/// One commit that takes a folder or a file elsewhere, and writes these files.
async fn rename(app: &App, from: &str, to: &str, written: &[(&str, &str)]) {
    app.repo().rename("main", from, to, written);
    app.commit(&[("notes.txt", to)]).await;
}

#[tokio::test]
async fn it_has_requests_pushes_by_hand_and_moved_files() {
    let app = App::dev();
    let created = app.provision(&cache("payments", "cart")).await;
    let path = text(&created["files"][0]["path"]);
    app.commit(&[(path, &(cache_manifest("payments", "cart") + "  replicas: 2\n"))]).await;
    app.commit(&[(path, &(cache_manifest("payments", "cart") + "  replicas: 2 # no change\n"))])
        .await;
    rename(&app, path, "moved/cart.yaml", &[]).await;
    app.provision(&update("payments", "cart", json!({"replicas": 3}))).await;
    let moved = format!("reviewer: from {path}");
    let told = [
        "developer: spec.replicas 2 3",
        &moved,
        "reviewer: spec.replicas null 2",
        "developer: create",
    ];
    assert_story(&app, "payments/cart", &told).await;

    let foreign = hex::encode(format!("{}\0a.yaml", "1".repeat(40)));
    for cursor in ["zz", "00", &foreign] {
        let route = format!("/v1/resources/cache/payments/cart/history?cursor={cursor}");
        app.get("developer", &route).await.expect_problem(400, "bad_parameter");
    }
}

#[tokio::test]
async fn a_forced_push_takes_its_commits_out() {
    let app = App::dev();
    let with_replicas =
        |count| cache_manifest("payments", "cart") + &format!("  replicas: {count}\n");
    app.commit(&[("cart.yaml", &with_replicas(1))]).await;
    let repo = app.repo();
    let first = repo.tip("main").id();
    app.commit(&[("cart.yaml", &with_replicas(2))]).await;
    assert_story(&app, "payments/cart", &["reviewer: spec.replicas 1 2", "reviewer: create"]).await;
    repo.reset("main", first);
    app.commit(&[("cart.yaml", &with_replicas(3))]).await;
    assert_story(&app, "payments/cart", &["reviewer: spec.replicas 1 3", "reviewer: create"]).await;
}

#[tokio::test]
async fn it_has_what_came_through_a_base_and_renders_nothing_for_other_commits() {
    let Some(kustomize) = needs::bed_program("kustomize") else { return };
    let (runs, folder) = (Runs::of(&kustomize), TempDir::new().unwrap());
    let config =
        ["listen = '127.0.0.1:0'\n", SIMULATED, &usual_access(&["*"]), overlays::PLACEMENT];
    std::fs::write(folder.path().join("claimdesk.toml"), config.concat()).unwrap();
    let mut app =
        App::start_with(folder, &["serve", "--config", "claimdesk.toml"], runs.variables());
    app.commit(&borrowed(&overlays::files(3))).await;
    app.commit(&borrowed(&[overlays::in_base(1, "large")])).await;
    for size in ["large", "small", "medium"] {
        app.commit(&borrowed(&[overlays::in_base(2, size)])).await;
        app.commit(&borrowed(&[overlays::patch(1, size)])).await;
    }
    let own = overlays::folder(0);
    let kustomization = format!("{own}/kustomization.yaml");
    let listing = app.repo().files("main")[&kustomization]
        .replace("- ../../base", "- ../../base\n- new.yaml");
    assert!(listing.contains("new.yaml"), "{listing}");
    app.commit(&[
        (&kustomization, &listing),
        (&format!("{own}/new.yaml"), &small::homeless("new")),
    ])
    .await;

    // With nothing remembered of those commits.
    app.restart();
    let app = app.ready().await;
    runs.take();
    let told = [r#"reviewer: spec.size "small" "large""#, "reviewer: create"];
    let history =
        app.get("developer", "/v1/resources/cache/team-000/cache-1/history").await.expect(200);
    assert_eq!(
        (story(&history), runs.take()),
        (told.map(String::from).to_vec(), vec![own.clone()])
    );

    let (delivery, flux) = overlays::flux_kustomization("team-000", "overlays/renamed");
    rename(&app, &own, "overlays/renamed", &[(&delivery, &flux)]).await;
    assert_story(&app, "team-000/cache-1", &told).await;
    assert_story(
        &app,
        "team-000/new",
        &[&format!("reviewer: from {own}/new.yaml"), "reviewer: create"],
    )
    .await;
}

fn release(values: &Value) -> String {
    let chart = json!({"chart": "chart", "valuesFiles": ["chart/values.yaml", "chart/dev.yaml"],
        "sourceRef": {"kind": "GitRepository", "name": "flux-system"}});
    json!({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease",
        "metadata": {"name": "caches", "namespace": "dev"}, "spec": {"chart": {"spec": chart}, "values": values}})
    .to_string()
}

/// `dev/cart`, whose size is a value and whose replicas are not.
pub async fn with_chart() -> App {
    let app = App::dev();
    app.commit(&[
        ("flux/caches.yaml", &release(&json!({}))),
        ("chart/Chart.yaml", "apiVersion: v2\nname: caches\nversion: 1.0.0\n"),
        ("chart/values.yaml", "size: small\n"),
        ("chart/dev.yaml", "size: small\n"),
        (
            "chart/templates/cart.yaml",
            &(small::homeless("cart") + "  replicas: 2\n  size: {{ .Values.size }}\n"),
        ),
    ])
    .await;
    app
}

#[tokio::test]
async fn it_has_what_came_through_a_values_file_or_a_releases_own_values() {
    let Some(_) = needs::bed_program("helm") else { return };
    let app = with_chart().await;
    app.commit(&[("chart/dev.yaml", "size: medium\n")]).await;
    app.commit(&[("flux/caches.yaml", &release(&json!({"size": "large"})))]).await;
    let told = [
        r#"reviewer: spec.size "medium" "large""#,
        r#"reviewer: spec.size "small" "medium""#,
        "reviewer: create",
    ];
    assert_story(&app, "dev/cart", &told).await;
}
