//! Small, seeded changes to an object, chosen with an eye on its schema.

use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::generate::Generator;
use super::subject::Subject;
use super::{items, text};

const MADE_UP_OBJECTS: usize = 6;

pub struct Mutator<'a> {
    subject: &'a Subject,
    generator: Generator,
}

impl<'a> Mutator<'a> {
    /// `DIFFERENTIAL_SEED` gives other cases.
    pub fn new(subject: &'a Subject) -> Self {
        let seed = std::env::var("DIFFERENTIAL_SEED").unwrap_or_default();
        let rng = ChaCha8Rng::from_seed(Sha256::digest(seed + &subject.title).into());
        Self { subject, generator: Generator { rng, rules: rules_in(&subject.crd) } }
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.generator.rng.random_bool(probability)
    }

    pub fn pick<'b, T>(&mut self, choices: &'b [T]) -> Option<&'b T> {
        choices.choose(&mut self.generator.rng)
    }

    /// Objects made up from the schema, and one for each value that a field lists as `example`.
    pub fn samples(&mut self) -> Vec<(Value, String)> {
        let blank = self.subject.blank();
        let spec = &self.subject.schema_of(&blank)["properties"]["spec"];
        let with_spec = |spec: Value, how: String| {
            let mut object = blank.clone();
            object["spec"] = spec;
            (object, how)
        };
        let made_up = (0..MADE_UP_OBJECTS).map(|depth| self.generator.value(spec, depth * 3));
        let mut samples: Vec<_> = made_up.map(|spec| with_spec(spec, "made up".into())).collect();
        for (name, property) in spec["properties"].as_object().into_iter().flatten() {
            let sample = |value| with_spec(json!({name: value}), format!("set {name} to {value}"));
            samples.extend(items(&property["example"]).iter().map(sample));
        }
        samples
    }

    /// Changes one value somewhere in `spec`, and says how.
    pub fn mutate_spec(&mut self, object: &mut Value) -> String {
        let schema = &self.subject.schema_of(object)["properties"]["spec"];
        let mut sites = Vec::new();
        collect_sites(schema, &object["spec"], "/spec".to_owned(), &mut sites);
        let rules = &self.generator.rules;
        let weight = |(pointer, schema): &(String, &Value)| {
            let is_in_rules = rules.contains(&format!(".{}", pointer.rsplit('/').next().unwrap()));
            1 + 2 * usize::from(is_in_rules) + schema.as_object().map_or(0, |it| it.len() / 2)
        };
        let (pointer, schema) = sites.choose_weighted(&mut self.generator.rng, weight).unwrap();
        let Some(value) = object.pointer_mut(pointer) else { return "nothing".to_owned() };
        let how = std::iter::repeat_with(|| self.change(schema, value)).flatten().next().unwrap();
        format!("{how} at {pointer}, now {value}")
    }

    /// `None` if the change that was drawn does not fit this value.
    fn change(&mut self, schema: &Value, value: &mut Value) -> Option<&'static str> {
        let generator = &mut self.generator;
        let rng = &mut generator.rng;
        let (how, replacement) = match (rng.random_range(0..20), &mut *value) {
            (0, _) => ("null", Value::Null),
            (1, _) => {
                let others =
                    json!(["7", 7, 1.5, 2.0, true, [], {}, ["a"], {"unknown": 1}, 1e19, -1]);
                ("another or an unknown type", items(&others).choose(rng)?.clone())
            }
            (2..=5, _) => ("a limit", generator.at_a_limit(schema)?),
            (6..=11, Value::Object(fields)) => {
                let properties = schema["properties"].as_object();
                let (name, property) = match properties.and_then(|it| it.iter().choose(rng)) {
                    Some((name, property)) => (name.clone(), property),
                    None if schema["additionalProperties"].is_object() => {
                        (generator.word(), &schema["additionalProperties"])
                    }
                    None => return None,
                };
                fields.insert(name, generator.value(property, 2));
                return Some("a field set");
            }
            (12..=15, Value::Object(fields)) => {
                fields.shift_remove(&fields.keys().choose(rng)?.clone());
                return Some("a field removed");
            }
            (16, Value::Object(fields)) => {
                let values = [json!("x"), json!({"y": 1}), Value::Null];
                fields.insert("unknown".to_owned(), values.choose(rng)?.clone());
                return Some("an unknown field");
            }
            (6..=8, Value::Array(items)) => {
                items.push(items.choose(rng)?.clone());
                return Some("an item repeated");
            }
            (9..=12, Value::Array(items)) if items.len() > 1 => {
                items.shuffle(rng);
                return Some("items reordered");
            }
            (13..=14, Value::Array(items)) => return items.pop().map(|_| "an item removed"),
            (15..=17, Value::Array(items)) => {
                items.insert(0, generator.value(&schema["items"], 2));
                return Some("an item added");
            }
            (6..=12, Value::String(text)) => ("a slip", json!(with_a_slip(text, rng))),
            (6..=12, Value::Number(number)) => {
                ("a step", json!(number.as_i64()?.checked_add(*[-1, 1].choose(rng)?)?))
            }
            (13.., Value::Object(_) | Value::Array(_)) if rng.random_bool(0.7) => return None,
            _ => ("a fresh value", generator.value(schema, 2)),
        };
        *value = replacement;
        Some(how)
    }

    /// Makes a small mistake in one string or number of `value`.
    pub fn slip(&mut self, value: &mut Value) {
        let rng = &mut self.generator.rng;
        let inner = match value {
            Value::Object(fields) => fields.values_mut().choose(rng),
            Value::Array(items) => items.iter_mut().choose(rng),
            Value::String(text) => return *text = with_a_slip(text, rng),
            Value::Number(_) => return *value = json!(rng.random_range(-2..9)),
            _ => None,
        };
        inner.into_iter().for_each(|inner| self.slip(inner));
    }

    /// Changes something outside `spec`.
    pub fn mutate_envelope(&mut self, object: &mut Value, may_rename: bool) -> String {
        let name = text(&object["metadata"]["name"]);
        let names = [".a", "-", "_a", "A", "..a"].map(|end| format!("{name}{end}"));
        let names =
            [&names[..], &[63, 64, 253, 254].map(|length| format!("{name:a<length$}"))].concat();
        let patch = match self.generator.rng.random_range(0..8) {
            0 if may_rename => json!({"metadata": {"name": self.pick(&names)}}),
            1 => {
                let schema = &self.subject.schema_of(object)["properties"]["status"];
                json!({"status": self.generator.value(schema, 2)})
            }
            _ => self.pick(&envelope_patches()).unwrap().clone(),
        };
        for (key, value) in patch.as_object().unwrap() {
            match (&mut object[key], value) {
                (Value::Object(fields), Value::Object(more)) => fields.extend(more.clone()),
                (field, _) => *field = value.clone(),
            }
        }
        patch.to_string()
    }
}

