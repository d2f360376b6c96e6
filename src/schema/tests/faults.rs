use serde_json::json;

use super::{compile, create, lines, manifest, update};

const CLUSTER: &str = r#"
required: [region]
properties:
  region: {type: string, enum: [eu-west-1, us-east-1]}
  version: {type: string}
  replicas: {type: integer, minimum: 1, default: 2}
  token: {type: string, maxLength: 4, pattern: '^\d+$'}
  zones: {type: array, x-kubernetes-list-type: set, items: {type: string}}
  backup: {type: object, default: {}, properties: {days: {type: integer, default: 7}}}
"#;

#[test]
fn every_fault_comes_at_once_with_its_field_and_a_hint() {
    let spec = json!({"regoin": "x", "days": 1, "replicas": "3", "zones": ["a", "b", "a"]});
    assert_eq!(
        lines(&create(CLUSTER, spec).errors),
        [
            r#"[unknown_field] spec.regoin: is not a known field (did you mean "region"?)"#,
            "[unknown_field] spec.days: is not a known field (did you mean spec.backup.days?)",
            "[wrong_type] spec.replicas: must be a whole number, not a string (remove the quotes)",
            "[duplicate] spec.zones[2]: repeats item 0",
            r#"[required] spec.region: is required (choose one of "eu-west-1", "us-east-1")"#,
        ]
    );
}

#[test]
fn no_message_shows_a_value() {
    let spec = json!({"region": "eu-west1", "version": 1.30, "token": "hunter2"});
    assert_eq!(
        lines(&create(CLUSTER, spec).errors),
        [
            "[wrong_type] spec.version: must be a string, not a number \
             (quote it, so that it stays exactly as written)",
            r#"[invalid_value] spec.region: must be one of "eu-west-1", "us-east-1" (did you mean "eu-west-1"?)"#,
            "[out_of_range] spec.token: must have at most 4 characters, but has 7",
            r"[invalid_value] spec.token: must match the pattern ^\d+$",
        ]
    );
}

#[test]
fn defaults_fill_what_is_missing_or_null() {
    let verdict = create(CLUSTER, json!({"region": "eu-west-1", "replicas": null}));
    assert_eq!(verdict.errors, []);
    let effective = json!({"region": "eu-west-1", "replicas": 2, "backup": {"days": 7}});
    assert_eq!(verdict.effective, manifest(effective));
}

#[test]
fn status_is_dropped_unless_it_is_an_ordinary_field() {
    let mut object = manifest(json!({}));
    object["status"] = json!({"count": 0});
    let verdict = compile("{}").unwrap().check(&object, None);
    assert_eq!((verdict.errors, verdict.effective), (vec![], manifest(json!({}))));

    let verdict = compile("{}").unwrap().keeping_status(true).check(&object, None);
    assert_eq!(lines(&verdict.errors), ["[out_of_range] status.count: must be at least 1"]);
}

#[test]
fn an_old_fault_is_a_warning_until_its_value_changes() {
    let spec = |replicas, version| json!({"region": "eu-west-1", "replicas": replicas, "version": version});
    let kept = update(CLUSTER, spec(0, "1"), spec(0, "2"));
    assert_eq!(kept.errors, []);
    assert_eq!(
        lines(&kept.warnings),
        ["[out_of_range] spec.replicas: must be at least 1 \
          (the cluster lets this stand until the value is changed)"]
    );
    assert!(!kept.needs_review);
    assert_eq!(update(CLUSTER, spec(0, "1"), spec(-1, "1")).errors.len(), 1);
}

#[test]
fn an_update_that_empties_an_object_is_told_why_it_fails() {
    let schema = "properties: {a: {type: string}, tags: {type: object, additionalProperties: {type: string}}}";
    let old = || json!({"a": "b", "tags": {"team": "payments"}});
    assert_eq!(
        lines(&update(schema, old(), json!({"a": "b", "tags": {}})).errors),
        ["[invalid_value] spec.tags: cannot be emptied by an update: server-side apply turns it \
          into null (leave the field out instead, or keep something in it)"]
    );
    assert_eq!(update(schema, old(), json!({"a": "b"})).errors, []);
}

#[test]
fn faults_are_capped_without_hiding_one_behind_forgiven_ones() {
    let schema = "properties: {list: {type: array, items: {type: integer, minimum: 1}}, \
                               last: {type: integer, minimum: 1}}";
    let spec = |last| json!({"list": vec![0; 5000], "last": last});
    assert_eq!(create(schema, spec(1)).errors.len(), 1000);
    let verdict = update(schema, spec(1), spec(0));
    assert_eq!(lines(&verdict.errors), ["[out_of_range] spec.last: must be at least 1"]);
    assert_eq!(verdict.warnings.len(), 1000);
}

#[test]
fn annotations_are_limited_in_bytes() {
    let errors_with = |characters| {
        let mut object = manifest(json!({}));
        object["metadata"]["annotations"] = json!({"ab": "é".repeat(characters)});
        lines(&compile("{}").unwrap().check(&object, None).errors)
    };
    assert!(errors_with(131_071).is_empty());
    assert_eq!(
        errors_with(131_072),
        ["[out_of_range] metadata.annotations: must hold at most 262144 bytes, but hold 262146"]
    );
}

#[test]
fn alternatives_say_what_would_satisfy_them() {
    let schema = "{properties: {a: {type: string}, b: {type: string}}, \
                   oneOf: [{required: [a]}, {required: [b]}]}";
    assert_eq!(
        lines(&create(schema, json!({})).errors),
        ["[invalid_value] spec: fits none of the allowed forms \
          (either spec.a is required, or spec.b is required)"]
    );
    assert_eq!(
        lines(&create(schema, json!({"a": "", "b": ""})).errors),
        [
            "[invalid_value] spec: fits several forms, but must fit exactly one (set only one of a, b)"
        ]
    );
}

#[test]
fn what_is_no_manifest_at_all_is_refused() {
    let schema = compile(CLUSTER).unwrap();
    for object in [json!(null), json!([]), json!("a"), json!({}), json!({"metadata": 1})] {
        assert!(!schema.check(&object, Some(&json!(1))).errors.is_empty(), "{object}");
    }
}

#[test]
fn a_faulty_schema_is_refused_with_the_place_of_each_fault() {
    let faults = compile("properties: {a: {pattern: '(?!x)'}, b: {type: array}}").unwrap_err();
    let fields: Vec<_> = faults.iter().map(|fault| fault.field.to_string()).collect();
    let place = |rest| format!("properties.spec.properties.{rest}");
    assert_eq!(fields, ["a.pattern", "a.type", "b.items"].map(place));
}
