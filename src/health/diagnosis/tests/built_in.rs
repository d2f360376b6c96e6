use std::collections::{BTreeMap, BTreeSet};

use strum::IntoEnumIterator;

use super::*;
use crate::{manifest, needs};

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
            // Some rules are for GitOps objects only, and none is for anything else only.
            let symptom = Symptom { api_version: "argoproj.io/v1alpha1", ..symptom(&message) };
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
fn nine_in_ten_reported_failures_get_their_cause() {
    let Some(folder) = needs::shared("failures") else { return };
    let read = |name| std::fs::read_to_string(folder.join(name)).unwrap();
    let lines = read("crossplane.jsonl") + &read("cloud.jsonl");
    let rules = Rules::new(&[]).unwrap();
    let mut wrong = Vec::new();
    for line in lines.lines() {
        let failure: Value = serde_json::from_str(line).unwrap();
        let text = |key| failure[key].as_str().unwrap_or_default();
        let (kind, group) = text("kind").split_once('.').unwrap_or((text("kind"), "example.com"));
        let api_version = &format!("{group}/v1");
        let reason = failure["reason"].as_str().unwrap_or(text("condition_type"));
        let symptom = Symptom { api_version, kind, reason, ..symptom(text("message")) };
        let Diagnosis { cause, rule, .. } = rules.diagnose(&symptom, None);
        wrong.extend((cause != text("cause")).then(|| format!("{rule:?}: {line}")));
    }
    let total = lines.lines().count();
    println!("{} of {total} are right\n{}", total - wrong.len(), wrong.join("\n"));
    assert!(total > 0 && wrong.len() * 10 <= total);
}
