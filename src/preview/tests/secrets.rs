//! Secrets are never read, and their absence deletes nothing.

use super::*;

fn secret(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "data": data})
}

#[test]
fn a_part_that_waits_for_a_composed_secret_is_updated() {
    let bench = Bench::of(|it| {
        let password = observed(it, "login")["data"]["password"].as_str();
        let db = password.map(|_| server(json!({"size": spec(it)["size"]})));
        composing(
            json!({"login": secret(json!({"password": password.unwrap_or("bmV3")})), "db": db}),
        )
    });
    let bench = bench.having([
        existing("a", "login", secret(json!({}))),
        existing("a", "db", server(json!({"size": 1}))),
    ]);
    let preview = bench.update(json!({"size": 1}), json!({"size": 2}));
    assert_says(&preview, &["update Server db (db-1)", "    spec.forProvider.size: 1 → 2"]);
}

#[test]
fn a_key_of_a_connection_secret_gets_a_stand_in_if_the_composition_names_it() {
    let source =
        with(server(json!({})), json!({"spec": {"writeConnectionSecretToRef": {"name": "ca"}}}));
    let parts =
        [existing("a", "ca", source.clone()), existing("a", "db", server(json!({"size": 1})))];
    let mut bench = Bench::of(move |it| {
        let has_key = it.observed.parts["ca"].connection_details.contains_key("signing_request");
        composing(
            json!({"ca": source, "db": has_key.then(|| server(json!({"size": spec(it)["size"]})))}),
        )
    })
    .having(parts);
    let unseen = "incomplete: neither spec composes 1 of the existing parts here, perhaps for want of a Secret";
    assert_says(&bench.update(json!({"size": 1}), json!({"size": 2})), &[unseen]);

    for template in [
        r#"{{ dig "ca" "connectionDetails" "signing_request" "" . }}"#,
        "{{ $ca.connectionDetails.signing_request }}",
    ] {
        bench.step = json!({"input": {"template": template}});
        let preview = bench.update(json!({"size": 1}), json!({"size": 2}));
        assert_says(&preview, &["update Server db (db-1)", "    spec.forProvider.size: 1 → 2"]);
    }
}

#[test]
fn a_step_that_needs_credentials_gets_stand_ins_and_cannot_refuse_the_request() {
    let step = json!({"credentials": [{"name": "cloud", "source": "Secret"}]});
    let bench = Bench {
        step,
        ..Bench::of(|it| fatal(std::str::from_utf8(&it.credentials["cloud"]["token"]).unwrap()))
    };
    assert_says(
        &bench.create(json!({})),
        &[
            r#"the preview failed: a function says "secret-stand-in""#,
            "the preview failed: the step compose needs credentials, and got stand-ins",
        ],
    );
}

#[test]
fn a_required_secret_is_a_stand_in() {
    let bench = Bench::of(|it| {
        let selector =
            Selector { name: Some("key".to_owned()), ..Selector::of_kind("v1", "Secret") };
        let resources = [("key".to_owned(), selector)].into();
        let db = it
            .resources
            .get("key")
            .map(|found| server(json!({"name": found[0]["metadata"]["name"]})));
        Response {
            requirements: Some(Requirements { resources, ..Default::default() }),
            ..composing(json!({"db": db}))
        }
    });
    assert_says(
        &bench.create(json!({})),
        &[
            "incomplete: a function asks for a Secret, and got a stand-in",
            "create Server db",
            r#"    spec.forProvider.name: "key""#,
        ],
    );
}

#[test]
fn no_value_is_shown_that_may_be_a_secret() {
    let bench = Bench::of(|it| {
        let mark = &spec(it)["mark"];
        let settings = json!({
            "masterPassword": mark, "environment": {"DB": mark}, "set": [{"name": "auth.token", "value": mark}],
            "policy": json!({"key": mark}).to_string(), "url": format!("postgres://app:{}@db", mark.as_str().unwrap()),
            "manifest": {"kind": "ConfigMap", "data": {"a": mark}},
        });
        composing(
            json!({"login": with(secret(json!({"a": mark})), json!({"stringData": {"b": mark}})), "db": server(settings)}),
        )
    });
    for preview in [
        bench.create(json!({"mark": "MARK1"})),
        bench.update(json!({"mark": "MARK1"}), json!({"mark": "MARK2"})),
    ] {
        assert!(!json!(preview).to_string().contains("MARK"), "{}", preview.describe(true));
        let hidden = preview
            .parts
            .iter()
            .flat_map(|it| &it.fields)
            .filter(|it| it.after.to_string().contains('…'));
        assert_eq!(hidden.count(), 8);
    }
}
