//! Walking a document beside its new data, down to the smallest parts that differ.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Map, Value};
use similar::{Algorithm, capture_diff_slices};

use super::lines::Lines;
use super::members::{self, Hunk};
use crate::manifest::document::{Document, Syntax};
use crate::manifest::fields::same;
use crate::manifest::node::{Entry, Form, Node, Style};
use crate::manifest::write::{self, Layout};

pub struct Editor<'a> {
    document: &'a Document,
    lines: Lines<'a>,
    layout: Layout,
}

/// What a value hangs from.
#[derive(Clone, Copy)]
enum Slot {
    /// The key of a block map. Holds the offsets of the key and of the byte after its colon.
    Key { key: usize, after_colon: usize },
    /// The dash of a block list, at this offset.
    Dash(usize),
    /// Brackets, or nothing at all.
    Flow,
}

impl<'a> Editor<'a> {
    pub fn new(document: &'a Document, text_blocks: bool) -> Self {
        let lines = Lines::new(&document.source.text);
        let step = |of_list| indent_step(&lines, &document.root, of_list);
        let layout = Layout {
            map_step: step(false).unwrap_or(Layout::USUAL.map_step),
            list_step: step(true).unwrap_or(Layout::USUAL.list_step),
            // The tools disagree about a block that ends the file without a line break.
            text_blocks: text_blocks && lines.text.ends_with('\n'),
        };
        Self { document, lines, layout }
    }

    pub fn run(mut self, new: &Value) -> Option<String> {
        self.change(&self.document.root, Slot::Flow, &self.document.object, new);
        self.lines.finish()
    }

    fn change(&mut self, node: &Node, slot: Slot, old: &Value, new: &Value) {
        if same(old, new) {
            return;
        }
        match (&node.form, old, new) {
            (Form::Anchored(node), ..) => self.change(node, slot, old, new),
            (Form::Map { entries, flow, .. }, Value::Object(old), Value::Object(new))
                if !entries.is_empty() && !new.is_empty() =>
            {
                self.change_map(entries, *flow, old, new);
            }
            (Form::List { items, flow }, Value::Array(old), Value::Array(new))
                if !items.is_empty() && !new.is_empty() =>
            {
                let dashes = (!flow).then(|| self.dashes(node, slot));
                self.change_list(items, dashes.as_deref(), old, new);
            }
            _ => self.replace(node, slot, new),
        }
    }

