//! What becomes of each part.

use super::*;
use crate::model::PartAction;

/// The spec is the parts.
fn literal() -> Bench {
    Bench::of(|it| composing(spec(it)["parts"].clone()))
}

fn changing(old: Value, new: Value, live: Value) -> Preview {
    let bench = literal().having([existing("a", "db", with(old.clone(), live))]);
    bench.update(json!({"parts": {"db": old}}), json!({"parts": new}))
}

#[test]
fn a_create_lists_each_part_with_its_fields() {
    let named = json!({"metadata": {"annotations": {"crossplane.io/external-name": "orders"}}});
    let preview = literal()
        .create(json!({"parts": {"db": with(server(json!({"size": 1, "zones": ["a"]})), named)}}));
    assert_says(
        &preview,
        &[
            "create Server db (orders)",
            "    spec.forProvider.size: 1",
            r#"    spec.forProvider.zones: ["a"]"#,
        ],
    );
    assert!(preview.complete && !preview.failed);
}

#[test]
fn an_update_lists_what_changes_and_marks_what_cannot() {
    let side = |size, engine| json!({"parts": {"db": server(json!({"size": size, "engine": engine})), "dns": server(json!({}))}});
    let parts = ["db", "dns"].map(|name| existing("a", name, side(1, "pg")["parts"][name].clone()));
    let bench = literal().having(parts);
    let preview = bench.update(side(1, "pg"), side(2, "my"));
    assert_says(
        &preview,
        &[
            "update Server db (db-1)",
            "    spec.forProvider.size: 1 → 2",
            r#"    spec.forProvider.engine: "pg" → "my" (the provider will refuse this)"#,
        ],
    );
    assert_eq!(
        (&*preview.unchanged[0].name, preview.unchanged.len(), bench.calls.get()),
        ("dns", 1, 3)
    );
}

#[test]
fn what_the_provider_has_filled_in_is_the_value_before() {
    let filled = server(json!({"iops": 3000, "port": 5432}));
    let preview = changing(
        server(json!({})),
        json!({"db": server(json!({"iops": 9000, "port": 5432}))}),
        filled,
    );
    assert_says(&preview, &["update Server db (db-1)", "    spec.forProvider.iops: 3000 → 9000"]);
}

#[test]
fn a_dropped_part_is_deleted_unless_its_policy_on_the_cluster_keeps_it() {
    for (policy, line) in [
        (json!({}), "delete Server db (db-1)"),
        (json!({"deletionPolicy": "Orphan"}), "orphan Server db (db-1)"),
        (json!({"managementPolicies": ["Observe", "Create"]}), "orphan Server db (db-1)"),
    ] {
        assert_says(&changing(server(json!({})), json!({}), json!({"spec": policy})), &[line]);
    }
}

#[test]
fn a_new_name_kind_or_external_name_is_a_new_cloud_resource() {
    let db = server(json!({}));
    let renamed = json!({"metadata": {"annotations": {"crossplane.io/external-name": "new"}}});
    for (new, lines) in [
        (json!({"main": db}), ["delete Server db (db-1)", "create Server main"]),
        (
            json!({"db": with(db.clone(), json!({"kind": "Cluster"}))}),
            ["orphan Server db (db-1)", "create Cluster db"],
        ),
        (
            json!({"db": with(db.clone(), renamed)}),
            ["orphan Server db (db-1)", "create Server db (new)"],
        ),
    ] {
        let preview = changing(db.clone(), new, json!({}));
        assert_eq!(preview.describe(false).lines().collect::<Vec<_>>(), lines);
    }
    let newer = json!({"db": with(db.clone(), json!({"apiVersion": "cloud.m.example.com/v2"}))});
    assert_says(&changing(db, newer, json!({})), &["no part changes"]);
}

#[test]
fn a_fatal_result_refuses_the_new_spec_and_not_one_that_mends_the_old() {
    let picky = |it: &Request| match spec(it)["size"].as_i64() {
        Some(0) => fatal("size must be\npositive"),
        size => composing(json!({"db": server(json!({"size": size}))})),
    };
    let parts = [("db", server(json!({"size": 1, "port": 5}))), ("extra", server(json!({})))];
    let bench = Bench::of(picky).having(parts.map(|(name, it)| existing("a", name, it)));
    let refusal = Refusal { words: "size must be positive".to_owned(), has_lacked: false };
    assert_eq!(bench.try_update(json!({"size": 1}), json!({"size": 0})), Err(refusal));
    let mended = bench.update(json!({"size": 0}), json!({"size": 2}));
    assert_says(
        &mended,
        &[
            "delete Server extra (extra-1)",
            "update Server db (db-1)",
            "    spec.forProvider.size: 1 → 2",
        ],
    );
}

#[test]
fn a_reader_gets_only_the_kind_of_a_part_in_a_namespace_that_is_not_theirs() {
    let part =
        |namespace| with(server(json!({"size": 1})), json!({"metadata": {"namespace": namespace}}));
    let bench = literal()
        .and("xbox", move |_| composing(json!({"ours": part("shop"), "theirs": part("bank")})));
    let preview =
        bench.try_objects(None, with(store(json!({})), json!({"kind": "Box"})), None).unwrap();
    let seen = preview.clone().seen_from(Some("shop"), |_| false);
    assert_says(
        &seen,
        &[
            "create Server ours",
            "    spec.forProvider.size: 1",
            "create a Server in another namespace",
        ],
    );
    assert!(
        !json!(seen).to_string().contains("bank") && seen.parts[1].action == PartAction::Create
    );
    assert_eq!(preview.clone().seen_from(Some("shop"), |it| it == "bank"), preview);
}
