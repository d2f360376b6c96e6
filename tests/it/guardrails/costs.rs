//! Estimates from the price file.

use serde_json::json;

use super::{GuardedService, NONE, sized, update};
use crate::support::app::{
    App, SIMULATED, cache, cache_manifest, deletion, text, usual_access, with,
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
                   "example": true, "why": null})
        );
    }
}

#[tokio::test]
async fn no_price_is_unknown_and_never_zero() {
    let service = GuardedService::with(NONE);
    let bucket = with(cache("payments", "logs"), json!({"product": "objectbucket"}));
    let both = json!({"changes": [cache("payments", "cart"), bucket]});
    let plan = service.plan("developer", &both).await;
    assert_eq!(plan["changes"][0]["cost"]["monthly"], 40.0);
    assert_eq!((&plan["cost"]["monthly"], &plan["cost"]["change"]), (&json!(null), &json!(null)));
    assert_eq!(
        plan["cost"]["why"],
        "the price file has no price for this objectbucket.platform.example.com"
    );
    let pull = service.pull(&service.open(&both).await);
    assert!(text(&pull["body"]).contains("**Estimated cost**\n\n```text\n unknown\n"), "{pull}");

    let unpriced = App::serve(&[SIMULATED, &usual_access(&["*"])].concat());
    let cost = &unpriced.submit(&cache("payments", "cart")).await["cost"];
    assert_eq!((&cost["monthly"], &cost["why"]), (&json!(null), &json!("there is no price file")));
}
