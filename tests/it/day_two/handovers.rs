//! Adoptions, takeovers and moves on the sandbox. `providers::real_handovers` has the real ones.

use serde_json::{Value, json};

use super::{plan, spec_of, valid_plan, warnings};
use crate::support::app::{App, cache, cache_manifest, each, faults, route, text, with};
use crate::support::project;

fn with_ledgers() -> App {
    App::dev_with(&["--catalog", project("tests/fixtures/providers/handover").to_str().unwrap()])
}

fn ledger(action: &str, fields: Value) -> Value {
    with(
        json!({"action": action, "product": "ledger", "namespace": "payments", "name": "books"}),
        fields,
    )
}

#[tokio::test]
async fn a_takeover_observes_shows_the_difference_and_manages_only_after_a_second_request() {
    let app = with_ledgers();
    let observed = app.provision(&ledger("take_over", json!({"externalName": "old-books"}))).await;
    assert_eq!(
        *spec_of(&observed),
        json!({"externalName": "old-books", "managementPolicies": ["Observe"]})
    );
    assert_eq!(
        (&observed["needsReview"], text(&observed["title"])),
        (&json!(true), "Observe ledger payments/books")
    );
    let page = app.get("developer", "/v1/resources/ledger/payments/books").await.expect(200);
    let difference = &page["observation"]["differences"][0];
    assert_eq!([&difference["wanted"], &difference["reported"]], [10, 11], "{page:#}");
    let differing = valid_plan(&app, &ledger("manage", json!({}))).await;
    assert_eq!(warnings(&differing), ["handover", "cloud_differs"]);
    assert!(
        text(&differing["warnings"][1]["message"]).contains("connectionLimit of Instance/"),
        "{differing:#}"
    );

    // A spec that differs in another way is no failure while it only observes.
    for limit in [5, 11] {
        app.provision(&ledger("apply", json!({"spec": {"connectionLimit": limit}}))).await;
    }
    let managed = app.provision(&ledger("manage", json!({}))).await;
    assert_eq!(
        (warnings(&managed), &spec_of(&managed)["managementPolicies"]),
        (vec!["handover"], &json!(["*"]))
    );
    assert_eq!(
        app.get("developer", "/v1/resources/ledger/payments/books").await.body["observation"],
        Value::Null
    );
    assert_eq!(app.submit(&ledger("manage", json!({}))).await["phase"], "unchanged");
    app.post("developer", &route(&managed, "/revert"), &json!({}))
        .await
        .expect_problem(409, "cannot_undo");

    let rival = json!({"namespace": "search"});
    app.provision(&with(ledger("take_over", rival.clone()), json!({"externalName": "old-books"})))
        .await;
    let refused = app.post("developer", "/v1/requests", &ledger("manage", rival)).await;
    assert!(!refused.expect_problem(409, "not_ready_for_step").to_string().contains("payments"));
}

#[tokio::test]
async fn no_other_request_writes_a_takeovers_fields() {
    let app = with_ledgers();
    app.provision(&ledger("take_over", json!({"externalName": "old-books"}))).await;
    let named = |fields| with(json!({"name": "new"}), fields);
    for (body, fault) in [
        (
            ledger("create", named(json!({"spec": {"externalName": "theirs"}}))),
            "spec.externalName refused_field",
        ),
        (
            ledger("update", json!({"spec": {"managementPolicies": ["*"]}})),
            "spec.managementPolicies refused_field",
        ),
        (
            ledger("apply", json!({"spec": {"externalName": "theirs"}})),
            "spec.externalName refused_field",
        ),
        (ledger("create", named(json!({"externalName": "theirs"}))), "externalName unknown_field"),
        (ledger("take_over", named(json!({}))), "externalName required"),
        (ledger("take_over", named(json!({"externalName": "a\nb"}))), "externalName invalid_value"),
        (
            ledger("take_over", json!({"product": "oldledger", "externalName": "a"})),
            "product cannot_take_over",
        ),
        (ledger("manage", json!({"spec": {"connectionLimit": 1}})), "spec unknown_field"),
        (ledger("move", json!({})), "from.product required"),
        (ledger("move", json!({"from": {"product": "ledger"}})), "from.product invalid_value"),
    ] {
        assert_eq!(faults(&plan(&app, &body).await), [fault], "{body}");
    }
    let form = app.get("developer", "/v1/catalog/ledger").await.expect(200);
    assert_eq!(
        Vec::from_iter(form["schema"]["properties"].as_object().unwrap().keys()),
        ["connectionLimit"]
    );
    let copy = valid_plan(&app, &ledger("create", named(json!({"from": {"name": "books"}})))).await;
    assert_eq!(*spec_of(&copy), json!({}));
}

