use super::*;

const FREEZE: &str = "\
rules:
  - id: change-freeze
    cause: permission
    whoActs: nobody
    rank: fallback
    patterns: ['freeze\\.example\\.com']
    subject: ['until (\\w+)']
    summary: |
      {resource} is frozen
      until {subject}.
";

fn rules(text: &str) -> anyhow::Result<Rules> {
    Rules::new(&[("ours.yaml".to_owned(), text.into())])
}

#[test]
fn an_operators_rule_comes_first_however_its_file_is_saved() {
    let message = r#"webhook "freeze.example.com" says until Monday: Throttling"#;
    for text in [FREEZE.to_owned(), format!("\u{feff}---\r\n{}", FREEZE.replace('\n', "\r\n"))] {
        let rules = rules(&text).unwrap();
        let diagnosis = rules.diagnose(&symptom(message), None);
        assert_eq!(diagnosis.rule.unwrap(), "change-freeze");
        assert_eq!(diagnosis.summary, "Instance/db is frozen until Monday.");
        assert_eq!(rules.diagnose(&symptom("Throttling"), None).cause, "throttling");
    }
}

#[test]
fn a_rule_can_be_kept_to_some_kinds() {
    for (kinds, cause) in [("Instance.rds.*", "permission"), ("*.gcp.*", "unknown")] {
        let rules = rules(&format!("{FREEZE}    kinds: ['{kinds}']\n")).unwrap();
        assert_eq!(rules.diagnose(&symptom("freeze.example.com"), None).cause, cause);
    }
}

#[test]
fn a_bad_file_is_refused_with_the_file_the_rule_and_the_cause() {
    let pattern = r"['freeze\.example\.com']";
    for (old, new, expected) in [
        ("permission", "rights", "rule change-freeze: cause: unknown variant `rights`"),
        ("whoActs", "who", "rule change-freeze: who: unknown field `who`"),
        ("id: change-freeze\n    ", "", "rule 1: missing field `id`"),
        (pattern, "['(a']", "rule change-freeze: codes and patterns: regex parse error"),
        (pattern, "['a|']", "rule change-freeze: codes and patterns: `a|` matches every message"),
        (pattern, "[]", "rule change-freeze: give at least one of"),
        (r"(\w+)", "x", "rule change-freeze: subject: `until x` has no group"),
        ("{resource}", "{name}", "rule change-freeze: summary: only {resource} and {subject}"),
        ("rules:", "rule:", "rule: unknown field `rule`"),
        ("rules:\n", "", "expected a map with the key `rules`"),
        (pattern, "['a", "line "),
    ] {
        let error = format!("{:#}", rules(&FREEZE.replace(old, new)).err().unwrap());
        assert!(error.starts_with(&format!("ours.yaml: {expected}")), "{error}");
    }
    let twice = rules(&format!("{FREEZE}---\n{FREEZE}")).err().unwrap();
    assert!(twice.to_string().ends_with("ours.yaml has a rule with this id already"), "{twice}");
}