fn envelope_patches() -> Vec<Value> {
    let file = crate::support::project("tests/fixtures/schema/envelopes.yaml");
    items(&super::read_documents(&file)[0]).to_vec()
}

/// The JSON pointer and the schema of every value.
fn collect_sites<'a>(
    schema: &'a Value,
    value: &Value,
    pointer: String,
    sites: &mut Vec<(String, &'a Value)>,
) {
    for (key, field) in value.as_object().into_iter().flatten() {
        let property = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
        let key = key.replace('~', "~0").replace('/', "~1");
        collect_sites(property, field, format!("{pointer}/{key}"), sites);
    }
    for (index, item) in items(value).iter().enumerate().take(4) {
        collect_sites(&schema["items"], item, format!("{pointer}/{index}"), sites);
    }
    sites.push((pointer, schema));
}

/// One character more, less or changed.
fn with_a_slip(text: &str, rng: &mut ChaCha8Rng) -> String {
    let mut characters: Vec<_> = text.chars().collect();
    let at = rng.random_range(0..=characters.len());
    let removed = at..(at + rng.random_range(0..=1)).min(characters.len());
    let inserted = "0019aAzZT-.:/@%+= _\né٣".chars().choose(rng).filter(|_| rng.random_bool(0.75));
    characters.splice(removed, inserted);
    characters.into_iter().collect()
}

fn rules_in(schema: &Value) -> String {
    match schema {
        Value::Object(fields) => match fields.get("rule") {
            Some(Value::String(rule)) => format!("{rule}\n"),
            _ => fields.values().map(rules_in).collect(),
        },
        other => items(other).iter().map(rules_in).collect(),
    }
}