#[tokio::test]
async fn a_move_takes_one_step_at_a_time_and_each_is_checked_again_before_its_merge() {
    let app = with_ledgers();
    let claim = |action, spec| ledger(action, json!({"product": "oldledger", "spec": spec}));
    app.provision(&claim("create", json!({"connectionLimit": 20}))).await;
    let next = ledger("move", json!({"from": {"product": "oldledger"}}));
    let step = |request: &Value| text(&request["changes"][0]["step"]).to_owned();

    let orphaned = app.provision(&next).await;
    assert_eq!(
        (step(&orphaned), &spec_of(&orphaned)["deletionPolicy"]),
        ("orphan".into(), &json!("Orphan"))
    );

    let observing = app.open(&next).await;
    assert_eq!(
        (step(&observing), &spec_of(&observing)["connectionLimit"]),
        ("observe".into(), &json!(20))
    );
    app.provision(&claim("update", json!({"deletionPolicy": "Delete"}))).await;
    app.approve(&observing).await;
    let held = app.until_waiting(&observing, "conflict").await;
    assert!(text(&held["waitingFor"]["message"]).contains("would still delete"), "{held:#}");
    app.post("developer", &route(&observing, "/cancel"), &json!({})).await.expect(200);
    assert_eq!(step(&app.provision(&next).await), "orphan");
    app.provision(&next).await;

    // Two would then manage one database.
    app.post("developer", "/v1/requests", &ledger("manage", json!({})))
        .await
        .expect_problem(409, "not_ready_for_step");
    assert_eq!(faults(&plan(&app, &next).await), ["confirm required"]);
    let retiring = app.submit(&with(next.clone(), json!({"confirm": "books"}))).await;
    assert_eq!(
        (step(&retiring), text(&retiring["changes"][0]["action"])),
        ("retire".into(), "delete")
    );
    assert!(warnings(&retiring).contains(&"cloud_differs"), "{retiring:#}");
    app.until_phase(&app.approve(&retiring).await, "deleted").await;

    assert_eq!(step(&app.provision(&next).await), "manage");
    assert_eq!(app.submit(&next).await["phase"], "unchanged");
}

#[tokio::test]
async fn an_adoption_takes_the_live_object_as_it_is_but_for_credentials() {
    let app = App::dev();
    let unpruned = |name| {
        let annotation = "metadata:\n  annotations: {sandbox.claimdesk.io/fail: prune-off}\n";
        cache_manifest("payments", name).replace("metadata:\n", annotation)
    };
    let leaky = unpruned("leaky") + "  tags: {url: 'postgres://app:Tr0ub4dor3@db'}\n";
    app.commit(&[("both.yaml", &format!("{}---\n{leaky}", unpruned("cart")))]).await;
    app.until("/v1/resources?health=ready", |it| it["total"] == 2).await;
    app.repo().remove("main", "both.yaml");
    app.until("/v1/resources?drift=not_in_git", |it| it["total"] == 2).await;

    let adoption = |name| with(cache("payments", name), json!({"action": "adopt", "spec": null}));
    let adopted =
        app.post("developer", "/v1/plans?preview=true", &adoption("cart")).await.expect(200);
    assert_eq!(
        (&adopted["errors"], &adopted["changes"][0]["preview"]["parts"]),
        (&json!([]), &json!([]))
    );
    let file = text(&adopted["files"][0]["content"]);
    for word in [
        "uid",
        "status",
        "resourceRefs",
        "finalizers",
        "toolkit.fluxcd.io",
        "compositionRevisionRef",
    ] {
        assert!(!file.contains(word), "{file}");
    }
    assert_eq!(each(&plan(&app, &adoption("leaky")).await["errors"], "code"), ["credential"]);
    assert_eq!(faults(&plan(&app, &adoption("absent")).await), ["name not_found"]);
    assert_eq!(
        faults(&plan(&app, &with(adoption("cart"), json!({"spec": {"replicas": 1}}))).await),
        ["spec unknown_field"]
    );
}
