//! What the fleet costs.

use serde_json::json;

use crate::deliveries::small;
use crate::support::app::{App, cache_manifest, each, text};

const PRICES: &str = "{currency: EUR, prices: [{products: [valkeycache], when: \"object.metadata.name != 'odd'\", monthly: 10.5}]}";

#[tokio::test]
async fn it_is_summed_by_team_with_budgets_and_exported_with_text_as_text() {
    let prices = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&prices, PRICES).unwrap();
    let keys =
        format!("prices = {:?}\nquotas.budget = {{ max_monthly_cost = 100 }}\n", prices.path());
    let app = App::serve(&(keys + &small::config()));
    let owned = cache_manifest("prod", "007")
        .replace("007", "'007'\n  annotations: {claimdesk.io/owner: '=1+1,\"é\"'}");
    let all = [
        cache_manifest("dev", "a"),
        cache_manifest("dev", "b"),
        cache_manifest("dev", "odd"),
        owned,
    ];
    app.commit(&[("all.yaml", &all.join("---\n"))]).await;

    let fleet = app.get("admin", "/v1/fleet?cost=true").await.expect(200);
    for totals in [&fleet, &fleet["products"][0], &fleet["controlPlanes"][0]] {
        assert_eq!(
            (&totals["monthlyCost"], &totals["unpriced"], &totals["total"]),
            (&json!(31.5), &json!(1), &json!(4))
        );
    }
    let own = app.get("tester", "/v1/fleet?cost=true").await.expect(200);
    assert_eq!(
        (each(&own["owners"], "name"), &own["owners"][0]["monthlyCost"]),
        (vec!["dev"], &json!(21.0))
    );
    let budgets = &own["pricing"]["budgets"];
    assert_eq!(
        (each(budgets, "team"), &budgets[0]["maxMonthlyCost"]),
        (vec!["dev"], &json!(100.0))
    );

    let export = app.get("admin", "/v1/fleet/costs.csv?q=prod").await.expect(200);
    let row = r#""sandbox","valkeycache.platform.example.com","prod","'007","'=1+1,""é""","eu-west-1",10.50,"EUR""#;
    assert_eq!(Vec::from_iter(text(&export).lines().skip(1)), [row]);
    assert_eq!(text(&app.get("tester", "/v1/fleet/costs.csv").await.body).lines().count(), 4);
}
