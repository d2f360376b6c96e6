//! An update that Crossplane calls finished while the cloud is still at it.

use super::*;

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

#[test]
fn a_new_tag_is_awaited_until_the_cloud_reports_it() {
    let tags = |more| json!({"tags": with(json!({"team": "shop"}), more)});
    let (old, new) = (tags(json!({})), tags(json!({"tier": "gold"})));
    let db = instance(1, old.clone(), old.clone());
    let mut cluster = Cluster::patient(&[&db, &instance(2, new.clone(), old)]);
    assert_eq!(cluster.verdict(&db, 60), "progressing transient Nobody Instance/db");
    cluster.write(&instance(2, new.clone(), new), 61);
    assert_eq!(cluster.verdict(&db, 61), "ready");
}

#[test]
fn a_first_value_is_awaited_briefly_where_the_cloud_may_never_report_it() {
    for (wanted, reported) in [
        (json!({"healthCheckId": "hc-1"}), json!({"healthCheckId": ""})),
        (json!({"options": {"a": "1", "b": "2"}}), json!({"options": {"a": "1"}})),
    ] {
        let db = instance(1, reported.clone(), reported.clone());
        let mut cluster = Cluster::patient(&[&db, &instance(2, wanted, reported)]);
        assert_eq!(cluster.verdict(&db, 1), "progressing transient Nobody Instance/db");
        assert_eq!(cluster.verdict(&db, 2), "ready");
    }
}

#[test]
fn a_change_that_waits_for_the_maintenance_window_is_pending_for_a_week() {
    const WINDOW: &str = "sun:03:00-sun:04:00";
    let resized = |settings: Value| {
        let side = |class| with(settings.clone(), json!({"class": class}));
        let db = instance(1, side("small"), side("small"));
        (Cluster::of(&[&db, &instance(2, side("large"), side("small"))]), db)
    };
    let (mut cluster, db) = resized(json!({"maintenanceWindow": WINDOW}));
    let status = cluster.tree(&db, &[], 7 * 24 * 60).status;
    assert_eq!(told(&status), "progressing transient Nobody Instance/db");
    assert!(status.diagnosis.unwrap().summary.ends_with(&format!("maintenance window {WINDOW}")));
    assert_eq!(cluster.verdict(&db, 8 * 24 * 60), "failing unknown Platform Instance/db");

    for (settings, expected) in [
        (json!({"applyImmediately": false}), "progressing"),
        (json!({"applyImmediately": true, "maintenanceWindow": WINDOW}), "failing"),
        (json!({"maintenanceWindow": {"day": 7}}), "failing"),
    ] {
        let (mut cluster, db) = resized(settings.clone());
        assert!(cluster.verdict(&db, 180).starts_with(expected), "{settings}");
    }
}

#[test]
fn the_fields_that_nothing_confirms_are_named() {
    let old = json!({"spec": {"size": "small", "encoding": "UTF8", "limit": 5}});
    let reported = |class| json!({"class": class});
    let before = instance(1, json!({"class": "t.small", "encoding": "UTF8"}), reported("t.small"));
    let root = composite("db", ready(), &[&before]);
    let baselines = Cluster::of(&[&root, &before]).tree(&root, &[], 0).baselines().collect();
    let unverified = |spec: Value, after: &Value| {
        let new = with(old.clone(), json!({"spec": spec}));
        let tree = Cluster::of(&[&root, after]).tree(&root, &[], 0);
        let fields = unverified_fields(&old, &new, &tree, &baselines);
        fields.iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    let after = |encoding| {
        instance(2, json!({"class": "t.large", "encoding": encoding}), reported("t.large"))
    };

    assert_eq!(unverified(json!({"size": "large"}), &after("UTF8")), [""; 0]);
    assert_eq!(unverified(json!({"size": "large"}), &before), ["spec.size"]);
    assert_eq!(unverified(json!({"size": "large", "limit": null}), &after("UTF8")), ["spec.limit"]);
    let both = json!({"size": "large", "encoding": "LATIN1"});
    assert_eq!(unverified(both.clone(), &after("LATIN1")), ["spec.encoding"]);
    assert_eq!(unverified(both, &after("iso-8859-1")), ["spec.size", "spec.encoding"]);
}
