//! Functions that do not come to an end, or answer nonsense.

use super::*;

#[track_caller]
fn assert_fails(bench: &Bench, why: &str) {
    let preview = bench.create(json!({}));
    assert_eq!(
        (preview.failed, preview.complete, preview.why.as_deref()),
        (true, false, Some(why))
    );
}

#[test]
fn requirements_have_to_settle() {
    let count = Cell::new(0);
    let bench = Bench::of(move |_| {
        let resources =
            [(count.replace(count.get() + 1).to_string(), Selector::of_kind("v1", "Pod"))].into();
        Response {
            requirements: Some(Requirements { resources, ..Default::default() }),
            ..Default::default()
        }
    });
    assert_fails(&bench, "the step compose still asks for other resources after 6 calls");
}

#[test]
fn composites_may_not_nest_or_spread_for_ever() {
    let nested = json!({"apiVersion": "example.com/v1", "kind": "Store", "spec": {}});
    let (one, many) = (
        json!({"inner": nested}),
        Value::from_iter((0..40).map(|it| (it.to_string(), nested.clone()))),
    );
    assert_fails(
        &Bench::of(move |_| composing(one.clone())),
        "composites are nested more than 8 deep",
    );
    let wide = Bench::of(move |it| {
        let name = it.observed.composite.object["metadata"]["annotations"]
            .get("crossplane.io/composition-resource-name");
        let is_leaf = it.observed.composite.object["metadata"]["ownerReferences"][0]["name"] != "a"
            && name.is_some();
        composing(if is_leaf { json!({}) } else { many.clone() })
    });
    assert_fails(&wide, "it takes more than 1000 calls to functions");
}

#[test]
fn stages_end() {
    let bench = Bench::of(|it| {
        composing(
            (0..=it.observed.parts.len()).map(|it| (it.to_string(), server(json!({})))).collect(),
        )
    });
    let preview = bench.create(json!({}));
    assert!(preview.why.unwrap().ends_with("has not come to rest after 16 of them"));
    assert_eq!(bench.calls.get(), 17);
}

#[test]
fn a_part_has_to_be_an_object() {
    for part in [
        json!({}),
        with(server(json!({})), json!({"metadata": "a"})),
        with(server(json!({})), json!({"metadata": {"labels": 1}})),
    ] {
        assert_fails(
            &Bench::of(move |_| composing(json!({"db": part}))),
            "the part db is no Kubernetes object",
        );
    }
    for odd in [
        json!({"spec": 1}),
        json!({"status": "a"}),
        json!({"metadata": {"ownerReferences": 1, "name": 2}}),
    ] {
        let bench =
            Bench::of(move |_| composing(json!({"db": with(server(json!({})), odd.clone())})));
        assert_eq!(bench.create(json!({})).parts.len(), 1);
    }
}

#[test]
fn fields_beyond_the_limit_are_counted() {
    let settings: Value = (0..2500).map(|it| (format!("f{it}"), it)).collect();
    let preview =
        Bench::of(move |_| composing(json!({"db": server(settings.clone())}))).create(json!({}));
    assert_eq!(
        (preview.parts[0].fields.len(), preview.why.unwrap()),
        (2000, "only 2000 of its 2500 fields are listed".to_owned())
    );
}
