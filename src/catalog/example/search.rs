//! Searches for a spec that the schema accepts.
//!
//! The first guess holds the required fields. CEL rules cannot be solved in general, so while the
//! guess is refused, a bounded search varies the fields that the faults and rules name.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::values;
use crate::catalog::walk::{items, keys_upward, schema_at, schema_below};
use crate::model::{Fault, FieldPath, Step};

/// How many objects the search may check.
const ATTEMPTS: usize = 400;

static FIELD_IN_RULE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bself((?:\.\w+)+)").expect("a valid pattern"));
static LITERAL_IN_RULE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"'([^']*)'|"([^"]*)"|\b(\d+)\b"#).expect("a valid pattern"));

#[derive(Clone)]
struct Attempt {
    object: Value,
    faults: Vec<Fault>,
}

/// The spec that, put into `frame`, draws the fewest faults from `check`.
pub fn spec(mut frame: Value, open_api: &Value, check: impl Fn(&Value) -> Vec<Fault>) -> Value {
    let schema = &open_api["properties"]["spec"];
    let guess = values::candidates(schema, "spec").into_iter().find(Value::is_object);
    frame["spec"] = guess.unwrap_or_else(|| json!({}));

    let mut seen = HashSet::from([frame.to_string()]);
    let mut best = Attempt { faults: check(&frame), object: frame };
    // Some rules need two changes, so a variation that is no worse is varied in its turn.
    let mut no_worse = VecDeque::from([best.clone()]);
    while let Some(attempt) = no_worse.pop_front() {
        for object in variations(&attempt, open_api) {
            if !seen.insert(object.to_string()) {
                continue;
            } else if seen.len() > ATTEMPTS {
                return best.object["spec"].take();
            }
            let variation = Attempt { faults: check(&object), object };
            if variation.faults.len() < best.faults.len() {
                no_worse = VecDeque::from([variation.clone()]);
                best = variation;
                break;
            } else if variation.faults.len() == best.faults.len() {
                no_worse.push_back(variation);
            }
        }
    }
    best.object["spec"].take()
}

/// The objects that differ from a refused one in one field that may be to blame.
fn variations(attempt: &Attempt, open_api: &Value) -> impl Iterator<Item = Value> {
    let spec = FieldPath::from("spec");
    // A provider's rules all hold for a resource that is only observed, but that creates nothing.
    let loophole = spec.key("managementPolicies");
    let faulty: BTreeSet<_> = attempt.faults.iter().map(|it| &it.field).take(ATTEMPTS).collect();
    let mut changes = Vec::new();
    for (field, literals) in faulty.into_iter().flat_map(|it| suspects(it, open_api)).take(ATTEMPTS)
    {
        if field.steps().starts_with(spec.steps()) && field != loophole {
            let schema = schema_at(open_api, &field).unwrap_or(&Value::Null);
            let name = keys_upward(&field).next().unwrap_or_default();
            let choices = values::alternatives(schema, name, &literals).into_iter().enumerate();
            changes.extend(choices.map(|(rank, value)| (rank, field.clone(), value)));
        }
    }
    // The likeliest value of every field comes before the second of any.
    changes.sort_by_key(|(rank, ..)| *rank);
    let apply = |(_, field, value)| with_value(&attempt.object, open_api, &field, value);
    changes.into_iter().filter_map(apply)
}

/// The faulty field and those that rules at or above it read, each with the rules' literals.
fn suspects(faulty: &FieldPath, open_api: &Value) -> Vec<(FieldPath, Vec<String>)> {
    let mut suspects = vec![(faulty.clone(), Vec::new())];
    for depth in (0..=faulty.steps().len()).rev() {
        let holder: FieldPath = faulty.steps()[..depth].iter().cloned().collect();
        let Some(schema) = schema_at(open_api, &holder) else { continue };
        for rule in items(&schema["x-kubernetes-validations"]).filter_map(|it| it["rule"].as_str())
        {
            let literals =
                LITERAL_IN_RULE.captures_iter(rule).map(|it| it.extract::<1>().1[0].to_owned());
            let literals: Vec<_> = literals.collect();
            suspects[0].1.extend(literals.iter().cloned());
            let fields =
                FIELD_IN_RULE.captures_iter(rule).map(|it| declared(&holder, schema, &it[1]));
            suspects.extend(fields.map(|field| (field, literals.clone())));
        }
    }
    suspects
}

/// As much of a CEL selection such as `.pools.size` as is made of fields, not functions.
fn declared(holder: &FieldPath, mut schema: &Value, selection: &str) -> FieldPath {
    let mut field = holder.clone();
    for name in selection.split('.').skip(1) {
        // CEL escapes a reserved word as `__namespace__`.
        let name = name.replace("__dash__", "-").replace("__dot__", ".").replace("__", "");
        let Some(below) = schema["properties"].get(&name) else { break };
        (field, schema) = (field.key(&name), below);
    }
    field
}

/// A copy of `object` with `field` set, and with any missing parents made up.
fn with_value(object: &Value, open_api: &Value, field: &FieldPath, value: Value) -> Option<Value> {
    let mut copy = object.clone();
    let (mut place, mut schema) = (&mut copy, open_api);
    for step in field.steps() {
        schema = schema_below(schema, step)?;
        place = match step {
            Step::Index(index) => place.get_mut(index)?,
            Step::Key(key) => {
                let guess =
                    || values::candidates(schema, key).into_iter().next().unwrap_or_default();
                place.as_object_mut()?.entry(key).or_insert_with(guess)
            }
        };
    }
    *place = value;
    Some(copy)
}
