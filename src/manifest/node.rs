//! A document as it was written: every value with its place in the text.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::error::ReadError;
use super::source::Source;
use crate::model::{Code, Step};

#[derive(Debug, Clone)]
pub struct Node {
    /// The value's own bytes, without an anchor or a tag before it or a comment after it.
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Debug, Clone)]
pub enum Form {
    Scalar {
        value: Value,
        style: Style,
    },
    List {
        items: Vec<Node>,
        flow: bool,
    },
    /// `by_key` holds the entries' indexes in the order of their keys.
    Map {
        entries: Vec<Entry>,
        by_key: Box<[usize]>,
        flow: bool,
    },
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
}

impl Node {
    /// A map, unless one of its keys is there twice.
    pub fn map(
        source: &Source,
        span: Range<usize>,
        entries: Vec<Entry>,
        flow: bool,
    ) -> Result<Self, ReadError> {
        let mut by_key: Box<[usize]> = (0..entries.len()).collect();
        by_key.sort_by_key(|at| &entries[*at].key);
        let mut neighbours = by_key.windows(2).map(|pair| (&entries[pair[0]], &entries[pair[1]]));
        if let Some((first, again)) = neighbours.find(|(a, b)| a.key == b.key) {
            let line = source.position(first.key_span.start).line;
            let message = format!("duplicate key {:?}, first given on line {line}", first.key);
            return Err(source.error(Code::DuplicateKey, again.key_span.start, message));
        }
        Ok(Self { span, form: Form::Map { entries, by_key, flow } })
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
        if self.merged().is_empty() {
            return own.collect();
        }
        let mut seen = HashSet::new();
        let all = own.chain(self.merged().iter().flat_map(Self::entries));
        all.filter(|entry| seen.insert(&entry.key)).collect()
    }

    /// The maps that this one names with its merge key, the one that wins first.
    pub fn merged(&self) -> &[Self] {
        let Some(merge) = self.written_entry("<<").filter(|it| it.is_merge()) else { return &[] };
        match &merge.value.form {
            Form::List { items, .. } => items,
            _ => std::slice::from_ref(&merge.value),
        }
    }

    fn written_entry(&self, key: &str) -> Option<&Entry> {
        let Form::Map { entries, by_key, .. } = &self.target().form else { return None };
        let found = by_key.binary_search_by_key(&key, |at| &entries[*at].key).ok()?;
        Some(&entries[by_key[found]])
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
            Step::Key(key) => match self.written_entry(key) {
                Some(entry) => Some((entry.key_span.start, &entry.value)),
                None => self.merged().iter().find_map(|map| map.child(step)),
            },
        }
    }

    /// Whether anything in it is written with an anchor, or is an alias of one.
    pub fn has_anchor(&self) -> bool {
        match &self.form {
            Form::Scalar { .. } => false,
            Form::List { items, .. } => items.iter().any(Self::has_anchor),
            Form::Map { entries, .. } => entries.iter().any(|entry| entry.value.has_anchor()),
            Form::Anchored(_) | Form::Alias(_) => true,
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
