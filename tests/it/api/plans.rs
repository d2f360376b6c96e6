//! Plans, and the many ways of saying the same thing.

use std::fs;

use serde_json::{Value, json};

use crate::support::app::{App, cache, cache_manifest, each, faults, text, with};
use crate::support::project;

#[tokio::test]
async fn a_plan_writes_nothing_and_its_diff_is_what_a_submit_commits() {
    let app = App::dev();
    let body = with(
        cache("payments", "cart"),
        json!({"spec": {"replicas": 0, "tags": {}}, "labels": {"on": "no"}}),
    );
    let plan = app.post("developer", "/v1/plans", &body).await.expect(200);
    assert_eq!(plan["valid"], true);
    assert_eq!(app.get("admin", "/v1/requests").await.expect(200)["total"], 0);

    // The default is shown but not written, and what was said stays although it is empty.
    assert_eq!(plan["changes"][0]["effective"]["spec"]["size"], "small");
    assert_eq!(plan["changes"][0]["manifest"]["spec"], body["spec"]);
    let content = text(&plan["files"][0]["content"]);
    assert!(
        content.ends_with("spec:\n  region: eu-west-1\n  replicas: 0\n  tags: {}\n"),
        "{content}"
    );

    let request = app.open(&body).await;
    assert_eq!(request["files"], plan["files"]);
    let committed = app.repo().files(text(&request["pullRequest"]["branch"]));
    assert_eq!(Vec::from_iter(committed.values()), [content]);
    let added =
        text(&plan["files"][0]["diff"]).lines().skip_while(|it| !it.starts_with("@@")).skip(1);
    assert_eq!(added.map(|line| format!("{}\n", &line[1..])).collect::<String>(), content);

    assert_eq!(
        faults(&app.post("developer", "/v1/plans", &body).await.expect(200)),
        ["name name_taken"]
    );
}

#[tokio::test]
async fn input_gives_the_same_file_however_it_was_saved_or_sent() {
    let app = App::dev();
    let clean = cache_manifest("payments", "cart");
    let object = json!({"spec": {"region": "eu-west-1"}, "kind": "ValkeyCache",
        "metadata": {"namespace": "payments", "name": "cart"}, "apiVersion": "platform.example.com/v1alpha1"});
    let from_server = with(
        object.clone(),
        json!({
            "metadata": {"uid": "1", "resourceVersion": "2", "generation": 3, "creationTimestamp": "2026-01-01T00:00:00Z"},
            "status": {"conditions": []},
        }),
    );
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [from_server]});
    let utf16 =
        [0xFEFF].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let request = cache("payments", "cart").to_string();
    let bodies: [(&str, Vec<u8>); 10] = [
        ("application/yaml", clean.clone().into()),
        ("text/yaml; charset=utf-8", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into()),
        ("Application/X-YAML", format!("# Our cache\n---\n{clean}---\n---\n").into()),
        ("application/yaml", utf16),
        ("application/yaml", list.to_string().into()),
        ("application/json", list.to_string().into()),
        ("application/json", object.to_string().into()),
        ("application/x-www-form-urlencoded", request.clone().into()),
        ("application/json;charset=UTF-8", format!("\u{feff}{request}\r\n").into()),
        (
            "application/yaml",
            "product: Redis\nnamespace: payments\nname: cart\nspec: {region: eu-west-1}".into(),
        ),
    ];
    for (content_type, body) in bodies {
        let plan = app.post_as(content_type, "/v1/plans", body).await.expect(200);
        assert_eq!(
            (&plan["errors"], each(&plan["files"], "content")),
            (&json!([]), vec![&*clean]),
            "{content_type}"
        );
    }
}

#[tokio::test]
async fn text_that_flux_would_substitute_is_shielded() {
    let app = App::dev();
    let body = with(cache("payments", "cart"), json!({"annotations": {"note": "costs ${PRICE}"}}));
    let plan = app.post("developer", "/v1/plans", &body).await.expect(200);
    let expected =
        json!({"note": "costs ${PRICE}", "kustomize.toolkit.fluxcd.io/substitute": "disabled"});
    assert_eq!(plan["changes"][0]["manifest"]["metadata"]["annotations"], expected);
}

#[tokio::test]
async fn the_composition_is_settled_before_the_pull_request() {
    let app = App::dev();
    let plan = async |composition: Value| {
        let body = with(
            cache("payments", "ledger"),
            json!({"product": "postgres", "composition": composition}),
        );
        app.post("developer", "/v1/plans", &body).await.expect(200)
    };
    let standard = plan(Value::Null).await["changes"][0]["composition"].clone();
    assert_eq!(
        plan(json!({"labels": {"provider": "aws"}})).await["changes"][0]["composition"],
        standard
    );
    let hipaa = plan(json!({"labels": {"compliance": "hipaa"}})).await;
    assert_eq!(hipaa["valid"], true);
    assert_ne!(hipaa["changes"][0]["composition"], standard);

    let none = plan(json!({"labels": {"provider": "oracle"}})).await;
    assert_eq!(each(&none["errors"], "field"), ["composition"]);
    assert!(none["errors"].to_string().contains(text(&standard)), "{none:#}");
}

#[tokio::test]
async fn each_example_manifest_goes_through_to_a_pull_request() {
    let own_catalog = project("tests/fixtures/examples/catalog");
    let (starter, other) =
        (App::dev(), App::dev_with(&["--catalog", own_catalog.to_str().unwrap()]));
    for (app, file, path) in [
        (
            &starter,
            "examples/regional-cluster.yaml",
            "claims/platform/regionalcluster-prod-eu-west-1.yaml",
        ),
        (
            &other,
            "tests/fixtures/examples/legacy-composite.yaml",
            "claims/_cluster/xpostgrescluster-prod-analytics-db.yaml",
        ),
        (
            &other,
            "tests/fixtures/examples/managed-bucket.yaml",
            "claims/_cluster/bucket-orders-archive.yaml",
        ),
    ] {
        let sent = fs::read_to_string(project(file)).unwrap();
        let call = app.call("admin", reqwest::Method::POST, "/v1/requests?wait=pullRequest");
        let request = crate::support::app::Reply::to(
            call.header("content-type", "application/yaml").body(sent.clone()),
        )
        .await
        .expect(202);
        let committed = &app.repo().files(text(&request["pullRequest"]["branch"]))[path];
        let data = |yaml: &str| serde_saphyr::from_str::<Value>(yaml).unwrap();
        assert_eq!(data(committed), data(&sent));
    }
}
