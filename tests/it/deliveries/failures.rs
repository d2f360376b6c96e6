//! Deliveries that do not render, and values that cannot be known.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::small::{config, homeless, sync, update, with_overlays};
use crate::support::app::{App, cache, deletion, each, faults, text};
use crate::support::on_path;

const CART: &str = "/v1/resources/valkeycache/dev/cart";

#[tokio::test]
async fn what_does_not_render_stays_listed_as_it_last_did_and_stops_nothing_else() {
    let Some(()) = on_path(&["kustomize"]) else { return };
    let mut app = with_overlays(App::serve(&config())).await;
    let sound = app.repo().files("main")["dev/kustomization.yaml"].clone();
    app.commit(&[("dev/kustomization.yaml", &format!("{sound}namePrefixx: a-\n"))]).await;
    app.commit(&[("README.md", "Unrelated")]).await;

    for _ in 0..2 {
        let cart = app.until(CART, |it| it["stale"].is_string()).await;
        assert!(text(&cart["stale"]).contains("does not render"), "{cart:#}");
        for body in [
            update("dev", "cart", json!({"replicas": 2})),
            deletion("valkeycache", "dev", "cart"),
            cache("dev", "other"),
        ] {
            let refusal = app.post("admin", "/v1/requests", &body).await;
            let problem = refusal.expect_problem(409, "cannot_render");
            let detail = text(&problem["detail"]);
            assert!(
                detail.contains("kustomize says") && detail.contains("namePrefixx"),
                "{detail}"
            );
        }
        app.restart();
    }
    app.provision(&update("prod", "cart", json!({"replicas": 2}))).await;

    app.commit(&[("dev/kustomization.yaml", &sound)]).await;
    app.until(CART, |it| it["stale"].is_null()).await;
    app.provision(&update("dev", "cart", json!({"replicas": 3}))).await;
}

#[tokio::test]
async fn a_kustomization_reads_nothing_outside_the_repository() {
    let Some(()) = on_path(&["kustomize"]) else { return };
    let outside = TempDir::new().unwrap();
    let file = outside.path().join("cache.yaml");
    fs::write(&file, homeless("outside")).unwrap();
    let file = file.to_str().unwrap();

    let app = with_overlays(App::serve(&config())).await;
    for path in [file.to_owned(), "../".repeat(9) + file] {
        let overlay = format!("resources: [../base, '{path}']\nlabels: [pairs: {{a: b}}]");
        app.commit(&[("dev/kustomization.yaml", &overlay)]).await;
        let listed = app.get("admin", "/v1/resources").await.expect(200);
        assert_eq!(each(&listed["items"], "name"), ["cart", "cart"]);
        let survey = app.get("admin", "/v1/repositories").await.expect(200);
        assert_eq!(survey["items"][0]["unrendered"].as_array().unwrap().len(), 1, "{survey:#}");
    }
}

#[tokio::test]
async fn without_the_program_an_overlay_is_only_listed_and_plain_folders_work() {
    let (folder, nothing) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let path = vec![("PATH".to_owned(), nothing.path().to_str().unwrap().to_owned())];
    let app =
        with_overlays(App::start_with(folder, &["dev", "--listen", "127.0.0.1:0"], path)).await;

    let cart = app.get("admin", CART).await.expect(200);
    assert!(text(&cart["stale"]).contains("the program kustomize"), "{cart:#}");
    let refusal =
        app.post("admin", "/v1/requests", &update("dev", "cart", json!({"replicas": 2}))).await;
    refusal.expect_problem(409, "cannot_render");

    app.commit(&[
        ("flux/shop.yaml", &sync("shop", "shop", json!({}))),
        ("shop/kustomization.yaml", "resources: [a.yaml]\n"),
        ("shop/a.yaml", &homeless("a")),
    ])
    .await;
    app.provision(&update("shop", "a", json!({"replicas": 2}))).await;
    app.provision(&cache("shop", "b")).await;
    assert!(
        app.repo()
            .files("main")
            .keys()
            .any(|it| it.starts_with("shop/") && it.ends_with("-b.yaml"))
    );
}

#[tokio::test]
async fn a_value_from_a_secret_is_left_alone_and_the_rest_can_be_changed() {
    let app = App::dev();
    let post_build = json!({"postBuild": {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}});
    let manifest = homeless("cart").replace("eu-west-1", "${region}") + "  size: ${size}\n";
    app.commit(&[("flux/dev.yaml", &sync("dev", "dev", post_build)), ("dev/cart.yaml", &manifest)])
        .await;

    let plan =
        app.post("admin", "/v1/plans", &update("dev", "cart", json!({"size": "large"}))).await;
    assert_eq!(faults(&plan.expect(200)), ["spec.size unknown_value"]);

    let request = app.provision(&update("dev", "cart", json!({"replicas": 2}))).await;
    assert_eq!(request["warnings"], json!([]));
    assert!(text(&request["cost"]["why"]).ends_with("spec.size is unknown"), "{request:#}");
    assert_eq!(app.get("admin", CART).await.body["unknown"], json!(["spec.region", "spec.size"]));
    assert_eq!(app.repo().files("main")["dev/cart.yaml"], manifest + "  replicas: 2\n");
}
