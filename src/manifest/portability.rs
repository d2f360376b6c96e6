//! Where a file written by hand does not mean the same to kubectl and to kustomize.

use std::collections::HashSet;

use serde_json::Value;

use super::document::Document;
use super::hazard;
use super::node::{Entry, Form, Node, Style};
use super::scalar::{self, Meaning};
use crate::model::{Code, Fault, FieldPath, Step};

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
        Fault::new(field.clone(), Code::AmbiguousValue, message).with_hint(hint)
    }
}

impl Document {
    /// Matters only for text that goes to Git as it stands: [`write`](super::write()) avoids it all.
    pub fn portability(&self) -> Portability {
        let found = Portability { faults: hazard::unsyncable(&self.object), rewrites: Vec::new() };
        let mut checker = Checker { document: self, path: Vec::new(), found };
        checker.node(&self.root);
        checker.found
    }
}

struct Checker<'a> {
    document: &'a Document,
    path: Vec<Step>,
    found: Portability,
}

impl Checker<'_> {
    fn node(&mut self, node: &Node) {
        let Node { span, form } = node.target();
        match form {
            Form::Scalar { style: Style::Plain, .. } => {
                self.rewrite(&self.document.source.text[span.clone()])
            }
            Form::List { items, .. } => {
                for (index, item) in items.iter().enumerate() {
                    self.path.push(Step::Index(index));
                    self.node(item);
                    self.path.pop();
                }
            }
            Form::Map { entries, .. } => {
                self.late_merge(node, entries);
                for entry in node.entries() {
                    self.path.push(Step::Key(entry.key.clone()));
                    self.key(entry);
                    self.node(&entry.value);
                    self.path.pop();
                }
            }
            _ => {}
        }
    }

    fn key(&mut self, Entry { key, key_style, .. }: &Entry) {
        let is_text = scalar::meaning(key) == Meaning::Text && scalar::timestamp(key).is_none();
        if *key_style == Style::Plain && !is_text {
            let message = format!("kubectl or kustomize does not read the key {key} as text");
            self.report(Code::AmbiguousKey, message, format!("quote it: \"{key}\""));
        }
    }

    fn rewrite(&mut self, written: &str) {
        let Some(kustomize_value) = scalar::kustomize_value(written) else { return };
        // kustomize keeps the text of an annotation, whatever it looks like.
        let is_annotation = self.path.starts_with(FieldPath::from("metadata.annotations").steps());
        if !is_annotation {
            let field = self.path.iter().cloned().collect();
            self.found.rewrites.push(Rewrite { field, written: written.into(), kustomize_value });
        }
    }

    /// To kubectl, a merge key overrides the keys above it. To kustomize, it does not.
    fn late_merge(&mut self, map: &Node, entries: &[Entry]) {
        let Some(at) = entries.iter().position(Entry::is_merge) else { return };
        let merged = map.merged().iter().flat_map(Node::entries);
        let merged: HashSet<_> = merged.map(|entry| &entry.key).collect();
        for Entry { key, .. } in entries[..at].iter().filter(|own| merged.contains(&own.key)) {
            self.path.push(Step::Key(key.clone()));
            let message = "kubectl lets the << below override this key, and kustomize does not";
            self.report(Code::AmbiguousKey, message, "put << first in its map");
            self.path.pop();
        }
    }

    fn report(&mut self, code: Code, message: impl Into<String>, hint: impl Into<String>) {
        let field: FieldPath = self.path.iter().cloned().collect();
        self.found.faults.push(Fault::new(field, code, message).with_hint(hint));
    }
}
