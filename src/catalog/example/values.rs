//! Values that fit the structural part of a schema.

use serde_json::{Map, Value, json};

use super::limits::{MOST_VALUES, count};
use super::text;
use crate::catalog::walk::{entries, items};

const MOST_CHOICES: usize = 8;

/// Values for the field called `name`, the likeliest first.
pub fn candidates(schema: &Value, name: &str) -> Vec<Value> {
    Generator { left: MOST_VALUES }.candidates(schema, name, 0)
}

/// The candidates, and others that a rule with these literals might want.
pub fn alternatives(schema: &Value, name: &str, literals: &[String]) -> Vec<Value> {
    let mut generator = Generator { left: MOST_VALUES };
    let mut found = generator.candidates(schema, name, 0);
    let literals = literals.iter().take(MOST_CHOICES);
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => {}
        Some("string") => {
            let around =
                |it| [json!(it), json!(format!("{it}example")), json!(format!("example{it}"))];
            found.extend(literals.flat_map(around).chain(text::COMMON_FORMS.map(Value::from)));
        }
        Some("integer" | "number") => {
            let numbers = literals.filter_map(|it| it.parse::<i32>().ok()).map(i64::from);
            found.extend(numbers.flat_map(|it| [it, it + 1, it - 1]).map(Value::from));
            found.push(number(schema, 1));
            found.extend(schema.get("maximum").cloned());
        }
        Some("array") => found.extend((2..=3).map(|length| generator.list(schema, name, length))),
        Some("object") => {
            let optional = entries(&schema["properties"]).take(MOST_CHOICES);
            let with_one_more = optional.map(|(extra, _)| json!({"required": [extra]}));
            found.extend(with_one_more.map(|demand| generator.object(&merged(schema, &demand), 0)));
            found.push(generator.object(&merged(schema, &json!({"minProperties": 1})), 0));
        }
        _ => {}
    }
    found
}

struct Generator {
    left: usize,
}

impl Generator {
    /// `nth` tells the items of a list apart, since they may have to be unique.
    fn candidates(&mut self, schema: &Value, name: &str, nth: usize) -> Vec<Value> {
        let stated = [&schema["example"], &schema["default"]].into_iter();
        let stated =
            stated.filter(|it| nth == 0 && !it.is_null() && *it != "" && has_type(schema, it));
        let mut found: Vec<_> = stated.cloned().collect();
        let schema = items(&schema["allOf"]).fold(schema.clone(), |all, part| merged(&all, part));
        let branches = items(&schema["oneOf"]).chain(items(&schema["anyOf"])).take(MOST_CHOICES);
        for branch in branches.chain([&Value::Null]) {
            found.extend(self.generate(&merged(&schema, branch), name, nth));
        }
        found
    }

    fn first(&mut self, schema: &Value, name: &str, nth: usize) -> Value {
        self.candidates(schema, name, nth).into_iter().next().unwrap_or_default()
    }

    fn generate(&mut self, schema: &Value, name: &str, nth: usize) -> Vec<Value> {
        let Some(left) = self.left.checked_sub(1) else { return Vec::new() };
        self.left = left;
        if let Some(choices) = schema["enum"].as_array() {
            let rotated = choices.iter().cycle().skip(nth).take(choices.len().min(MOST_CHOICES));
            return rotated.cloned().collect();
        }
        let texts = || text::candidates(schema, name, nth).into_iter().map(Value::from);
        match schema["type"].as_str() {
            Some("string") => texts().collect(),
            Some("boolean") => vec![json!(nth % 2 == 1), json!(nth % 2 != 1)],
            Some("integer" | "number") => vec![number(schema, nth)],
            Some("array") => {
                let wanted = count(&schema["minItems"]).unwrap_or(0).max(1);
                let length = wanted.min(count(&schema["maxItems"]).unwrap_or(wanted));
                vec![self.list(schema, name, length)]
            }
            None if schema["x-kubernetes-int-or-string"] == true => {
                [number(schema, nth)].into_iter().chain(texts()).collect()
            }
            _ => vec![self.object(schema, nth)],
        }
    }

    fn list(&mut self, schema: &Value, name: &str, length: usize) -> Value {
        let made = (0..length).map(|nth| self.first(&schema["items"], name, nth));
        made.take_while(|it| !it.is_null()).collect()
    }

    fn object(&mut self, schema: &Value, nth: usize) -> Value {
        let is_required = |name: &str| items(&schema["required"]).any(|it| it == name);
        let least = count(&schema["minProperties"]).unwrap_or(0);
        let declared = || entries(&schema["properties"]).map(|(name, _)| name.clone());
        let required = items(&schema["required"]).filter_map(Value::as_str).map(str::to_owned);
        let invented = (1..=least).map(|number| format!("key{number}"));
        let mut fields = Map::new();
        // In the order that the author declared them.
        let names = declared().filter(|it| is_required(it)).chain(required);
        for name in names.chain(declared()).chain(invented) {
            if !fields.contains_key(&name) && (is_required(&name) || fields.len() < least) {
                let below =
                    schema["properties"].get(&name).unwrap_or(&schema["additionalProperties"]);
                let value = self.first(below, &name, nth);
                fields.insert(name, value);
            }
        }
        fields.into()
    }
}

/// The fitting number nearest to one.
fn number(schema: &Value, nth: usize) -> Value {
    let [least, most] = ["minimum", "maximum"].map(|it| schema[it].as_f64());
    let fits = |it: &f64| {
        least.is_none_or(|least| *it > least || *it == least && schema["exclusiveMinimum"] != true)
            && most
                .is_none_or(|most| *it < most || *it == most && schema["exclusiveMaximum"] != true)
    };
    let step = schema["multipleOf"].as_f64().filter(|it| *it > 0.0).unwrap_or(1.0);
    let start = (1f64.max(least.unwrap_or(1.0)).min(most.unwrap_or(f64::MAX)) / step).ceil();
    let offsets = [nth as f64, nth as f64 + 1.0, -1.0 - nth as f64];
    let between = least.zip(most).map(|(least, most)| least.midpoint(most));
    let mut choices = offsets.into_iter().map(|it| (start + it) * step).chain(between);
    let found = choices.find(fits).unwrap_or(start);
    if found.fract() == 0.0 { json!(found as i64) } else { json!(found) }
}

/// `schema` with the demands of one of its `allOf`, `anyOf` or `oneOf` branches added.
fn merged(schema: &Value, branch: &Value) -> Value {
    let mut all = schema.as_object().cloned().unwrap_or_default();
    for (keyword, value) in entries(branch) {
        let own = &schema[keyword];
        let combined = match keyword.as_str() {
            "required" => items(own).chain(items(value)).cloned().collect(),
            "items" => merged(own, value),
            "properties" => {
                let field = |(name, it): (&String, _)| (name.clone(), merged(it, &value[name]));
                entries(own).map(field).collect()
            }
            _ => value.clone(),
        };
        all.insert(keyword.clone(), combined);
    }
    all.into()
}

/// Nothing checks an `example`, so authors get its type wrong.
fn has_type(schema: &Value, value: &Value) -> bool {
    match schema["type"].as_str() {
        Some("string") => value.is_string(),
        Some("boolean") => value.is_boolean(),
        Some("integer" | "number") => value.is_number(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => true,
    }
}
