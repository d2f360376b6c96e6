//! From the values of a form to a manifest.

use serde_json::{Value, json};

use super::{FEED, awkward_catalog, inspect};
use crate::support::app::{App, Reply, faults, text, with};

async fn gadgets() -> App {
    App::dev_with(&["--catalog", &awkward_catalog()]).ready().await
}

async fn plan(app: &App, action: &str, product: &str, values: Value) -> Value {
    let values = with(json!({"name": "one", "namespace": "payments"}), values);
    let form = json!({"action": action, "product": product, "values": values});
    app.post("developer", "/v1/backstage/plans", &form).await.expect(200)
}

#[track_caller]
fn spec_of(plan: &Value) -> &Value {
    assert_eq!(plan["errors"], json!([]));
    &plan["changes"][0]["manifest"]["spec"]
}

fn least() -> Value {
    json!({"owner": "me", "parameters": {"zones": []}})
}

#[tokio::test]
async fn what_the_form_library_fills_in_by_itself_stays_out_of_the_manifest() {
    let app = gadgets().await;
    let yaml = app.get("viewer", &format!("{FEED}?kind=Template")).await.expect(200);
    let form = |index: usize, spec: Value| {
        let values = json!({"name": "one", "namespace": "payments", "spec": spec});
        Some(inspect(text(&yaml), &values)?.swap_remove(index))
    };
    let Some(untouched) = form(0, json!({})) else { return };
    assert_eq!(untouched["formErrors"], json!(["/spec/owner required"]));
    let shown = &untouched["values"]["spec"];
    assert_eq!(
        json!([
            shown["port"],
            shown["limits"],
            shown["listeners"][0]["port"],
            shown["parameters"]["size"]
        ]),
        json!(["8080", {"cpu": 2, "memory": 4}, 443, "small"])
    );

    let filled = form(0, json!({"owner": "me"})).unwrap();
    assert_eq!([&filled["formErrors"], &filled["backendErrors"]], [&json!([]); 2]);
    assert_eq!(spec_of(&plan(&app, "create", "gadget", filled["values"].clone()).await), &least());

    let wrong = form(0, json!({"owner": "me", "code": "a1_22", "ratio": 0, "backup": {"days": 1}}))
        .unwrap();
    let mut errors: Vec<_> = wrong["formErrors"].as_array().unwrap().iter().map(text).collect();
    errors.sort_unstable();
    assert_eq!(
        errors,
        ["/spec/backup/bucket dependencies", "/spec/code pattern", "/spec/ratio exclusiveMinimum"]
    );

    let written = json!({"owner": "you", "enabled": false, "port": "web", "parameters": {"size": "large", "zones": ["a"]}});
    app.provision(
        &json!({"product": "gadget", "namespace": "payments", "name": "one", "spec": written}),
    )
    .await;
    let change = form(1, json!({"ratio": 0.5})).unwrap();
    assert_eq!([&change["formErrors"], &change["backendErrors"]], [&json!([]); 2]);
    let planned = plan(&app, "update", "gadget", change["values"].clone()).await;
    assert_eq!(spec_of(&planned), &with(written, json!({"ratio": 0.5})));
}

#[tokio::test]
async fn each_translated_input_gives_the_value_that_was_meant() {
    let app = gadgets().await;
    for (entered, meant) in [
        (json!({"port": "80"}), json!({"port": 80})),
        (json!({"port": "007"}), json!({"port": "007"})),
        (json!({"port": "8080", "ratio": 1, "enabled": true, "values": " \n"}), json!({})),
        (
            json!({"name": "other", "constructor_": "Acme"}),
            json!({"name": "other", "constructor": "Acme"}),
        ),
        (
            json!({"values": "\u{feff}a: 1\r\nb: |\r\n  x\r\n"}),
            json!({"values": {"a": 1, "b": "x\n"}}),
        ),
        (
            json!({"values": "---\n{\"kind\": \"List\", \"items\": [1]}"}),
            json!({"values": {"kind": "List", "items": [1]}}),
        ),
        (
            json!({"values": {"as": "it is"}, "anything": "[1, two]"}),
            json!({"values": {"as": "it is"}, "anything": [1, "two"]}),
        ),
        (
            json!({"chart": {"version": "1", "_more": "repo: x"}}),
            json!({"chart": {"version": "1", "repo": "x"}}),
        ),
        (json!({"backup": {"targets": []}, "source": {}, "tags": {}}), json!({})),
        // It was not filled in beforehand, so somebody typed it.
        (
            json!({"backup": {"bucket": "b", "days": 7}}),
            json!({"backup": {"bucket": "b", "days": 7}}),
        ),
        // Once the object is written, its own default no longer supplies these.
        (
            json!({"limits": {"cpu": 2, "memory": 4, "disk": 9}}),
            json!({"limits": {"cpu": 2, "memory": 4, "disk": 9}}),
        ),
        (json!({"limits": {"memory": 1}}), json!({"limits": {}})),
        (json!({"listeners": []}), json!({"listeners": []})),
        (
            json!({"selector": "app: api", "tags": {"empty": ""}}),
            json!({"selector": {"app": "api"}, "tags": {"empty": ""}}),
        ),
    ] {
        let planned =
            plan(&app, "create", "gadget", json!({"spec": with(least(), entered.clone())})).await;
        assert_eq!(spec_of(&planned), &with(least(), meant), "{entered}");
    }
    for (entered, fault) in [
        (json!({"values": "a: ["}), "spec.values malformed_yaml"),
        (json!({"values": "a: 1\n---\nb: 2"}), "spec.values malformed_yaml"),
        (json!({"values": "a: 1\na: 2"}), "spec.values duplicate_key"),
        (json!({"values": "just text"}), "spec.values wrong_type"),
        (json!({"chart": {"_more": "- a"}}), "spec.chart wrong_type"),
        (json!({"backup": {"days": 1}}), "spec.backup.bucket required"),
        (json!({"prot": 1}), "spec.prot unknown_field"),
    ] {
        let planned = plan(&app, "create", "gadget", json!({"spec": with(least(), entered)})).await;
        assert_eq!(faults(&planned), [fault]);
    }
}

