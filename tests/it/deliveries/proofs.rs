//! What a refusal tells, and that an edit is proved again before it merges.

use std::fs;

use serde_json::{Value, json};

use super::small::{config, homeless, sync, update, with_overlays};
use crate::support::app::{App, cache, deletion, route, text, with};
use crate::support::on_path;

fn shared_by(namespaces: &[&str]) -> String {
    let entry =
        |it| format!("[[deliveries]]\nname = '{it}'\npath = 'apps'\ntarget_namespace = '{it}'\n");
    config() + &String::from_iter(namespaces.iter().map(entry))
}

#[tokio::test]
async fn a_refusal_names_only_what_the_caller_may_see() {
    let app = App::serve(&shared_by(&["dev", "payroll"]));
    app.commit(&[("apps/cart.yaml", &homeless("cart"))]).await;
    let refusal = async |token| {
        let body = update("dev", "cart", json!({"replicas": 2}));
        app.post(token, "/v1/requests", &body)
            .await
            .expect_problem(409, "affects_others")
            .to_string()
    };
    assert!(refusal("admin").await.contains("payroll/cart"));
    let told = refusal("tester").await;
    assert!(told.contains("one other object") && !told.contains("payroll"), "{told}");
}

/// Approves a request, which must then not merge.
async fn is_held_back(app: &App, request: &Value) {
    let before = app.repo().files("main");
    app.post("admin", &route(request, "/approve"), &json!({"digest": request["digest"]})).await;
    let held =
        app.until(&route(request, ""), |it| it.to_string().contains("would also change")).await;
    assert!(
        !["merged", "syncing", "provisioning", "ready"].contains(&text(&held["phase"])),
        "{held:#}"
    );
    assert_eq!(app.repo().files("main"), before);
}

#[tokio::test]
async fn a_create_does_not_merge_once_another_environment_shares_its_folder() {
    let app = App::serve(&config());
    app.commit(&[
        ("flux/dev.yaml", &sync("dev", "apps", json!({}))),
        ("apps/a.yaml", &homeless("a")),
    ])
    .await;
    let request = app.open(&cache("dev", "cart")).await;
    app.commit(&[("flux/prod.yaml", &sync("prod", "apps", json!({})))]).await;
    is_held_back(&app, &request).await;
}

#[tokio::test]
async fn a_request_that_is_open_across_a_restart_is_proved_by_what_is_known_then() {
    let mut app = App::serve(&shared_by(&["dev"]));
    app.commit(&[("apps/cart.yaml", &homeless("cart"))]).await;
    let request = app.open(&update("dev", "cart", json!({"replicas": 2}))).await;

    let config = format!("listen = '127.0.0.1:0'\n{}", shared_by(&["dev", "prod"]));
    fs::write(app.path("claimdesk.toml"), config).unwrap();
    app.restart();
    is_held_back(&app.ready().await, &request).await;
}

#[tokio::test]
async fn an_edit_moves_out_of_a_file_that_has_come_to_be_shared() {
    let Some(()) = on_path(&["kustomize"]) else { return };
    let app = with_overlays(App::serve(&config())).await;
    app.commit(&[("prod/kustomization.yaml", "resources: []\n")]).await;
    let request = app.open(&update("dev", "cart", json!({"replicas": 2}))).await;

    app.commit(&[("prod/kustomization.yaml", "resources: [../base]\n")]).await;
    app.until_phase(&app.approve(&request).await, "ready").await;
    assert_eq!(app.repo().files("main")["base/cart.yaml"], homeless("cart"));
}

#[tokio::test]
async fn a_configured_chart_is_changed_in_its_own_values() {
    let Some(()) = on_path(&["helm"]) else { return };
    let entry = |it| {
        format!(
            "[[deliveries]]\nname = '{it}'\npath = 'chart'\nnamespace = '{it}'\nvalues = ['{it}.yaml']\n"
        )
    };
    let app = App::serve(&[config(), entry("dev"), entry("prod")].concat());
    let template = homeless("{{ .Release.Name }}-cart") + "  replicas: {{ .Values.copies }}\n";
    app.commit(&[
        ("chart/Chart.yaml", "apiVersion: v2\nname: cart\nversion: 1.0.0\n"),
        ("chart/values.yaml", "copies: 1\n"),
        ("chart/templates/cart.yaml", &template),
        ("dev.yaml", "# For trying things\ncopies: 2 # is enough\n"),
        ("prod.yaml", "copies: 2\n"),
    ])
    .await;
    let mut files = app.repo().files("main");
    app.provision(&update("dev", "dev-cart", json!({"replicas": 3}))).await;
    files.insert("dev.yaml".into(), "# For trying things\ncopies: 3 # is enough\n".into());
    assert_eq!(app.repo().files("main"), files);
}

#[tokio::test]
async fn a_template_without_actions_is_a_manifest_and_never_gets_one() {
    let Some(()) = on_path(&["helm"]) else { return };
    let app = App::serve(&(config() + "[[deliveries]]\npath = 'chart'\nnamespace = 'dev'\n"));
    let chart = ("chart/Chart.yaml", "apiVersion: v2\nname: cart\nversion: 1.0.0\n");
    app.commit(&[chart, ("chart/templates/cart.yaml", &homeless("cart"))]).await;

    for body in [update("dev", "cart", json!({})), cache("dev", "other")] {
        let body = with(body, json!({"annotations": {"note": "{{ .Release.Name }}"}}));
        app.post("admin", "/v1/requests", &body).await.expect_problem(409, "uneditable_file");
    }
    app.provision(&update("dev", "cart", json!({"replicas": 3}))).await;
    let edited = homeless("cart") + "  replicas: 3\n";
    assert_eq!(app.repo().files("main")["chart/templates/cart.yaml"], edited);

    app.provision(&cache("dev", "other")).await;
    let request = app.submit(&deletion("valkeycache", "dev", "cart")).await;
    app.until_phase(&app.approve(&request).await, "deleted").await;
    let paths = Vec::from_iter(app.repo().files("main").into_keys());
    assert_eq!(paths, [chart.0, "chart/templates/valkeycache-other.yaml"]);
}
