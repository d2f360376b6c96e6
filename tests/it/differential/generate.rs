//! Makes up values for a schema: mostly valid ones, and many at the very edge.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Map, Value, json};

use super::{items, text};

const WORDS: [&str; 14] = [
    "a",
    "b",
    "web",
    "eu-west-1",
    "10Gi",
    "1.30",
    "10.0.0.0/16",
    "2030-01-31T12:00:00Z",
    "https://example.com/a",
    "aGk=",
    "1h",
    "Ünï 𝄞",
    "true",
    "",
];

pub struct Generator {
    pub rng: ChaCha8Rng,
    /// The text of all the schema's CEL rules, whose fields and literals deserve most attention.
    pub rules: String,
}

impl Generator {
    pub fn value(&mut self, schema: &Value, depth: usize) -> Value {
        for (listed, chance) in [("enum", 1.0), ("example", 0.6)] {
            let is_list_of_values = listed == "enum" || schema["type"] != "array";
            if let Some(value) = items(&schema[listed]).choose(&mut self.rng)
                && (is_list_of_values || value.is_array())
                && self.rng.random_bool(chance)
            {
                return value.clone();
            }
        }
        match text(&schema["type"]) {
            "object" => self.object(schema, depth),
            "array" => {
                let count = self.count(&schema["minItems"], &schema["maxItems"], 3);
                (0..count).map(|_| self.value(&schema["items"], depth + 1)).collect()
            }
            "integer" | "number" => self.number(schema),
            "boolean" => json!(self.rng.random_bool(0.5)),
            "string" => json!(self.string(schema)),
            _ if self.rng.random_bool(0.5) => self.number(schema),
            _ => json!(self.string(schema)),
        }
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let mut fields = Map::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let chance = if self.rules.contains(&format!(".{name}")) { 0.6 } else { 0.15 };
            if items(&schema["required"]).contains(&json!(name))
                || self.rng.random_bool(chance / (1 + depth / 3) as f64)
            {
                fields.insert(name.clone(), self.value(property, depth + 1));
            }
        }
        if schema["additionalProperties"].is_object() {
            for _ in 0..self.count(&schema["minProperties"], &schema["maxProperties"], 2) {
                let key = self.word();
                fields.insert(key, self.value(&schema["additionalProperties"], depth + 1));
            }
        }
        fields.into()
    }

    fn count(&mut self, min: &Value, max: &Value, most_extra: u64) -> u64 {
        let count = min.as_u64().unwrap_or(0) + self.rng.random_range(0..=most_extra);
        count.min(max.as_u64().unwrap_or(u64::MAX))
    }

    fn number(&mut self, schema: &Value) -> Value {
        let in_rules = self.rules.split(|c: char| !c.is_ascii_digit());
        let in_rules = in_rules.filter_map(|it| it.parse::<i32>().ok()).choose(&mut self.rng);
        let near = in_rules.filter(|_| self.rng.random_bool(0.5)).map_or(2.0, f64::from);
        let step = schema["multipleOf"].as_f64().unwrap_or(1.0);
        let number = (near + f64::from(self.rng.random_range(-1..=1))) * step;
        let number = number.min(schema["maximum"].as_f64().unwrap_or(f64::MAX));
        as_json(number.max(schema["minimum"].as_f64().unwrap_or(f64::MIN)))
    }

    fn string(&mut self, schema: &Value) -> String {
        let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
        match schema["pattern"].as_str().and_then(|pattern| parser.parse(pattern).ok()) {
            Some(pattern) => self.matching(&pattern),
            None => self.word(),
        }
    }

    /// A string from the rules, or a common one.
    pub fn word(&mut self) -> String {
        let literal = self.rules.split(['\'', '"']).skip(1).step_by(2).choose(&mut self.rng);
        let literal = literal.filter(|it| !it.contains('\n') && self.rng.random_bool(0.4));
        literal.unwrap_or(WORDS.choose(&mut self.rng).unwrap()).to_owned()
    }

    fn matching(&mut self, pattern: &Hir) -> String {
        match pattern.kind() {
            HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
            HirKind::Class(Class::Bytes(class)) => {
                let bytes = class.iter().flat_map(|range| range.start()..=range.end());
                let byte = bytes.filter(|byte| (b' '..=b'~').contains(byte)).choose(&mut self.rng);
                byte.map(char::from).into_iter().collect()
            }
            HirKind::Class(Class::Unicode(class)) => {
                class.iter().take(1).map(|it| it.start()).collect()
            }
            HirKind::Repetition(it) => {
                let count = self.count(&json!(it.min), &json!(it.max), 3);
                (0..count).map(|_| self.matching(&it.sub)).collect()
            }
            HirKind::Capture(capture) => self.matching(&capture.sub),
            HirKind::Concat(parts) => parts.iter().map(|part| self.matching(part)).collect(),
            HirKind::Alternation(ways) => {
                let way = ways.choose(&mut self.rng).unwrap();
                self.matching(way)
            }
            HirKind::Empty | HirKind::Look(_) => String::new(),
        }
    }

    /// A value on one of the schema's limits or just beside it, if it has a limit.
    pub fn at_a_limit(&mut self, schema: &Value) -> Option<Value> {
        let limits = schema.as_object()?.iter();
        let limits = limits.filter(|(it, _)| it.starts_with("min") || it.starts_with("max"));
        let (keyword, limit) = limits.choose(&mut self.rng)?;
        let limit = limit.as_f64()?;
        if keyword.ends_with("imum") {
            return Some(as_json(limit + [-1.0, -0.5, 0.0, 0.0, 0.5, 1.0].choose(&mut self.rng)?));
        }
        let count = (limit + f64::from(self.rng.random_range(-1..=1))).min(1100.0) as usize;
        Some(match &keyword[3..] {
            "Length" => json!(["a", "é", "𝄞"].choose(&mut self.rng)?.repeat(count)),
            "Items" => (0..count.min(70)).map(|_| self.value(&schema["items"], 9)).collect(),
            _ => (0..count.min(70))
                .map(|at| (format!("k{at}"), self.value(&schema["additionalProperties"], 9)))
                .collect(),
        })
    }
}

fn as_json(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e18 { json!(number as i64) } else { json!(number) }
}
