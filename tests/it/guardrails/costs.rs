//! Estimates from the price file.

use serde_json::{Value, json};

use super::{GuardedService, NONE, sized, update};
use crate::support::app::{
    App, SIMULATED, cache, cache_manifest, deletion, each, faults, text, usual_access, with,
};

#[tokio::test]
async fn a_plan_gives_the_monthly_cost_and_its_change() {
    let service = GuardedService::with(NONE);
    service.commit(&[("cart.yaml", &cache_manifest("payments", "cart"))]).await;
    for (body, previous, monthly) in [
        (sized("new", "medium"), 0.0, 180.0),
        (update("cart", json!({"spec": {"replicas": 2}})), 40.0, 60.0),
        (deletion("valkeycache", "payments", "cart"), 40.0, 0.0),
        (
            json!({"changes": [sized("new", "medium"), deletion("valkeycache", "payments", "cart")]}),
            40.0,
            180.0,
        ),
    ] {
        assert_eq!(
            service.plan("developer", &body).await["cost"],
            json!({"currency": "USD", "monthly": monthly, "previous": previous, "change": monthly - previous,
                   "example": true, "why": null, "unpriced": []})
        );
    }
}

#[tokio::test]
async fn no_price_is_unknown_and_never_zero() {
    let service = GuardedService::with(NONE);
    let bucket = with(cache("payments", "logs"), json!({"product": "objectbucket"}));
    let alone = &service.plan("developer", &bucket).await["cost"];
    assert_eq!((&alone["monthly"], &alone["change"]), (&json!(null), &json!(null)));
    let both = json!({"changes": [cache("payments", "cart"), bucket]});
    let plan = service.plan("developer", &both).await;
    assert_eq!(plan["changes"][0]["cost"]["monthly"], 40.0);
    assert_eq!(plan["changes"][1]["cost"]["monthly"], json!(null));
    assert_eq!(
        (&plan["cost"]["monthly"], &plan["cost"]["unpriced"]),
        (&json!(40.0), &json!(["objectbucket payments/logs"]))
    );
    assert_eq!(
        plan["cost"]["why"],
        "the price file has no price for this objectbucket.platform.example.com"
    );
    let pull = service.pull(&service.open(&both).await);
    let estimate = "**Estimated cost**\n\n```text\n 40.00 USD a month (+40.00), by example prices, \
                    not counting objectbucket payments/logs\n";
    assert!(text(&pull["body"]).contains(estimate), "{pull}");

    let unpriced = App::serve(&[SIMULATED, &usual_access(&["*"])].concat());
    let cost = &unpriced.submit(&cache("payments", "cart")).await["cost"];
    assert_eq!((&cost["monthly"], &cost["why"]), (&json!(null), &json!("there is no price file")));
}

fn cluster(spec: Value) -> Value {
    let usual = json!({"product": "regionalcluster", "spec": {"network": {"cidr": "10.1.0.0/16"}}});
    with(with(cache("payments", "apps"), usual), json!({"spec": spec}))
}

#[tokio::test]
async fn a_new_node_pool_is_priced_and_judged_beside_the_default_one() {
    let policy =
        "{name: one-pool, when: size(object.spec.nodePools) > 1, effect: warn, message: m}";
    let service = GuardedService::configured(policy, "quotas.money = { max_monthly_cost = 400 }");
    service.provision(&cluster(json!({}))).await;
    let pool = json!({"product": "regionalcluster", "spec": {"nodePools": [{"name": "batch"}]}});
    let plan = service.plan("developer", &update("apps", pool)).await;
    assert_eq!([&plan["cost"]["previous"], &plan["cost"]["monthly"]], [268.0, 426.0]);
    assert_eq!(each(&plan["warnings"], "code"), ["policy_warning"]);
    assert_eq!(faults(&plan), [" budget_exceeded"]);
}

#[tokio::test]
async fn a_hipaa_database_pays_for_its_standby_and_the_next_instance_type_has_a_price() {
    let service = GuardedService::with(NONE);
    let single = json!({"product": "postgres", "spec": {"highAvailability": false}});
    let single = with(cache("payments", "ledger"), single);
    let hipaa = with(single.clone(), json!({"composition": {"labels": {"compliance": "hipaa"}}}));
    let fixed = cluster(json!({"nodePools": [{"name": "general", "instanceType": "m6i.large"}]}));
    for (body, monthly) in [(single, 27.4), (hipaa, 54.8), (fixed, 258.0)] {
        assert_eq!(service.plan("developer", &body).await["cost"]["monthly"], monthly, "{body}");
    }
}
