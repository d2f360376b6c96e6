//! The policies and prices that are shipped as examples.

use serde_json::{Value, json};

use crate::support::app::{App, cache, cache_manifest, deletion, each, faults, text, with};
use crate::support::project;

/// The denials, the policies that want an approval, and the one that merges it.
async fn verdict(app: &App, token: &str, body: &Value) -> String {
    let plan = app.post(token, "/v1/plans", body).await.expect(200);
    let approvals =
        each(&plan["approvals"], "policy").into_iter().map(|it| format!("approve {it}"));
    let merge = plan["autoMerge"].as_str().map(|it| format!("merge {it}"));
    faults(&plan).into_iter().chain(approvals).chain(merge).collect::<Vec<_>>().join(", ")
}

fn spec(product: &str, namespace: &str, spec: Value) -> Value {
    with(cache(namespace, "new"), json!({"product": product, "spec": spec}))
}

#[tokio::test]
async fn each_example_does_what_it_says_and_dev_merges_nothing_by_itself() {
    let all = App::dev_with(&["--policies", project("platform/policies").to_str().unwrap()]);
    let dev = App::dev();
    let production = cache_manifest("shop", "live") + "  environment: production\n";
    let abroad = cache_manifest("shop", "far").replace("eu-west-1", "sa-east-1");
    for app in [&all, &dev] {
        app.commit(&[("live.yaml", &production), ("far.yaml", &abroad)]).await;
    }
    let change = |name, spec| json!({"action": "update", "product": "valkeycache", "namespace": "shop", "name": name, "spec": spec});
    let (single, merged) = (json!({"highAvailability": false}), "merge small-development");
    let held = "approve agent-in-production";
    for (token, body, with_all, in_dev) in [
        ("developer", spec("valkeycache", "shop", json!({})), merged, ""),
        ("agent", spec("postgres", "product-search", single.clone()), merged, ""),
        ("developer", spec("valkeycache", "shop", json!({"size": "large"})), "", ""),
        ("developer", spec("objectbucket", "shop", json!({})), "", ""),
        (
            "developer",
            spec("valkeycache", "shop", json!({"region": "sa-east-1"})),
            "spec.region policy_denied",
            "",
        ),
        ("developer", change("far", json!({"replicas": 2})), merged, ""),
        ("developer", spec("valkeycache", "prod", json!({})), "", ""),
        (
            "developer",
            spec("postgres", "shop-prod", single),
            "spec.highAvailability policy_denied",
            "same",
        ),
        (
            "developer",
            change("live", json!({"replicas": 0})),
            "spec.replicas policy_denied",
            "same",
        ),
        ("agent", spec("valkeycache", "prod", json!({})), held, held),
        ("agent", change("live", json!({"environment": "development"})), held, held),
        ("agent", deletion("valkeycache", "shop", "far"), "approve agent-deletes", "same"),
        ("developer", deletion("valkeycache", "shop", "far"), "", ""),
    ] {
        assert_eq!(verdict(&all, token, &body).await, with_all, "{token}: {body}");
        let in_dev = if in_dev == "same" { with_all } else { in_dev };
        assert_eq!(verdict(&dev, token, &body).await, in_dev, "in dev, {token}: {body}");
    }
}

#[tokio::test]
async fn every_starter_product_but_the_bucket_has_an_example_price() {
    let app = App::dev();
    let catalog = app.get("developer", "/v1/catalog").await.expect(200);
    let mut unpriced = Vec::new();
    for id in each(&catalog["items"], "id") {
        let product = app.get("developer", &format!("/v1/catalog/{id}")).await.expect(200);
        let cost =
            &app.post("developer", "/v1/plans", &product["example"]).await.expect(200)["cost"];
        assert_eq!(cost["example"], true);
        unpriced.extend(
            cost["monthly"]
                .as_f64()
                .is_none_or(|it| it <= 0.0)
                .then(|| text(&cost["why"]).to_owned()),
        );
    }
    assert_eq!(
        unpriced,
        ["the price file has no price for this objectbucket.platform.example.com"]
    );
}
