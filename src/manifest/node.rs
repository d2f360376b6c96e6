//! A document as it was written: every value with its place in the text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::error::{Cause, ReadError};
use super::source::Source;
use crate::model::Step;

#[derive(Debug, Clone)]
pub struct Node {
    /// The value's own bytes, without an anchor or a tag before it or a comment after it.
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Debug, Clone)]
pub enum Form {
    Scalar { value: Value, style: Style },
    List { items: Vec<Node>, flow: bool },
    Map { entries: Vec<Entry>, flow: bool },
    Anchored(Arc<Node>),
    Alias(Arc<Node>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// No quotes and no tag, so the spelling decides the type.
    Plain,
    Tagged,
    SingleQuoted,
    DoubleQuoted,
    /// Under `|` or `>`.
    Block,
}

#[derive(Debug, Clone)]
pub struct Entry {
    /// Always the text that was written, even where a tool would see a number or a boolean.
    pub key: String,
    pub key_span: Range<usize>,
    pub key_style: Style,
    pub value: Node,
}

impl Entry {
    /// Whether this is `<<: *other`, which brings in the entries of other maps.
    pub fn is_merge(&self) -> bool {
        self.key == "<<" && self.key_style == Style::Plain
    }

    /// What a merge key names, the one that wins first.
    pub fn merged(&self) -> &[Node] {
        match &self.value.form {
            _ if !self.is_merge() => &[],
            Form::List { items, .. } => items,
            _ => std::slice::from_ref(&self.value),
        }
    }
}

impl Node {
    /// A map, unless one of its keys is there twice.
    pub fn map(
        source: &Source,
        span: Range<usize>,
        entries: Vec<Entry>,
        flow: bool,
    ) -> Result<Self, ReadError> {
        let mut seen = HashMap::with_capacity(entries.len());
        for Entry { key, key_span, .. } in &entries {
            if let Some(first) = seen.insert(key.as_str(), key_span.start) {
                let line = source.position(first).line;
                let message = format!("duplicate key {key:?}, first given on line {line}");
                return Err(source.error(Cause::DuplicateKey, key_span.start, message));
            }
        }
        Ok(Self { span, form: Form::Map { entries, flow } })
    }

    /// The node itself, or the one that its anchor or alias stands for.
    pub fn target(&self) -> &Self {
        match &self.form {
            Form::Anchored(node) | Form::Alias(node) => node,
            _ => self,
        }
    }

    /// The entries of a map with its merge keys resolved. Its own come first, and win.
    pub fn entries(&self) -> Vec<&Entry> {
        let Form::Map { entries, .. } = &self.target().form else { return Vec::new() };
        let own = entries.iter().filter(|entry| !entry.is_merge());
        let Some(merge) = entries.iter().find(|entry| entry.is_merge()) else {
            return own.collect();
        };
        let mut seen = HashSet::new();
        let all = own.chain(merge.merged().iter().flat_map(Self::entries));
        all.filter(|entry| seen.insert(&entry.key)).collect()
    }

    pub fn items(&self) -> &[Self] {
        match &self.target().form {
            Form::List { items, .. } => items,
            _ => &[],
        }
    }

    /// The node one step down, and the offset of its key or, in a list, of itself.
    pub fn child(&self, step: &Step) -> Option<(usize, &Self)> {
        match step {
            Step::Index(index) => self.items().get(*index).map(|item| (item.span.start, item)),
            Step::Key(key) => {
                let Form::Map { entries, .. } = &self.target().form else { return None };
                let own = entries.iter().find(|entry| entry.key == *key && !entry.is_merge());
                own.map(|entry| (entry.key_span.start, &entry.value)).or_else(|| {
                    entries.iter().flat_map(Entry::merged).find_map(|map| map.child(step))
                })
            }
        }
    }

    pub fn to_value(&self) -> Value {
        match &self.form {
            Form::Scalar { value, .. } => value.clone(),
            Form::List { items, .. } => items.iter().map(Self::to_value).collect(),
            Form::Map { .. } => {
                self.entries().iter().map(|entry| (&entry.key, entry.value.to_value())).collect()
            }
            Form::Anchored(node) | Form::Alias(node) => node.to_value(),
        }
    }
}
