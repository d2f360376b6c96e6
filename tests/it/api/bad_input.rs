//! Bad input gets a clear error, and nothing is written.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::app::{App, Reply, cache, cache_manifest, faults, text, with};

const JSON: &str = "application/json";
const YAML: &str = "application/yaml";

async fn assert_nothing_written(app: &App) {
    assert_eq!(app.get("admin", "/v1/requests").await.expect(200)["total"], 0);
    assert_eq!(app.repo().branches(), ["main"]);
}

#[tokio::test]
async fn an_unreadable_body_is_refused_by_name() {
    let app = App::dev();
    let nested = format!("{}{}", "[".repeat(50_000), "]".repeat(50_000));
    let aliases = (0..30).map(|n| format!("k{}: &k{} [*k{n}, *k{n}]\n", n + 1, n + 1));
    let aliases = format!("k0: &k0 [x]\n{}", aliases.collect::<String>());
    let huge = with(cache("payments", "cart"), json!({"reason": "x".repeat(2 << 20)})).to_string();
    for (content_type, body, status, code) in [
        (JSON, r#"{"product": "valkeycache""#.to_owned(), 400, "malformed_json"),
        (JSON, String::new(), 400, "empty_body"),
        (YAML, "kind: [ValkeyCache".to_owned(), 400, "malformed_yaml"),
        (YAML, "# only a comment\n---\n".to_owned(), 400, "empty_body"),
        (JSON, nested.clone(), 400, "too_deep"),
        (YAML, nested, 400, "too_deep"),
        (YAML, aliases, 400, "too_many_aliases"),
        (JSON, huge, 413, "too_large"),
    ] {
        for route in ["/v1/requests", "/v1/plans"] {
            app.post_as(content_type, route, body.clone()).await.expect_problem(status, code);
        }
    }
    let undeclared =
        app.post_as("text/plain", "/v1/requests", cache_manifest("payments", "cart")).await;
    assert!(
        text(&undeclared.expect(400)["errors"][0]["hint"])
            .contains("Content-Type: application/yaml")
    );
    assert_nothing_written(&app).await;
}

#[tokio::test]
async fn an_invalid_request_gets_every_fault_with_its_field() {
    let app = App::dev();
    let many: Vec<_> = (0..101).map(|n| cache("payments", &format!("c{n}"))).collect();
    let cases: [(Value, &[&str]); 17] = [
        (json!({"product": "valkycache"}), &["product unknown_product"]),
        (json!({"product": null}), &["product required"]),
        (json!({"controlPlane": "prod"}), &["controlPlane unknown_control_plane"]),
        (json!({"name": "../x"}), &["name invalid_name"]),
        (json!({"name": null, "namespace": "a/b"}), &["name required", "namespace invalid_name"]),
        (json!({"name": "a\u{0}b\n"}), &["name invalid_name"]),
        (
            json!({"nmae": "x", "labels": [], "action": "crate"}),
            &["action unknown_action", "labels wrong_type", "nmae unknown_field"],
        ),
        (json!({"confirm": "cart"}), &["confirm unknown_field"]),
        (
            json!({"spec": {"region": null, "replcas": 2, "backupRetentionDays": "x"}}),
            &[
                "spec.backupRetentionDays wrong_type",
                "spec.region required",
                "spec.replcas unknown_field",
            ],
        ),
        (
            json!({"annotations": {"claimdesk.io/owner": "x"}}),
            &[r#"annotations["claimdesk.io/owner"] reserved_key"#],
        ),
        (
            json!({"annotations": {"crossplane.io/external-name": "x"}}),
            &[r#"annotations["crossplane.io/external-name"] refused_field"#],
        ),
        (
            json!({"reason": format!("-----BEGIN RSA {} KEY-----", "PRIVATE")}),
            &["reason credential"],
        ),
        (json!({"after": ["01890000-0000-7000-8000-000000000000"]}), &["after[0] unknown_request"]),
        (json!({"patch": []}), &["patch unknown_field"]),
        (
            json!({"regions": ["a", "b"], "labels": {"a": "b".repeat(600_000)}}),
            &["regions too_large"],
        ),
        (json!({"regions": []}), &["regions required"]),
        (json!({"changes": many}), &["changes too_many_changes"]),
    ];
    for (patch, expected) in cases {
        let body = with(cache("payments", "cart"), patch);
        let problem = app.post("developer", "/v1/requests", &body).await.expect(422);
        assert_eq!(faults(&problem), expected, "{problem:#}");
        let plan = app.post("developer", "/v1/plans", &body).await.expect(200);
        assert_eq!((&plan["valid"], &plan["errors"]), (&json!(false), &problem["errors"]));
    }
    let twice = json!({"changes": [cache("payments", "a"), cache("payments", "B"), cache("payments", "a")]});
    let problem = app.post("developer", "/v1/requests", &twice).await.expect(422);
    assert_eq!(faults(&problem), ["changes[1].name invalid_name", "changes[2].name duplicate"]);
    assert_nothing_written(&app).await;
}

#[tokio::test]
async fn a_body_of_any_shape_is_answered_without_a_crash() {
    let app = App::dev();
    let manifest = json!({"apiVersion": "platform.example.com/v1alpha1", "kind": "ValkeyCache",
        "metadata": {"name": "cart", "labels": {}, "annotations": {}}, "spec": {"region": "eu-west-1", "crossplane": {}}});
    let pointers = [
        "",
        "/apiVersion",
        "/kind",
        "/metadata",
        "/metadata/name",
        "/metadata/labels",
        "/metadata/annotations",
        "/spec",
        "/spec/crossplane",
    ];
    for pointer in pointers {
        for odd in [json!(1), json!("${X}"), json!([[]]), json!(true)] {
            let mut body = manifest.clone();
            *body.pointer_mut(pointer).unwrap() = odd;
            app.post("developer", "/v1/requests?owner=developers", &body).await.expect(422);
        }
    }
    assert_nothing_written(&app).await;
}

#[tokio::test]
async fn a_misspelling_gets_a_suggestion() {
    let app = App::dev();
    for (patch, meant) in [
        (json!({"product": "valkycache"}), "valkeycache"),
        (json!({"namspace": "x"}), "namespace"),
        (json!({"spec": {"replcas": 2}}), "replicas"),
        (json!({"spec": {"size": "smal"}}), "small"),
    ] {
        let problem = app
            .post("developer", "/v1/requests", &with(cache("payments", "cart"), patch))
            .await
            .expect(422);
        let hint = text(&problem["errors"][0]["hint"]).to_lowercase();
        assert!(hint.contains(&format!("did you mean \"{meant}")), "{problem:#}");
    }
}

#[tokio::test]
async fn an_unquoted_version_is_never_shown_as_the_number_that_it_would_be() {
    let app = App::dev();
    let example =
        include_str!("../../../examples/regional-cluster.yaml").replace("\"1.32\"", "1.30");
    let body = r#"{"product": "regionalcluster", "name": "a", "spec":
        {"region": "eu-west-1", "network": {"cidr": "10.1.0.0/16"}, "clusterVersion": 1.30}}"#;
    let second = format!("{}---\n{example}", cache_manifest("payments", "cart"));
    for (content_type, body, field) in [
        (YAML, example, "spec.clusterVersion"),
        (JSON, body.to_owned(), "spec.clusterVersion"),
        (YAML, second, "changes[1].spec.clusterVersion"),
    ] {
        let problem = app.post_as(content_type, "/v1/requests", body).await.expect(422);
        assert_eq!(faults(&problem), [format!("{field} wrong_type")]);
        let told = text(&problem["detail"]);
        assert!(told.contains("\"1.30\"") && !told.replace("1.30", "").contains("1.3"), "{told}");
    }
}

#[tokio::test]
async fn every_error_has_the_same_body_and_a_request_id() {
    let app = App::dev();
    for (method, path, status, code) in [
        (Method::GET, "/v1/nothing", 404, "not_found"),
        (Method::GET, "/v1/requests/%00", 404, "not_found"),
        (Method::GET, "/v1/catalog/nothing", 404, "unknown_product"),
        (Method::GET, "/v1/resources/valkeycache/payments/nothing", 404, "not_found"),
        (Method::DELETE, "/v1/requests", 405, "method_not_allowed"),
        (Method::GET, "/v1/requests?limit=0", 400, "bad_parameter"),
        (Method::GET, "/v1/requests?cursor=zz", 400, "bad_parameter"),
        (Method::GET, "/v1/resources?health=great", 400, "bad_parameter"),
        (Method::POST, "/v1/requests?wait=forever", 400, "bad_parameter"),
        (Method::POST, "/v1/requests?dryRun=true", 400, "bad_parameter"),
    ] {
        for (accept, content_type) in
            [("*/*", JSON), ("application/problem+json", "application/problem+json")]
        {
            let reply =
                Reply::to(app.call("developer", method.clone(), path).header("accept", accept))
                    .await;
            assert_eq!(reply.headers["content-type"], content_type);
            assert!(reply.headers.contains_key("x-request-id"));
            assert!(reply.expect_problem(status, code)["errors"].is_array());
        }
    }
}
