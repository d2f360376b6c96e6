//! An update that Crossplane calls finished while the cloud is still at it.

use super::*;

fn instance(generation: i64, wanted: Value, reported: Value) -> Value {
    let patch = json!({"metadata": {"generation": generation}, "spec": {"forProvider": wanted}, "status": {"atProvider": reported}});
    with(managed("db", ready()), patch)
}

/// The cloud has always written the window its own way.
fn sized(generation: i64, wanted: &str, reported: &str) -> Value {
    instance(
        generation,
        json!({"class": wanted, "window": "3am"}),
        json!({"class": reported, "window": "03:00"}),
    )
}

#[test]
fn a_changed_field_is_awaited_until_the_cloud_reports_it() {
    let db = sized(1, "small", "small");
    let mut cluster = Cluster::of(&[&db]);
    assert_eq!(cluster.verdict(&db, 0), "ready");
    for minute in [10, 20] {
        cluster.write(&sized(2, "large", "small"), minute);
        assert_eq!(cluster.verdict(&db, minute), "progressing transient Nobody Instance/db");
    }
    assert_eq!(
        cluster.tree(&db, &[], 20).status.diagnosis.unwrap().summary,
        r#"Instance/db asks for "large" in spec.forProvider.class, and the cloud still reports "small""#
    );
    assert_eq!(cluster.verdict(&db, 130), "failing unknown Platform Instance/db");
    cluster.write(&sized(2, "large", "large"), 140);
    assert_eq!(cluster.verdict(&db, 140), "ready");
}

#[test]
fn a_change_that_the_policies_forbid_fails_at_once() {
    let observed =
        |object| with(object, json!({"spec": {"managementPolicies": ["Observe", "Create"]}}));
    let db = observed(sized(1, "small", "small"));
    assert_eq!(
        verdict(&[&db, &observed(sized(2, "large", "small"))]),
        "failing composition Platform Instance/db"
    );
}

#[test]
fn the_first_report_of_a_new_resource_is_no_update() {
    let db = instance(1, json!({"window": "3am"}), json!({}));
    assert_eq!(verdict(&[&db, &sized(2, "small", "small")]), "ready");
}

#[test]
fn a_clouds_own_spelling_is_no_mismatch() {
    for (wanted, reported, agree) in [
        (json!("16"), json!("16.3"), true),
        (json!("1"), json!("16.3"), false),
        (json!("db.r6g"), json!("db.r6g.large"), false),
        (json!("Mon:03:00"), json!("mon:03:00"), true),
        (json!("example.com"), json!("example.com."), true),
        (json!("key"), json!("arn:aws:kms:eu-west-1:1:alias/key"), true),
        (json!(r#"{"a": 1, "b": 2}"#), json!(r#"{"b":2,"a":1}"#), true),
        (json!(20), json!(20.0), true),
        (json!("true"), json!(true), true),
        (json!(20), json!(30), false),
        (json!(["a", "b"]), json!(["b", "a"]), true),
        (json!(["a"]), json!(["a", "b"]), false),
        (json!([{"max": 3}]), json!([{"max": 3, "min": 1}]), true),
        (json!([{"max": 5}]), json!([{"max": 3, "min": 1}]), false),
        (json!("unreported"), json!(null), true),
    ] {
        let db = instance(1, json!({"it": wanted}), json!({"it": reported}));
        assert_eq!(
            Object::read(&db, None, at(0)).cloud.mismatches.is_empty(),
            agree,
            "{wanted} and {reported}"
        );
    }
}
