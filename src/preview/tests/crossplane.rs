//! What Crossplane does around the functions: requirements, nesting, claims and revisions.

use super::*;

fn settings(namespace: &str, name: &str, zone: &str) -> Value {
    let metadata = json!({"name": name, "namespace": namespace, "labels": {"for": "store"}});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"zone": zone}})
}

fn requiring(selector: Selector) -> Bench {
    Bench::of(move |it| {
        let zones = it.resources.get("maps").map(|all| Value::from_iter(all.iter().map(|it| it["data"]["zone"].clone())));
        let db = server(json!({"zones": zones, "schema": it.schemas.get("own"), "rounds": it.context["rounds"]}));
        let requirements = Requirements {
            resources: [("maps".to_owned(), selector.clone())].into(),
            schemas: [("own".to_owned(), Selector::of_kind("v1", "Pod"))].into(),
            ..Default::default()
        };
        Response { requirements: Some(requirements), context: json!({"rounds": 1}), ..composing(json!({"db": db})) }
    })
    .having([settings("shop", "b", "y"), settings("shop", "a", "x"), settings("bank", "c", "z")])
}

#[test]
fn requirements_are_supplied_in_order_with_the_context_of_the_round_before() {
    let labels = [("for".to_owned(), "store".to_owned())].into();
    let selector = Selector {
        labels,
        namespace: Some("shop".to_owned()),
        ..Selector::of_kind("v1", "ConfigMap")
    };
    assert_says(
        &requiring(selector).create(json!({})).seen_from(Some("shop"), |_| false),
        &[
            "create Server db",
            r#"    spec.forProvider.zones: ["x","y"]"#,
            r#"    spec.forProvider.schema.title: "Pod""#,
            "    spec.forProvider.rounds: 1",
        ],
    );
}

