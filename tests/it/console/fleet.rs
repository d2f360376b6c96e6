//! Totals, search and order of the inventory.

use serde_json::{Value, json};

use crate::support::app::{App, SIMULATED, cache_manifest, each, text, token, usual_access};

const TRAFFIC: &str = "apiVersion: platform.example.com/v1alpha1\nkind: TrafficPolicy\n\
    metadata: {name: front, namespace: payments}\nspec: {hostname: app.example.com}\n";

/// Four resources, of which `search/index` fails. The token `teller` reads only `payments`.
async fn fleet() -> App {
    let grant = "[[grants]]\ngroups = ['tellers']\nrights = ['read']\nnamespaces = ['payments']\n";
    let app = App::serve(
        &[SIMULATED, &usual_access(&["*"]), &token("teller", "tellers"), grant].concat(),
    );
    let failing = cache_manifest("search", "index")
        .replace("spec:", "  annotations: {sandbox.claimdesk.io/fail: quota}\nspec:");
    let american = cache_manifest("payments", "rates").replace("eu-west-1", "us-east-1");
    app.commit(&[
        ("claims/payments/cart.yaml", &cache_manifest("payments", "cart")),
        ("claims/payments/rates.yaml", &american),
        ("claims/payments/front.yaml", TRAFFIC),
        ("claims/search/index.yaml", &failing),
    ])
    .await;
    app.until("/v1/fleet", |it| it["health"] == json!({"ready": 3, "failing": 1})).await;
    app
}

fn group(name: Option<&str>, total: usize, health: Value) -> Value {
    json!({"name": name, "total": total, "health": health, "monthlyCost": null, "unpriced": 0})
}

#[tokio::test]
async fn totals_cover_all_that_the_caller_may_read_and_no_more() {
    let app = fleet().await;
    let all = app.get("admin", "/v1/fleet").await.expect(200);
    let regions = [
        group(None, 1, json!({"ready": 1})),
        group(Some("eu-west-1"), 2, json!({"ready": 1, "failing": 1})),
        group(Some("us-east-1"), 1, json!({"ready": 1})),
    ];
    assert_eq!((&all["total"], &all["regions"]), (&json!(4), &json!(regions)));
    assert_eq!(each(&all["owners"], "name"), ["payments", "search"]);
    assert_eq!(
        all["products"][1],
        group(Some("valkeycache.platform.example.com"), 3, json!({"ready": 2, "failing": 1}))
    );

    let own = app.get("teller", "/v1/fleet").await.expect(200);
    assert_eq!(own["owners"], json!([group(Some("payments"), 3, json!({"ready": 3}))]));
    assert_eq!(app.get("teller", "/v1/fleet?q=index").await.expect(200)["total"], 0);
}

#[tokio::test]
async fn the_list_and_the_totals_take_the_same_filters() {
    let app = fleet().await;
    for (query, names) in [
        ("region=eu-west-1", &["cart", "index"][..]),
        ("region=-", &["front"]),
        ("owner=-", &[]),
        ("q=VALKEY+payments", &["cart", "rates"]),
        ("q=payments/ca", &["cart"]),
        ("q=us-east", &["rates"]),
        ("q=%25", &[]),
        ("q=&health=failing", &["index"]),
    ] {
        let listed = app.get("admin", &format!("/v1/resources?{query}")).await.expect(200);
        assert_eq!(each(&listed["items"], "name"), names, "{query}");
        let counted = app.get("admin", &format!("/v1/fleet?{query}")).await.expect(200);
        assert_eq!(counted["total"], names.len(), "{query}");
    }
}

#[tokio::test]
async fn by_health_the_worst_comes_first_and_pages_miss_nothing() {
    let app = fleet().await;
    let (mut names, mut cursor) = (Vec::new(), json!(""));
    while !cursor.is_null() {
        let path = format!("/v1/resources?sort=health&limit=1&cursor={}", text(&cursor));
        let page = app.get("admin", &path).await.expect(200);
        names.push(text(&page["items"][0]["name"]).to_owned());
        cursor = page["nextCursor"].clone();
    }
    assert_eq!(names, ["index", "front", "cart", "rates"]);

    let by_id = app.get("admin", "/v1/resources?limit=1").await.expect(200);
    let mixed = format!("/v1/resources?sort=health&cursor={}", text(&by_id["nextCursor"]));
    app.get("admin", &mixed).await.expect_problem(400, "bad_parameter");
    app.get("admin", "/v1/resources?sort=size").await.expect_problem(400, "bad_parameter");
}

#[tokio::test]
async fn a_list_is_never_behind_a_commit_that_can_be_seen() {
    // It is never applied, so only Git can tell that it has gone.
    let unapplied = cache_manifest("written", "cart")
        .replace("spec:", "  annotations: {sandbox.claimdesk.io/fail: not-covered}\nspec:");
    let app = App::dev();
    let listed = async || {
        let page = app.get("admin", "/v1/resources").await.expect(200);
        each(&page["items"], "namespace").join(" ")
    };
    let kustomization = |resources| format!("{{namespace: given, resources: [{resources}]}}");
    assert_eq!(listed().await, "");
    app.commit(&[
        ("a/kustomization.yaml", &kustomization("cart.yaml")),
        ("a/cart.yaml", &unapplied),
    ])
    .await;
    assert_eq!(listed().await, "given");
    app.commit(&[("a/kustomization.yaml", &kustomization("")), ("a/cart.yaml", "")]).await;
    assert_eq!(listed().await, "");
}
