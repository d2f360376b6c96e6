//! Holds a defaulted object against the OpenAPI keywords of its schema.

use std::cmp::Ordering;

use serde_json::{Map, Number, Value};

use super::history::OldValue;
use super::metadata;
use super::node::{Bound, Count, Node, is_nearly_whole};
use super::report::{self, Report, invalid, listed};
use crate::model::{Code, Fault, FieldPath};

pub fn check(
    node: &Node,
    value: &Value,
    before: Option<OldValue>,
    at: &FieldPath,
    report: &mut Report,
) {
    if report.is_full() {
        return;
    }
    if let Some(kind) = node.kind
        && !(kind.admits(value) || value.is_null() && node.nullable)
    {
        return report.error(report::wrong_type(at, kind, value));
    }
    match value {
        // Not even a nullable field may be null if it has an `enum`.
        Value::Null => return check_choice(node, value, at, report),
        Value::Bool(_) => {}
        Value::Number(number) => check_number(node, number, at, report),
        Value::String(text) => check_text(node, text, at, report),
        Value::Array(items) => check_items(node, items, before, at, report),
        Value::Object(fields) => check_fields(node, fields, before, at, report),
    }
    check_choice(node, value, at, report);
    check_combinations(node, value, before, at, report);
}

/// Like [`check`], but forgives the faults of a value that an update leaves as it was.
fn check_child(
    node: &Node,
    value: &Value,
    before: Option<OldValue>,
    at: &FieldPath,
    report: &mut Report,
) {
    let first = report.errors.len();
    check(node, value, before, at, report);
    if report.errors.len() > first && before.is_some_and(|it| it.is_same_as(value)) {
        report.ratchet_from(first);
    }
}

fn check_fields(
    node: &Node,
    fields: &Map<String, Value>,
    before: Option<OldValue>,
    at: &FieldPath,
    report: &mut Report,
) {
    check_count(node.field_count, fields.len(), ("entry", "entries"), at, report);
    for key in node.required.iter().filter(|key| !fields.contains_key(*key)) {
        let choices = node.field(key).map(|it| &it.choices).filter(|it| !it.is_empty());
        let hint = choices.map(|choices| format!("choose one of {}", listed(choices.iter())));
        report.error(Fault { hint, ..report::required(at.key(key)) });
    }
    if node.is_resource && !at.steps().is_empty() {
        metadata::check_embedded(fields, at, report);
    }
    for (key, value) in fields {
        if let Some(field) = node.field(key) {
            check_child(field, value, before.and_then(|it| it.field(key)), &at.key(key), report);
        }
    }
}

fn check_items(
    node: &Node,
    items: &[Value],
    before: Option<OldValue>,
    at: &FieldPath,
    report: &mut Report,
) {
    check_count(node.item_count, items.len(), ("item", "items"), at, report);
    let Some(schema) = &node.items else { return };
    let predecessor = OldValue::items(before);
    for (index, item) in items.iter().enumerate() {
        check_child(schema, item, predecessor(item), &at.index(index), report);
    }
}

fn check_text(node: &Node, text: &str, at: &FieldPath, report: &mut Report) {
    check_count(node.length, text.chars().count(), ("character", "characters"), at, report);
    if let Some(pattern) = &node.pattern {
        match pattern.regex() {
            Some(regex) if regex.is_match(text) => {}
            Some(_) => report.error(invalid(at, format!("must match the pattern {pattern}"))),
            None => report.not_evaluated(at, format!("the pattern {pattern} is too large to run")),
        }
    }
    if let Some(format) = node.format.filter(|format| !(format.admits)(text)) {
        report.error(invalid(at, format!("must be {}", format.in_words)));
    }
}

fn check_count(
    Count { min, max }: Count,
    count: usize,
    (one, many): (&str, &str),
    at: &FieldPath,
    report: &mut Report,
) {
    let count = count as i64;
    let (side, limit) = match (min, max) {
        (Some(min), _) if count < min => ("least", min),
        (_, Some(max)) if count > max => ("most", max),
        _ => return,
    };
    let unit = if limit == 1 { one } else { many };
    let message = format!("must have at {side} {limit} {unit}, but has {count}");
    report.error(Fault::new(at.clone(), Code::OutOfRange, message));
}