#[test]
fn what_is_read_in_another_namespace_hides_the_values_from_who_may_not_read_there() {
    let preview = requiring(Selector::of_kind("v1", "ConfigMap")).create(json!({}));
    let shown = |sees| json!(preview.clone().seen_from(Some("shop"), |_| sees)).to_string();
    assert!(shown(true).contains(r#"["z","x","y"]"#));
    assert!(!shown(false).contains(r#""z""#) && !shown(false).contains("bank"));
}

#[test]
fn what_a_step_declares_is_there_at_its_first_call() {
    let wanted = json!({"requirementName": "map", "apiVersion": "v1", "kind": "ConfigMap", "namespace": "shop", "name": "a"});
    let bench =
        Bench::of(|it| composing(json!({"db": server(it.resources["map"][0]["data"].clone())})));
    let bench = Bench { step: json!({"requirements": {"requiredResources": [wanted]}}), ..bench };
    let preview = bench.having([settings("shop", "a", "x")]).create(json!({}));
    assert_says(&preview, &["create Server db", r#"    spec.forProvider.zone: "x""#]);
}

#[test]
fn a_nested_composite_gets_its_defaults_and_takes_its_parts_with_it() {
    let disk = |size: &Value| json!({"apiVersion": "example.com/v1", "kind": "Disk", "spec": {"size": size}});
    let bench = Bench::of(move |it| composing(json!({"disk": spec(it).get("size").map(disk)})));
    let bench = bench.and("disk", |it| {
        composing(
            json!({"volume": server(json!({"size": spec(it)["size"], "tier": spec(it)["tier"]}))}),
        )
    });
    assert_says(
        &bench.create(json!({"size": 1})),
        &[
            "create Disk disk",
            "    spec.size: 1",
            "create Server disk/volume",
            "    spec.forProvider.size: 1",
            r#"    spec.forProvider.tier: "slow""#,
        ],
    );

    let volume = existing("d", "volume", server(json!({"size": 1, "tier": "slow"})));
    let state = json!({"metadata": {"uid": "d"}, "spec": {"crossplane": {"resourceRefs": [reference(&volume)]}}});
    let bench = bench.having([existing("a", "disk", with(disk(&json!(1)), state)), volume]);
    assert_says(
        &bench.update(json!({"size": 1}), json!({"size": 2})),
        &[
            "update Disk disk (disk-1)",
            "    spec.size: 1 → 2",
            "update Server disk/volume (volume-1)",
            "    spec.forProvider.size: 1 → 2",
        ],
    );
    assert_says(
        &bench.update(json!({"size": 1}), json!({})),
        &["delete Disk disk (disk-1)", "delete Server disk/volume (volume-1)"],
    );
}

#[test]
fn a_claim_is_laid_over_its_composite() {
    let claim = |size| {
        with(
            store(json!({"size": size, "compositeDeletePolicy": "Foreground"})),
            json!({"kind": "Box"}),
        )
    };
    let db = with(
        existing("x", "db", server(json!({"size": 1}))),
        json!({"metadata": {"namespace": null}}),
    );
    let composite = json!({"apiVersion": "example.com/v1", "kind": "XBox", "metadata": {"name": "a-7k2", "uid": "x"},
        "spec": {"size": 1, "resourceRefs": [reference(&db)]}});
    let live = with(claim(1), json!({"spec": {"resourceRef": reference(&composite)}}));
    let bench = Bench::of(|_| unreachable!()).having([composite, db]).and("xbox", |it| {
        let composite = &it.observed.composite.object;
        assert_eq!([&composite["kind"], &composite["metadata"]["name"]], ["XBox", "a-7k2"]);
        assert_eq!(composite["metadata"]["labels"]["crossplane.io/claim-namespace"], "shop");
        assert!(spec(it)["claimRef"]["name"] == "a" && spec(it)["compositeDeletePolicy"].is_null());
        composing(json!({"db": server(json!({"size": spec(it)["size"]}))}))
    });
    let preview = bench.try_objects(Some(claim(1)), claim(2), Some(live)).unwrap();
    assert_says(&preview, &["update Server db (db-1)", "    spec.forProvider.size: 1 → 2"]);
}

#[test]
fn a_pinned_or_selected_revision_is_run_in_the_place_of_the_composition() {
    let revision = |name: &str, number, channel| {
        let labels = json!({"crossplane.io/composition-name": "store", "channel": channel});
        let steps =
            json!([{"step": "compose", "functionRef": {"name": "store"}, "input": {"part": name}}]);
        let own = json!({"kind": "CompositionRevision", "metadata": {"name": name, "labels": labels},
            "spec": {"revision": number, "pipeline": steps}});
        with(composition("Store"), own)
    };
    let bench = Bench::of(|it| {
        composing(json!({it.input["part"].as_str().unwrap_or("newest"): server(json!({}))}))
    });
    let bench = bench.having([
        revision("r1", 1, "stable"),
        revision("r2", 2, "stable"),
        revision("r3", 3, "edge"),
    ]);
    let pinned = |policy| json!({"crossplane": {"compositionUpdatePolicy": policy, "compositionRevisionRef": {"name": "r1"}}});
    let stable = json!({"crossplane": {"compositionRevisionSelector": {"matchLabels": {"channel": "stable"}}}});
    assert_says(&bench.update(pinned("Manual"), stable), &["delete Server r1", "create Server r2"]);
    assert_says(
        &bench.update(pinned("Manual"), pinned("Automatic")),
        &["delete Server r1", "create Server newest"],
    );
}

#[test]
fn a_schema_comes_with_its_references_resolved() {
    let kind = json!([{"group": "", "version": "v1", "kind": "Pod"}]);
    let to = |name| json!({"allOf": [{"$ref": format!("#/components/schemas/{name}")}]});
    let schemas = json!({"Pod": {"x-kubernetes-group-version-kind": kind, "properties": {"spec": to("Spec")}},
        "Spec": {"properties": {"owner": to("Pod")}}});
    let document = json!({"components": {"schemas": schemas}});
    let schema = schema_in(&document, &Selector::of_kind("v1", "Pod")).unwrap();
    assert_eq!(
        schema["properties"],
        json!({"spec": {"properties": {"owner": {"type": "object"}}}})
    );
    assert_eq!(schema_in(&document, &Selector::of_kind("v2", "Pod")), None);
}
