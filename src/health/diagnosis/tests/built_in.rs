use std::collections::{BTreeMap, BTreeSet};

use strum::IntoEnumIterator;

use super::*;
use crate::manifest;

const SQL: &str = "postgresql.sql.m.crossplane.io/v1alpha1";

fn messages() -> BTreeMap<String, Vec<String>> {
    let document = manifest::read(include_bytes!("messages.yaml")).unwrap().remove(0);
    serde_json::from_value(document.object).unwrap()
}

#[test]
fn every_rule_compiles_and_has_a_message_to_win() {
    BUILT_IN.rules.iter().try_for_each(rule::Rule::check_patterns).unwrap();
    let ids: BTreeSet<_> = BUILT_IN.rules.iter().map(|it| it.id.clone()).collect();
    assert_eq!(ids, messages().into_keys().collect());
    for cause in rule::Cause::iter().filter(|it| *it != rule::Cause::Unknown) {
        assert!(BUILT_IN.rules.iter().any(|it| it.cause == cause), "no rule for {cause}");
    }
}

#[test]
fn each_message_is_won_by_its_rule() {
    let rules = Rules::new(&[]).unwrap();
    let mut wrong = Vec::new();
    for (id, messages) in messages() {
        for message in messages {
            // Some rules are for provider-sql only, and some for GitOps objects only.
            let api_version = if id.starts_with("sql-") { SQL } else { "argoproj.io/v1alpha1" };
            let symptom = Symptom { api_version, ..symptom(&message) };
            let Diagnosis { rule, summary, .. } = rules.diagnose(&symptom, None);
            assert!(summary.len() < 200 && !summary.contains(['\n', '{']), "{summary}");
            wrong.extend((rule.as_ref() != Some(&id)).then(|| format!("{rule:?}: {message}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_no_rule_knows_is_unknown_and_keeps_its_message() {
    for message in ["", "create failed", "update failed: the gremlins\nare back", "é\u{0}\\"] {
        let diagnosis = diagnose(message);
        assert_eq!((diagnosis.cause.as_str(), diagnosis.rule), ("unknown", None), "{message}");
        assert_eq!(diagnosis.message, message);
    }
    let summary = diagnose("create failed: [{0 the gremlins\nare back  []}]").summary;
    assert!(summary.ends_with("no rule knows: the gremlins are back."), "{summary}");
}

#[test]
fn a_keyword_in_a_name_or_a_value_does_not_count() {
    for message in [
        r#"create failed: bucket "forbidden" is on fire"#,
        "create failed: queue (orders-throttled-2) is on fire",
        "create failed: arn:aws:iam::1:role/AccessDenied is on fire",
        "create failed: https://example.com/SubnetNotFound is on fire",
        "create failed: 'QuotaExceeded' is on fire",
        "create failed: the label rate exceeded alarm is on fire",
    ] {
        let diagnosis = diagnose_for(json!({"label": "rate exceeded alarm"}), message);
        assert_eq!(diagnosis.cause, "unknown", "{message}");
    }
    let named = Symptom { name: "immutable", ..symptom("creating immutable: AccessDenied") };
    assert_eq!(Rules::new(&[]).unwrap().diagnose(&named, None).cause, "permission");
}

#[test]
fn the_error_at_the_end_of_a_huge_message_is_found() {
    let message = format!("create failed: {}: VpcLimitExceeded", "é ".repeat(100_000));
    assert_eq!(diagnose(&message).cause, "quota");
}

#[test]
fn a_summary_names_the_thing_but_never_a_credential() {
    let summary = diagnose("InvalidSubnetID.NotFound: no subnet-0a1.").summary;
    assert!(summary.starts_with("The subnet subnet-0a1 does not exist"), "{summary}");
    assert!(diagnose("SubnetNotFound").summary.starts_with("The subnet does not exist"));
    for (secret, message) in [
        ("hunter2", "the password 'hunter2' is already in use"),
        ("hunter2", "'postgres://app:hunter2@db' does not exist"),
        ("AKIAEXAMPLE", "the key 'AKIAEXAMPLE' does not exist"),
        ("hunter2", "the gremlins ate my password: hunter2"),
    ] {
        let summary = diagnose(message).summary;
        assert!(!summary.contains(secret), "{summary}");
    }
}

#[test]
fn a_missing_connection_secret_is_a_dependency_only_where_a_server_writes_it() {
    let message = r#"connect failed: cannot get credentials Secret: Secret "server" not found"#;
    let of_sql = Symptom { api_version: SQL, ..symptom(message) };
    assert_eq!(Rules::new(&[]).unwrap().diagnose(&of_sql, None).cause, "not-found-dependency");
    assert_eq!(diagnose(message).cause, "credentials");
}

#[test]
fn what_a_cluster_refuses_of_a_chart_is_no_fault_of_gitops_or_the_composition() {
    for refusal in [
        r#"error validating "": error validating data: unknown field "size""#,
        "failed to create typed patch object: .spec.size: field not declared in schema",
    ] {
        let message = format!("create failed: failed to install release: {refusal}");
        let diagnosis = diagnose_for(json!({"size": 3}), &message);
        assert_eq!(diagnosis.cause, "invalid-parameter", "{message}");
        assert_eq!(diagnosis.field.unwrap().to_string(), "spec.size");
    }
}