/// For an integer value the server cuts the fraction off a bound or a factor.
fn check_number(node: &Node, number: &Number, at: &FieldPath, report: &mut Report) {
    let float = number.as_f64().unwrap_or_default();
    let sides = [
        (node.minimum, Ordering::Less, "at least", "more than"),
        (node.maximum, Ordering::Greater, "at most", "less than"),
    ];
    for (bound, beyond, inclusive_words, exclusive_words) in sides {
        let Some(Bound { limit, exclusive }) = bound else { continue };
        let order = match number.as_i64() {
            Some(whole) => whole.cmp(&as_go_int(limit)),
            None => float.total_cmp(&limit),
        };
        if order == beyond || exclusive && order.is_eq() {
            let words = if exclusive { exclusive_words } else { inclusive_words };
            let message = format!("must be {words} {limit}");
            report.error(Fault::new(at.clone(), Code::OutOfRange, message));
        }
    }

    let Some(factor) = node.multiple_of else { return };
    let fault = invalid(at, format!("must be a multiple of {factor}"));
    match (number.as_i64(), as_go_int(factor)) {
        (Some(_), ..=0) => report.error(
            fault.with_hint("Kubernetes refuses every whole number when `multipleOf` is below 1"),
        ),
        (Some(whole), factor) if whole % factor == 0 => {}
        (None, _) if factor >= 1.0 && is_nearly_whole(float / factor) => {}
        (None, 0) if factor > 0.0 && is_nearly_whole(1.0 / factor * float) => {}
        _ => report.error(fault),
    }
}

/// Go's `int64(number)` on amd64, where all that is out of range becomes the lowest integer.
fn as_go_int(number: f64) -> i64 {
    if number >= i64::MAX as f64 { i64::MIN } else { number as i64 }
}

fn check_choice(node: &Node, value: &Value, at: &FieldPath, report: &mut Report) {
    // The server converts the value to the type of each choice, so 1.5 passes for 1.
    let is_chosen = |choice: &Value| match (choice.as_i64(), value.as_f64()) {
        (Some(choice), Some(number)) if value.is_f64() => choice == as_go_int(number),
        _ => choice == value && !value.is_null(),
    };
    if node.choices.is_empty() || node.choices.iter().any(is_chosen) {
        return;
    }
    let choices: Vec<_> = node.choices.iter().filter(|it| !it.is_null()).collect();
    let fault = invalid(at, format!("must be one of {}", listed(choices.iter())));
    report.error(match value {
        Value::String(text) => fault.suggesting(text, choices.iter().filter_map(|it| it.as_str())),
        _ => fault,
    });
}

fn check_combinations(
    node: &Node,
    value: &Value,
    before: Option<OldValue>,
    at: &FieldPath,
    report: &mut Report,
) {
    for part in &node.all_of {
        check(part, value, before, at, report);
    }
    let mut first_fault = |alternative: &Node| {
        let mut trial = Report::default();
        check(alternative, value, before, at, &mut trial);
        let undecided = trial.warnings.into_iter().filter(|it| it.code == Code::RuleNotEvaluated);
        report.warn(undecided);
        trial.errors.into_iter().next()
    };
    let any_of: Vec<_> = node.any_of.iter().map(&mut first_fault).collect();
    let one_of: Vec<_> = node.one_of.iter().map(&mut first_fault).collect();
    let ruled_out = node.not.as_deref().filter(|not| first_fault(not).is_none());

    for faults in [&any_of, &one_of] {
        if !faults.is_empty() && faults.iter().all(Option::is_some) {
            let ways = faults.iter().flatten().map(|it| format!("{} {}", it.field, it.message));
            let hint = format!("either {}", ways.collect::<Vec<_>>().join(", or "));
            report.error(invalid(at, "fits none of the allowed forms").with_hint(hint));
        }
    }
    let fitting = node.one_of.iter().zip(&one_of).filter(|(_, fault)| fault.is_none());
    let fitting: Vec<_> = fitting.map(|(alternative, _)| alternative).collect();
    if fitting.len() > 1 {
        let fault = invalid(at, "fits several forms, but must fit exactly one");
        let fields: Vec<_> = fitting.iter().flat_map(|it| &it.required).collect();
        let hint = (fields.len() > 1).then(|| format!("set only one of {}", listed(fields.iter())));
        report.error(Fault { hint, ..fault });
    }
    if let Some(not) = ruled_out {
        let message = match (&not.choices[..], &not.required[..]) {
            ([_, ..], []) => format!("must not be any of {}", listed(not.choices.iter())),
            ([], [_, ..]) if not.properties.is_empty() => {
                format!("must not have {}", not.required.join(" together with "))
            }
            _ => "has a form that the schema rules out".to_owned(),
        };
        report.error(invalid(at, message));
    }
}
