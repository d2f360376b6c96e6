use serde_json::{Value, json};

use super::{compile, create, lines};
use crate::model::Code;
use crate::schema::Verdict;

fn schema_with(rules: Value) -> String {
    let numbers = json!({"type": "array", "items": {"type": "integer"}});
    let properties =
        json!({"min": {"type": "integer"}, "text": {"type": "string"}, "list": numbers});
    json!({"properties": properties, "x-kubernetes-validations": rules}).to_string()
}

fn run(rule: &str, spec: Value) -> Verdict {
    create(&schema_with(json!([{"rule": rule}])), spec)
}

fn codes(verdict: &Verdict) -> Vec<Code> {
    verdict.errors.iter().chain(&verdict.warnings).map(|fault| fault.code).collect()
}

#[test]
fn a_failure_has_the_rules_message_reason_and_field() {
    let rules = json!([
        {"rule": "self.min > 1"},
        {"rule": "false", "message": "plain", "reason": "FieldValueForbidden", "fieldPath": ".min"},
        {"rule": "false", "messageExpression": "'%d is small'.format([self.min])"},
        {"rule": "false", "messageExpression": "self.text", "message": "fallback"},
    ]);
    assert_eq!(
        lines(&create(&schema_with(rules), json!({"min": 1})).errors),
        [
            "[rule_failed] spec: must satisfy the rule self.min > 1",
            "[forbidden] spec.min: plain",
            "[rule_failed] spec: 1 is small",
            "[rule_failed] spec: fallback",
        ]
    );
}

#[test]
fn a_rule_that_ends_in_an_error_is_an_error() {
    assert_eq!(
        lines(&run("self.min > 1", json!({})).errors),
        ["[rule_failed] spec: makes the rule self.min > 1 end in an error: no such key: min"]
    );
}

#[test]
fn rules_still_run_beside_other_faults_but_do_not_repeat_them() {
    let rules = json!([{"rule": "self.min > 1"}, {"rule": "self.text == 'a'"}]);
    let verdict = create(&schema_with(rules), json!({"min": "two", "text": "b"}));
    assert_eq!(codes(&verdict), [Code::WrongType, Code::RuleFailed]);
    assert!(verdict.errors[1].message.ends_with("self.text == 'a'"));
}

#[test]
fn a_rule_that_we_cannot_evaluate_needs_a_review() {
    for rule in ["self.min.isPrime()", "self.text == '' || math.abs(self.min) > 0"] {
        let verdict = run(rule, json!({"min": 1}));
        assert_eq!(codes(&verdict), [Code::RuleNotEvaluated], "{rule}");
        assert!(verdict.needs_review && verdict.errors.is_empty());
    }
    assert!(!run("self.min.isPrime() || self.min == 1", json!({"min": 1})).needs_review);
}

#[test]
fn endless_work_is_refused_by_name() {
    let doubling = |step: &str| format!("[self.list]{}.size() > 0", step.repeat(40));
    let rules = [
        "self.list.all(a, self.list.all(b, self.list.all(c, true))) || true".to_owned(),
        "lists.range(9000000000000).size() > 0".to_owned(),
        "self.text.replace('', self.text).replace('', self.text) != ''".to_owned(),
        doubling(".map(a, a + a)"),
        doubling(".map(a, [a, a])").replace(".size() > 0", ".all(a, a == a)"),
    ];
    for rule in rules {
        let verdict = run(&rule, json!({"list": vec![0; 200], "text": "a".repeat(1000)}));
        assert_eq!(codes(&verdict), [Code::RuleTooCostly], "{rule}");
        assert!(verdict.errors[0].message.contains("1000000 CEL steps"));
    }
}

#[test]
fn the_steps_of_all_rules_are_limited_together() {
    let rules = |count| json!(vec![json!({"rule": "self.text.contains('a')"}); count]);
    let spec = json!({"text": "a".repeat(900_000)});
    assert!(create(&schema_with(rules(100)), spec.clone()).errors.is_empty());
    assert_eq!(codes(&create(&schema_with(rules(120)), spec)), [Code::RuleTooCostly]);
}

#[test]
fn deep_rules_fit_a_small_stack() {
    let nested = |depth, open: &str, close: &str| {
        format!("{}true{} != null", open.repeat(depth), close.repeat(depth))
    };
    let work = move || {
        for (open, close) in [("(", ")"), ("[", "]"), ("dyn(", ")"), ("true ? true : ", "")] {
            assert!(codes(&run(&nested(240, open, close), json!({}))).is_empty(), "{open}");
            let too_deep = schema_with(json!([{"rule": nested(5000, open, close)}]));
            assert!(compile(&too_deep).is_err(), "{open}");
        }
        for chain in [" + 1", ".a", "[0]", ".size()"] {
            let too_long = schema_with(json!([{"rule": format!("dyn(1){}", chain.repeat(5000))}]));
            assert!(compile(&too_long).is_err(), "{chain}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}

/// The server runs these, but takes them in a new CRD only from 1.35 on.
#[test]
fn the_list_extension_works() {
    let rules = [
        "self.list.sort() == [1, 2, 3, 3] && self.list.reverse() == [2, 3, 1, 3]",
        "self.list.distinct() == [3, 1, 2] && self.list.slice(1, 3) == [1, 3]",
        "self.list.sortBy(x, -x) == [3, 3, 2, 1] && lists.range(3) == [0, 1, 2]",
        "[[[1]], [[2], []]].flatten() == [[1], [2], []] && [[[1]], [[2]]].flatten(2) == [1, 2]",
    ];
    for rule in rules {
        assert!(codes(&run(rule, json!({"list": [3, 1, 3, 2]}))).is_empty(), "{rule}");
    }
    assert_eq!(codes(&run("self.list.slice(0, 1) == []", json!({"list": []}))), [Code::RuleFailed]);
}