#[tokio::test]
async fn a_change_alters_only_what_was_set_or_named_for_removal() {
    let app = gadgets().await;
    let written = with(
        least(),
        json!({"enabled": false, "tags": {"a": "1", "b.c": "2"}, "values": {"x": 1, "y": 2}}),
    );
    app.provision(
        &json!({"product": "gadget", "namespace": "payments", "name": "one", "spec": written}),
    )
    .await;
    for (values, patch) in [
        (json!({"spec": {"parameters": {"zones": []}, "listeners": []}, "remove": []}), json!({})),
        (
            json!({"spec": {"enabled": true, "tags": {"c": "3"}}}),
            json!({"enabled": true, "tags": {"c": "3"}}),
        ),
        (json!({"spec": {"values": "x: null\nz: 3"}}), json!({"values": {"x": null, "z": 3}})),
        (
            json!({"remove": ["spec.enabled", "spec.tags[\"b.c\"]"]}),
            json!({"enabled": null, "tags": {"b.c": null}}),
        ),
        (json!({"remove": ["spec.backup.days"]}), json!({})),
        (json!({"remove": ["spec.tags", "spec.tags.a"]}), json!({"tags": null})),
        // The cluster has these from the object's default, and must keep them.
        (
            json!({"spec": {"limits": {"disk": 9}}}),
            json!({"limits": {"cpu": 2, "memory": 4, "disk": 9}}),
        ),
    ] {
        let planned = plan(&app, "update", "gadget", values.clone()).await;
        assert_eq!(spec_of(&planned), &with(written.clone(), patch), "{values}");
    }
    for (values, fault) in [
        (json!({"remove": ["spec.enabld"]}), "remove unknown_field"),
        (json!({"remove": ["metadata.name"]}), "remove unknown_field"),
        (json!({"remove": "spec.enabled"}), "remove wrong_type"),
        (json!({"remove": ["spec.enabled"], "spec": {"enabled": true}}), "remove duplicate"),
    ] {
        assert_eq!(faults(&plan(&app, "update", "gadget", values).await), [fault]);
    }
}

#[tokio::test]
async fn the_default_composition_stays_out_and_values_cannot_redirect_a_template() {
    let app = App::dev().ready().await;
    let values = |name| json!({"composition": name, "owner": "", "action": "delete", "product": "network", "spec": {"region": "eu-west-1"}});
    let usual = plan(&app, "create", "postgres", values("postgres-database-aws")).await;
    assert_eq!(spec_of(&usual), &json!({"region": "eu-west-1"}));
    assert_eq!(usual["changes"][0]["manifest"]["kind"], "PostgresDatabase");
    let chosen = plan(&app, "create", "postgres", values("postgres-database-aws-hipaa")).await;
    assert_eq!(
        spec_of(&chosen)["crossplane"],
        json!({"compositionRef": {"name": "postgres-database-aws-hipaa"}})
    );

    let form = json!({"product": "postgres", "values": {"name": "a", "owner": "group:default/admins", "spec": {"region": "eu-west-1"}}});
    app.post("developer", "/v1/backstage/requests", &form).await.expect_problem(403, "forbidden");
    let refusal = app.post("developer", "/v1/backstage/requests", &json!({"values": {}})).await;
    assert!(text(&refusal.expect(422)["detail"]).contains("product"));
}

#[tokio::test]
async fn a_change_that_is_sent_again_after_its_merge_is_the_same_request() {
    let app = App::dev().ready().await;
    let spec = json!({"region": "eu-west-1", "size": "large"});
    app.provision(
        &json!({"product": "valkeycache", "namespace": "payments", "name": "cart", "spec": spec}),
    )
    .await;
    let values = json!({"namespace": "payments", "name": "cart", "remove": ["spec.size"]});
    let form = json!({"action": "update", "product": "valkeycache", "values": values});
    let send = async || {
        let call = app.call("developer", reqwest::Method::POST, "/v1/backstage/requests");
        Reply::to(call.header("idempotency-key", "task").json(&form)).await.expect(202)["request"]
            .take()
    };
    let first = app.until_phase(&app.approve(&send().await).await, "ready").await;
    assert_eq!(send().await["id"], first["id"]);
}
