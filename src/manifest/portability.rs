//! Where a file written by hand does not mean the same to kubectl and to kustomize.

use std::collections::HashSet;

use serde_json::Value;

use super::document::{Document, Syntax};
use super::hazard;
use super::node::{Entry, Form, Node, Style};
use super::scalar::{self, Meaning};
use crate::model::{Fault, FieldPath, Step};

/// How a document fares on its way through the tools.
#[derive(Debug, Default)]
pub struct Portability {
    /// What one of the tools refuses or garbles, whatever the schema.
    pub faults: Vec<Fault>,
    /// Values that they read differently. The schema decides whether that does harm.
    pub rewrites: Vec<Rewrite>,
}

/// An unquoted value that kustomize reads otherwise than kubectl.
#[derive(Debug)]
pub struct Rewrite {
    pub field: FieldPath,
    written: String,
    kustomize_value: Value,
}

impl Rewrite {
    /// Puts kustomize's reading into the object.
    pub fn apply(&self, object: &mut Value) {
        let slot = self.field.steps().iter().try_fold(object, |value, step| match step {
            Step::Key(key) => value.get_mut(key),
            Step::Index(index) => value.get_mut(index),
        });
        if let Some(value) = slot {
            *value = self.kustomize_value.clone();
        }
    }

    /// The difference, and how to spell the value so that there is none.
    pub fn fault(&self) -> Fault {
        let Self { field, written, kustomize_value } = self;
        let (message, hint) = match scalar::meaning(written) {
            Meaning::Bool(value) => (
                format!("kubectl reads {written} as {value}, but kustomize and Flux as text"),
                format!("write {value}, or quote it: \"{written}\""),
            ),
            _ => (
                format!("kustomize and Flux rewrite {written} to {kustomize_value}"),
                format!("quote it: \"{written}\""),
            ),
        };
        Fault::new(field.clone(), "ambiguous_value", message).with_hint(hint)
    }
}

impl Document {
    /// Matters only for text that goes to Git as it stands: [`write`](super::write()) avoids it all.
    pub fn portability(&self) -> Portability {
        let found = Portability { faults: hazard::unsyncable(&self.object), rewrites: Vec::new() };
        let mut survey = Survey { document: self, path: Vec::new(), found };
        if self.syntax == Syntax::Yaml {
            survey.separator();
            survey.node(&self.root, false);
        }
        survey.found
    }
}

struct Survey<'a> {
    document: &'a Document,
    path: Vec<Step>,
    found: Portability,
}

impl Survey<'_> {
    fn separator(&mut self) {
        let before = &self.document.source.text[..self.document.root.span.start];
        let before = before.trim_end_matches([' ', '\t']);
        if before == "---" || before.ends_with("\n---") {
            let message = "kubectl takes nothing but a comment on the line of ---";
            self.report("unportable_yaml", message, "begin the document on the next line");
        }
    }

    fn node(&mut self, node: &Node, in_flow: bool) {
        let Node { span, form } = node.target();
        match form {
            Form::Scalar { style, .. } => {
                let written = &self.document.source.text[span.clone()];
                self.spelling(written, *style, in_flow);
                self.rewrite(written, *style);
            }
            Form::List { items, flow } => {
                for (index, item) in items.iter().enumerate() {
                    self.path.push(Step::Index(index));
                    self.node(item, *flow);
                    self.path.pop();
                }
            }
            Form::Map { entries, flow } => {
                self.late_merge(entries);
                for entry in node.entries() {
                    self.path.push(Step::Key(entry.key.clone()));
                    self.key(entry, *flow);
                    self.node(&entry.value, *flow);
                    self.path.pop();
                }
            }
            Form::Anchored(_) | Form::Alias(_) => {}
        }
    }

    fn key(&mut self, Entry { key, key_span, key_style, .. }: &Entry, in_flow: bool) {
        self.spelling(&self.document.source.text[key_span.clone()], *key_style, in_flow);
        let is_text = scalar::meaning(key) == Meaning::Text && scalar::timestamp(key).is_none();
        if *key_style == Style::Plain && !is_text {
            let message = format!("kubectl or kustomize does not read the key {key} as text");
            self.report("ambiguous_key", message, format!("quote it: \"{key}\""));
        }
    }

    /// YAML 1.2 allows these, and the Go library of both tools does not.
    fn spelling(&mut self, written: &str, style: Style, in_flow: bool) {
        if style == Style::Plain && in_flow && (written.contains('?') || written.starts_with(':')) {
            let message = format!("kubectl and kustomize cannot read {written} between brackets");
            self.report("unportable_yaml", message, "quote it");
        } else if style == Style::DoubleQuoted && has_json_escape(written) {
            let message = r"kubectl and kustomize know neither \/ nor surrogate pairs in YAML";
            self.report("unportable_yaml", message, "write the character itself");
        }
    }

    fn rewrite(&mut self, written: &str, style: Style) {
        let Some(kustomize_value) = scalar::kustomize_value(written) else { return };
        // kustomize keeps the text of an annotation, whatever it looks like.
        let is_annotation = self.path.starts_with(FieldPath::from("metadata.annotations").steps());
        if style == Style::Plain && !is_annotation {
            let field = self.path.iter().cloned().collect();
            self.found.rewrites.push(Rewrite { field, written: written.into(), kustomize_value });
        }
    }

    /// To kubectl, a merge key overrides the keys above it. To kustomize, it does not.
    fn late_merge(&mut self, entries: &[Entry]) {
        let Some(at) = entries.iter().position(Entry::is_merge) else { return };
        let merged = entries[at].merged().iter().flat_map(Node::entries);
        let merged: HashSet<_> = merged.map(|entry| &entry.key).collect();
        for Entry { key, .. } in entries[..at].iter().filter(|own| merged.contains(&own.key)) {
            self.path.push(Step::Key(key.clone()));
            let message = "kubectl lets the << below override this key, and kustomize does not";
            self.report("ambiguous_key", message, "put << first in its map");
            self.path.pop();
        }
    }

    fn report(&mut self, code: &str, message: impl Into<String>, hint: impl Into<String>) {
        let field: FieldPath = self.path.iter().cloned().collect();
        self.found.faults.push(Fault::new(field, code, message).with_hint(hint));
    }
}

fn has_json_escape(quoted: &str) -> bool {
    let is_surrogate = |escape: &str| {
        let digits = escape.strip_prefix('u').and_then(|digits| digits.get(..4));
        digits.is_some_and(|digits| matches!(u16::from_str_radix(digits, 16), Ok(0xD800..=0xDFFF)))
    };
    let mut escapes = quoted.split(r"\\").flat_map(|part| part.split('\\').skip(1));
    escapes.any(|escape| escape.starts_with('/') || is_surrogate(escape))
}
