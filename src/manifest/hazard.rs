//! Data that the tools between Git and the cluster would change or choke on, however it is spelt.

use serde_json::Value;

use super::size::MAX_DEPTH;
use super::write::is_visible;
use crate::model::{Code, Fault, FieldPath, Problem, Step};

const SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// How the annotations begin that kustomize removes. For `local-config` it drops the object.
const KUSTOMIZE_ANNOTATIONS: [&str; 7] = [
    "config.kubernetes.io/index",
    "config.kubernetes.io/local-config",
    "config.kubernetes.io/origin",
    "config.kubernetes.io/path",
    "config.k8s.io/id",
    "alpha.config.kubernetes.io/",
    "internal.config.kubernetes.io/",
];

/// YAML looks 1024 characters ahead for the colon after a key.
const LONGEST_KEY: usize = 1000;

/// Why an object cannot be written to Git. An object that passes reads back equal.
pub fn unwritable(object: &Value) -> Vec<Fault> {
    // Other control characters would arrive, but a reviewer could not see them.
    let refused = |c| breaks_kustomize(c) || (c.is_control() && !matches!(c, '\t' | '\n' | '\r'));
    let is_consumed = |key: &str| KUSTOMIZE_ANNOTATIONS.iter().any(|own| key.starts_with(own));
    let consumed = annotations(object).filter(|(key, _)| is_consumed(key)).map(|(key, _)| {
        let message = "is an instruction to kustomize, and would not reach the cluster";
        Fault::new(annotation_field(key), Code::UnwritableKey, message).with_hint("leave it out")
    });
    hazards(object, refused).into_iter().chain(consumed).collect()
}

/// The part of [`unwritable`] that holds for a file written by hand, too.
pub(super) fn unsyncable(object: &Value) -> Vec<Fault> {
    hazards(object, breaks_kustomize)
}

pub fn is_shielded(object: &Value) -> bool {
    ["labels", "annotations"].iter().any(|it| object["metadata"][it][SUBSTITUTE] == "disabled")
}

/// The object as it was before [`shield_from_substitution`].
pub fn unshielded(object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(Value::Object(metadata)) = object.get_mut("metadata")
        && let Some(Value::Object(annotations)) = metadata.get_mut("annotations")
        && annotations.shift_remove(SUBSTITUTE).is_some()
        && annotations.is_empty()
    {
        metadata.shift_remove("annotations");
    }
    object
}

/// Tells Flux to leave the object alone.
pub fn shield_from_substitution(object: &mut Value) {
    let Some(Value::Object(metadata)) = object.get_mut("metadata") else { return };
    let annotations = metadata.entry("annotations").or_insert(Value::Null);
    if annotations.is_null() || annotations.is_object() {
        annotations[SUBSTITUTE] = "disabled".into();
    }
}

/// Flux expands `${…}` and turns `$$` into `$`, in keys as in values. It leaves `$NAME` alone.
pub fn invites_substitution(value: &Value) -> bool {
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
/// It takes U+2028 and U+2029 for line breaks, and after one can run two documents together.
fn breaks_kustomize(c: char) -> bool {
    matches!(c, '\u{7F}'..='\u{9F}' | '\u{2028}' | '\u{2029}' | '\u{FFFE}' | '\u{FFFF}')
}

fn hazards(object: &Value, refused: fn(char) -> bool) -> Vec<Fault> {
    let mut search = Search { refused, path: Vec::new(), faults: Vec::new() };
    search.value(object);
    // kustomize writes annotations out again under `|`, and then cannot read a leading tab.
    let is_torn = |text: &str| text.starts_with('\t') && text.contains('\n');
    let torn = annotations(object).filter(|(_, text)| is_torn(text)).map(|(key, _)| {
        let message = "kustomize fails on an annotation of several lines that begins with a tab";
        Fault::new(annotation_field(key), Code::UnwritableCharacter, message)
            .with_hint("remove the tab")
    });
    search.faults.into_iter().chain(torn).collect()
}

fn annotations(object: &Value) -> impl Iterator<Item = (&str, &str)> {
    let all = object["metadata"]["annotations"].as_object().into_iter().flatten();
    all.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

fn annotation_field(key: &str) -> FieldPath {
    FieldPath::from("metadata.annotations").key(key)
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
                Code::UnwritableNumber,
                "Kubernetes would round an integer this large",
                "write it as a string",
            ),
            Value::Array(_) | Value::Object(_) if self.path.len() >= MAX_DEPTH => self.report(
                Code::TooDeep,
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
            '<' | '>' | '&' => 6,
            '"' | '\\' | '\t' | '\n' | '\r' => 2,
            _ if !is_visible(c) => 6,
            _ => 1,
        };
        if key == "<<" {
            self.report(
                Code::UnwritableKey,
                "kustomize drops a key named <<",
                "choose another key",
            );
        } else if key.chars().map(escaped).sum::<usize>() > LONGEST_KEY {
            let message = format!("the key is longer than the limit of {LONGEST_KEY} characters");
            self.report(Code::UnwritableKey, message, "choose a shorter key");
        }
    }

    fn text(&mut self, text: &str) {
        if let Some(c) = text.chars().find(|c| (self.refused)(*c)) {
            let message = format!("holds the control character U+{:04X}", u32::from(c));
            self.report(
                Code::UnwritableCharacter,
                message,
                "remove it, or encode the text in base64",
            );
        }
    }

    fn report(&mut self, code: Code, message: impl Into<String>, hint: &str) {
        if self.faults.len() >= Problem::MOST_FAULTS {
            return;
        }
        let field: FieldPath = self.path.iter().cloned().collect();
        self.faults.push(Fault::new(field, code, message).with_hint(hint));
    }
}