    fn change_map(
        &mut self,
        entries: &[Entry],
        flow: bool,
        old: &Map<String, Value>,
        new: &Map<String, Value>,
    ) {
        let mut hunks = Vec::new();
        for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.is_merge()) {
            let slot = if flow { Slot::Flow } else { key_slot(&self.lines, entry) };
            match (old.get(&entry.key), new.get(&entry.key)) {
                (Some(old), Some(new)) => self.change(&entry.value, slot, old, new),
                _ => extend(&mut hunks, at..at + 1, None),
            }
        }
        // A key that came through `<<` and changes gets an entry of its own.
        let written: HashSet<_> = entries.iter().map(|entry| &entry.key).collect();
        let first_key = entries[0].key_span.start;
        for (key, value) in new.iter().filter(|(key, _)| !written.contains(key)) {
            if old.get(key).is_some_and(|inherited| same(inherited, value)) {
                continue;
            }
            let text = if flow {
                format!(
                    "{}: {}",
                    self.flow(&key.as_str().into(), first_key),
                    self.flow(value, first_key)
                )
            } else {
                self.layout.entry(key, value, self.lines.column(first_key))
            };
            extend(&mut hunks, entries.len()..entries.len(), Some(text));
        }
        let spans = entries.iter().map(|entry| entry.key_span.start..entry.value.span.end);
        self.apply(&spans.collect::<Vec<_>>(), flow, hunks);
    }

    fn change_list(
        &mut self,
        items: &[Node],
        dashes: Option<&[usize]>,
        old: &[Value],
        new: &[Value],
    ) {
        let start = |at: usize| dashes.map_or(items[at].span.start, |dashes| dashes[at]);
        let mut hunks = Vec::new();
        for step in capture_diff_slices(Algorithm::Myers, &identities(old), &identities(new)) {
            let (_, from, to) = step.as_tag_tuple();
            // Where items of one identity give way to others, they are taken to have changed.
            let paired = from.len().min(to.len());
            for (at, new) in from.clone().zip(&new[to.clone()]) {
                let slot = dashes.map_or(Slot::Flow, |dashes| Slot::Dash(dashes[at]));
                self.change(&items[at], slot, &old[at], new);
            }
            if paired < from.len() {
                extend(&mut hunks, from.start + paired..from.end, None);
            }
            for item in &new[to.start + paired..to.end] {
                let text = match dashes {
                    Some(_) => self.layout.item(item, self.lines.column(start(0))),
                    None => self.flow(item, start(0)),
                };
                extend(&mut hunks, from.end..from.end, Some(text));
            }
        }
        let spans: Vec<_> = (0..items.len()).map(|at| start(at)..items[at].span.end).collect();
        self.apply(&spans, dashes.is_none(), hunks);
    }

    fn apply(&mut self, spans: &[Range<usize>], flow: bool, hunks: Vec<Hunk>) {
        let apply = if flow { members::in_flow } else { members::in_block };
        hunks.into_iter().for_each(|hunk| apply(&mut self.lines, spans, hunk));
    }

    /// The offset of each item's dash, which the parser does not report.
    fn dashes(&self, list: &Node, slot: Slot) -> Vec<usize> {
        let mut from = match slot {
            Slot::Key { after_colon, .. } => after_colon,
            Slot::Dash(dash) => dash + 1,
            Slot::Flow => list.span.start,
        };
        let dash_of = |item: &Node| {
            let dash = self.lines.next_dash(from);
            from = self.lines.end(item.span.end.max(dash));
            dash
        };
        list.items().iter().map(dash_of).collect()
    }

    fn replace(&mut self, node: &Node, slot: Slot, new: &Value) {
        if let Some(text) = self.in_place(node, slot, new) {
            return self.lines.splice(node.span.clone(), text);
        }
        let (start, text) = match slot {
            Slot::Key { key, after_colon } => {
                (after_colon, self.layout.value(new, self.lines.column(key)))
            }
            Slot::Dash(dash) => (dash, self.layout.item(new, self.lines.column(dash))),
            Slot::Flow => {
                return self.lines.splice(node.span.clone(), self.flow(new, node.span.start));
            }
        };
        // The first line and those below it are replaced apart, to keep a comment between them.
        let end = node.span.end.max(start);
        let is_block = matches!(node.form, Form::Scalar { style: Style::Block, .. });
        let first_line_end =
            if node.span.start <= self.lines.end(start) && !node.span.is_empty() && !is_block {
                end
            } else {
                let line = self.lines.rest(start);
                let comment = [" #", "\t#"].iter().filter_map(|it| line.find(it)).min();
                start + line[..comment.unwrap_or(line.len())].trim_end().len()
            };
        let (first_line, below) = text.split_at(text.find('\n').unwrap_or(text.len()));
        self.lines.splice(start..first_line_end, first_line);
        self.lines.splice(self.lines.end(first_line_end)..self.lines.end(end), below);
    }

    /// The text for a scalar that can take another's place, in the same kind of quotes.
    fn in_place(&self, node: &Node, slot: Slot, new: &Value) -> Option<String> {
        let Form::Scalar { style, .. } = node.form else { return None };
        if node.span.is_empty() || matches!(style, Style::Block | Style::Tagged) {
            return None;
        }
        match (new, style) {
            (Value::Array(_) | Value::Object(_), _) => None,
            (Value::String(text), _) if text.contains('\n') => None,
            (Value::String(text), Style::DoubleQuoted) => Some(write::double_quoted(text)),
            (Value::String(text), Style::SingleQuoted) if text.chars().all(write::is_visible) => {
                Some(format!("'{}'", text.replace('\'', "''")))
            }
            (Value::String(text), _) if !matches!(slot, Slot::Flow) => Some(write::string(text)),
            _ => Some(self.flow(new, node.span.start)),
        }
    }

    /// A value to stand between brackets, on a line indented as that of `neighbour` is.
    fn flow(&self, value: &Value, neighbour: usize) -> String {
        if self.document.syntax == Syntax::Yaml {
            return write::flow(value);
        }
        let margin = self.lines.indentation(neighbour);
        let unit = self.lines.indentation(first_key(&self.document.root).unwrap_or(neighbour));
        if margin.is_empty() {
            return value.to_string();
        }
        let pretty = format!("{value:#}");
        let lines = pretty.lines().map(|line| {
            let content = line.trim_start_matches(' ');
            unit.repeat((line.len() - content.len()) / 2) + content
        });
        lines.collect::<Vec<_>>().join(&format!("\n{margin}"))
    }
}

/// Adds to the last hunk if this goes on from it, and otherwise begins a new one.
fn extend(hunks: &mut Vec<Hunk>, removed: Range<usize>, added: Option<String>) {
    match hunks.last_mut() {
        Some(last) if last.removed.end == removed.start => {
            last.removed.end = removed.end;
            last.added.extend(added);
        }
        _ => hunks.push(Hunk { removed, added: added.into_iter().collect() }),
    }
}

/// What tells the items of a list apart: the name where they have one, else all of them.
fn identities(items: &[Value]) -> Vec<String> {
    items.iter().map(|item| write::flow(item.get("name").unwrap_or(item))).collect()
}

fn key_slot(lines: &Lines<'_>, Entry { key_span, .. }: &Entry) -> Slot {
    let to_colon = lines.text[key_span.end..].find(':').map_or(0, |at| at + 1);
    Slot::Key { key: key_span.start, after_colon: key_span.end + to_colon }
}

fn first_key(map: &Node) -> Option<usize> {
    match &map.target().form {
        Form::Map { entries, .. } => entries.first().map(|entry| entry.key_span.start),
        _ => None,
    }
}

/// How far the document indents its first block list, or its first block map, under a key.
fn indent_step(lines: &Lines<'_>, node: &Node, of_list: bool) -> Option<usize> {
    let Form::Map { entries, flow: false, .. } = &node.form else { return None };
    entries.iter().find_map(|Entry { key_span, value, .. }| {
        let first_member = match value.form {
            Form::List { flow: false, .. } if of_list => lines.next_dash(key_span.end),
            Form::Map { flow: false, .. } if !of_list => first_key(value)?,
            _ => return indent_step(lines, value, of_list),
        };
        lines.column(first_member).checked_sub(lines.column(key_span.start))
    })
}
