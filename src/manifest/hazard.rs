//! Data that the tools between Git and the cluster would change or choke on, however it is spelt.

use serde_json::Value;

use super::MAX_DEPTH;
use crate::model::{Fault, FieldPath, Step};

const SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// YAML looks 1024 characters ahead for the colon after a key.
const LONGEST_KEY: usize = 1000;

/// Why an object cannot be written to Git. An object that passes reads back equal.
pub fn unwritable(object: &Value) -> Vec<Fault> {
    // Other control characters would arrive, but a reviewer could not see them.
    hazards(object, |c| breaks_kustomize(c) || (c.is_control() && !matches!(c, '\t' | '\n' | '\r')))
}

/// The part of [`unwritable`] that holds for a file written by hand, too.
pub(super) fn unsyncable(object: &Value) -> Vec<Fault> {
    hazards(object, breaks_kustomize)
}

/// Tells Flux to leave the object alone, if its substitution would change a string.
pub fn shield_from_substitution(object: &mut Value) {
    if !invites_substitution(object) {
        return;
    }
    let Some(Value::Object(metadata)) = object.get_mut("metadata") else { return };
    let annotations = metadata.entry("annotations").or_insert(Value::Null);
    if annotations.is_null() || annotations.is_object() {
        annotations[SUBSTITUTE] = "disabled".into();
    }
}

/// Flux expands `${…}` and turns `$$` into `$`, in keys as in values. It leaves `$NAME` alone.
fn invites_substitution(value: &Value) -> bool {
    let invites = |text: &str| text.contains("${") || text.contains("$$");
    match value {
        Value::String(text) => invites(text),
        Value::Array(items) => items.iter().any(invites_substitution),
        Value::Object(map) => {
            map.iter().any(|(key, value)| invites(key) || invites_substitution(value))
        }
        _ => false,
    }
}

/// kustomize prints JSON and reads it again as YAML, so what JSON leaves unescaped must be YAML.
fn breaks_kustomize(c: char) -> bool {
    matches!(c, '\u{7F}'..='\u{9F}' | '\u{FFFE}' | '\u{FFFF}')
}

fn hazards(object: &Value, refused: fn(char) -> bool) -> Vec<Fault> {
    let mut search = Search { refused, path: Vec::new(), faults: Vec::new() };
    search.value(object);
    search.faults
}

struct Search {
    refused: fn(char) -> bool,
    path: Vec<Step>,
    faults: Vec<Fault>,
}

impl Search {
    fn value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Number(number) if number.is_u64() && !number.is_i64() => self.report(
                "unwritable_number",
                "Kubernetes would round an integer this large",
                "write it as a string",
            ),
            Value::Array(_) | Value::Object(_) if self.path.len() >= MAX_DEPTH => self.report(
                "too_deep",
                format!("is nested deeper than the limit of {MAX_DEPTH}"),
                "flatten it",
            ),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.path.push(Step::Index(index));
                    self.value(item);
                    self.path.pop();
                }
            }
            Value::Object(map) => {
                for (key, value) in map {
                    self.path.push(Step::Key(key.clone()));
                    self.key(key);
                    self.value(value);
                    self.path.pop();
                }
            }
            _ => {}
        }
    }

    fn key(&mut self, key: &str) {
        self.text(key);
        let escaped = |c| match c {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' | '\u{FEFF}' => 6,
            '"' | '\\' | '\t' | '\n' | '\r' => 2,
            _ if c.is_whitespace() && c != ' ' => 6,
            _ => 1,
        };
        if key == "<<" {
            self.report("unwritable_key", "kustomize drops a key named <<", "choose another key");
        } else if key.chars().map(escaped).sum::<usize>() > LONGEST_KEY {
            let message = format!("the key is longer than the limit of {LONGEST_KEY} characters");
            self.report("unwritable_key", message, "choose a shorter key");
        }
    }

    fn text(&mut self, text: &str) {
        if let Some(c) = text.chars().find(|c| (self.refused)(*c)) {
            let message = format!("holds the control character U+{:04X}", u32::from(c));
            self.report("unwritable_character", message, "remove it, or encode the text in base64");
        }
    }

    fn report(&mut self, code: &str, message: impl Into<String>, hint: &str) {
        let field: FieldPath = self.path.iter().cloned().collect();
        self.faults.push(Fault::new(field, code, message).with_hint(hint));
    }
}
