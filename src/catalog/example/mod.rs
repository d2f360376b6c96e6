//! An example spec for any schema.
//!
//! The first guess holds the required fields. CEL rules cannot be solved in general, so while the
//! guess is refused, a bounded search varies the fields that the faults and rules name.

mod text;
mod values;

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::walk::{items, keys_upward, schema_at, schema_below};
use crate::model::{Fault, FieldPath, Step};

/// How many objects the search may check.
const ATTEMPTS: usize = 400;

static FIELD_IN_RULE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bself((?:\.\w+)+)").expect("a valid pattern"));
static LITERAL_IN_RULE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"'([^']*)'|"([^"]*)"|\b(\d+)\b"#).expect("a valid pattern"));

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
    let mut tried = vec![Attempt { faults: check(&frame), object: frame }];
    let mut unexplored = vec![0];
    let fewest_faults = |tried: &[Attempt], at: usize| (tried[at].faults.len(), at);
    while let Some(next) = unexplored.iter().copied().min_by_key(|at| fewest_faults(&tried, *at)) {
        if tried[next].faults.is_empty() || tried.len() >= ATTEMPTS {
            break;
        }
        unexplored.retain(|at| *at != next);
        let variations = variations(&tried[next], open_api).into_iter();
        for object in
            variations.filter(|it| seen.insert(it.to_string())).take(ATTEMPTS - tried.len())
        {
            let faults = check(&object);
            let is_valid = faults.is_empty();
            unexplored.push(tried.len());
            tried.push(Attempt { object, faults });
            if is_valid {
                break;
            }
        }
    }
    let best = tried.into_iter().min_by_key(|it| it.faults.len());
    best.map_or_else(|| json!({}), |mut it| it.object["spec"].take())
}

/// The objects that differ from a refused one in one field that may be to blame.
fn variations(attempt: &Attempt, open_api: &Value) -> Vec<Value> {
    let spec = FieldPath::from("spec");
    let changes = attempt.faults.iter().flat_map(|fault| suspects(&fault.field, open_api));
    changes
        .filter(|(field, _)| field.steps().starts_with(spec.steps()))
        .flat_map(|(field, literals)| {
            let schema = schema_at(open_api, &field).unwrap_or(&Value::Null);
            let name = keys_upward(&field).next().unwrap_or_default();
            let choices = values::alternatives(schema, name, &literals).into_iter();
            choices.filter_map(move |value| with_value(&attempt.object, open_api, &field, value))
        })
        .take(ATTEMPTS)
        .collect()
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
