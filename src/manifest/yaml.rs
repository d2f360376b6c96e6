//! From the YAML parser's events to [`Node`]s, within the limits.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use serde_saphyr::granit_parser::{
    ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, StrInput, StructureStyle, Tag,
};

use super::error::ReadError;
use super::node::{Entry, Form, Node, Style};
use super::scalar::{self, Meaning};
use super::size::MAX_DEPTH;
use super::source::Source;
use crate::model::Code;

/// What all the aliases of one input may expand to.
const MAX_ALIASED_VALUES: usize = 50_000;
const MAX_ALIASED_MEBIBYTES: usize = 4;

/// Looking up a key goes through every map that was merged, directly or not.
const MAX_MERGED_MAPS: usize = 64;

/// The root of every document in the text, empty ones too.
pub fn parse(source: &Source, most_values: usize) -> Result<Vec<Node>, ReadError> {
    let mut options = Options::default();
    options.set_emit_comments(false);
    let mut reader = Reader {
        source,
        events: Parser::new_from_str_with_options(&source.text, options),
        anchors: HashMap::new(),
        aliased: Size::default(),
        written: 0,
        most_values,
    };
    let mut roots = Vec::new();
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(roots),
            (event, span) if event.is_node() => roots.push(reader.node(event, span, 0)?.0),
            _ => {}
        }
    }
}

struct Reader<'a> {
    source: &'a Source,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, (Arc<Node>, Size)>,
    aliased: Size,
    /// How many values have been read, without those that aliases stand for.
    written: usize,
    most_values: usize,
}

/// How large a node is once its aliases are expanded, which is known without expanding them.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

impl Size {
    const EMPTY_COLLECTION: Self = Self { values: 1, bytes: 0, depth: 1 };

    fn hold(&mut self, child: Self) {
        self.values += child.values;
        self.bytes += child.bytes;
        self.depth = self.depth.max(child.depth + 1);
    }
}

type Measured = Result<(Node, Size), ReadError>;

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Range<usize>), ReadError> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, span.byte_range().unwrap_or_default())),
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => Err(self.malformed(self.source.text.len(), "the input ends too early")),
        }
    }

    /// Reads the node that `event` begins, which lies inside `depth` collections.
    fn node(&mut self, event: Event<'a>, span: Range<usize>, depth: usize) -> Measured {
        self.written += usize::from(!matches!(event, Event::Alias { .. }));
        self.check_count(span.start)?;
        let anchor = event.anchor_id();
        let (node, size) = match event {
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, span, depth),
            Event::Scalar { value, style, tag, .. } => {
                let size = Size { values: 1, bytes: value.len(), depth: 0 };
                (self.scalar(value, style_of(style, tag.is_some()), tag.as_deref(), span)?, size)
            }
            _ if depth >= MAX_DEPTH => return Err(self.source.too_deep(span.start)),
            Event::SequenceStart { style, .. } => {
                self.list(span.start, style == StructureStyle::Flow, depth + 1)?
            }
            Event::MappingStart { style, .. } => {
                self.map(span.start, style == StructureStyle::Flow, depth + 1)?
            }
            _ => return Err(self.malformed(span.start, "a value is missing")),
        };
        let Some(anchor) = anchor else { return Ok((node, size)) };
        let node = Arc::new(node);
        self.anchors.insert(anchor, (Arc::clone(&node), size));
        Ok((Node { span: node.span.clone(), form: Form::Anchored(node) }, size))
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>, depth: usize) -> Measured {
        let Some((node, size)) = self.anchors.get(&anchor).cloned() else {
            return Err(self.malformed(span.start, "an alias stands inside the value it names"));
        };
        if depth + size.depth > MAX_DEPTH {
            return Err(self.source.too_deep(span.start));
        }
        self.aliased.hold(size);
        if self.aliased.values > MAX_ALIASED_VALUES
            || self.aliased.bytes > MAX_ALIASED_MEBIBYTES << 20
        {
            let message = format!(
                "aliases expand beyond the limit of {MAX_ALIASED_VALUES} values \
                 or {MAX_ALIASED_MEBIBYTES} MiB"
            );
            return Err(self.source.error(Code::TooManyAliases, span.start, message));
        }
        self.check_count(span.start)?;
        Ok((Node { span, form: Form::Alias(node) }, size))
    }

    fn check_count(&self, offset: usize) -> Result<(), ReadError> {
        match self.written + self.aliased.values > self.most_values {
            true => Err(self.source.too_many_values(offset, self.most_values)),
            false => Ok(()),
        }
    }

    fn list(&mut self, start: usize, flow: bool, depth: usize) -> Measured {
        let (mut items, mut size) = (Vec::<Node>::new(), Size::EMPTY_COLLECTION);
        loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                let end = end_of(span, flow, items.last());
                return Ok((Node { span: start..end, form: Form::List { items, flow } }, size));
            }
            let (item, item_size) = self.node(event, span, depth)?;
            size.hold(item_size);
            items.push(item);
        }
    }

    fn map(&mut self, start: usize, flow: bool, depth: usize) -> Measured {
        let (mut entries, mut size) = (Vec::<Entry>::new(), Size::EMPTY_COLLECTION);
        loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                let end = end_of(key_span, flow, entries.last().map(|entry| &entry.value));
                let map = Node::map(self.source, start..end, entries, flow)?;
                return self.check_merges(&map).map(|()| (map, size));
            }
            let (key, key_style) = self.key(event, key_span.clone(), depth)?;
            let (event, span) = self.next()?;
            let (value, value_size) = self.node(event, span, depth)?;
            size.hold(Size { bytes: value_size.bytes + key.len(), ..value_size });
            entries.push(Entry { key, key_span, key_style, value });
        }
    }

    fn check_merges(&self, map: &Node) -> Result<(), ReadError> {
        fn count(map: &Node) -> usize {
            map.merged().iter().map(|merged| 1 + count(merged)).sum()
        }
        let is_map = |node: &Node| matches!(node.target().form, Form::Map { .. });
        if let Some(other) = map.merged().iter().find(|node| !is_map(node)) {
            let message = "the merge key << takes a map or a list of maps";
            return Err(self.malformed(other.span.start, message));
        }
        if count(map) > MAX_MERGED_MAPS {
            let message = format!("<< merges more than the limit of {MAX_MERGED_MAPS} maps");
            return Err(self.source.error(Code::TooManyAliases, map.span.start, message));
        }
        Ok(())
    }

    fn key(
        &mut self,
        event: Event<'a>,
        span: Range<usize>,
        depth: usize,
    ) -> Result<(String, Style), ReadError> {
        if let Event::Scalar { value, style, anchor_id: 0, tag, .. } = event {
            return Ok((value.into_owned(), style_of(style, tag.is_some())));
        }
        let (node, _) = self.node(event, span.clone(), depth)?;
        let Node { span: written, form } = node.target();
        match form {
            Form::Scalar { value: Value::String(text), style } => Ok((text.clone(), *style)),
            Form::Scalar { style, .. } => Ok((self.source.text[written.clone()].into(), *style)),
            _ => Err(self.malformed(
                span.start,
                "a key is a map or a list; if this is a template, render it first",
            )),
        }
    }

    fn scalar(
        &self,
        text: Cow<'_, str>,
        style: Style,
        tag: Option<&Tag>,
        mut span: Range<usize>,
    ) -> Result<Node, ReadError> {
        if style == Style::Block {
            span = block_span(&self.source.text, span, &text);
        }
        let tag = tag.and_then(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:"));
        let value = match tag.as_deref() {
            None if style == Style::Plain => self.typed(text, span.start)?,
            Some(tag @ ("null" | "bool" | "int" | "float")) => {
                match (tag, self.typed(text, span.start)?) {
                    ("null", value @ Value::Null)
                    | ("bool", value @ Value::Bool(_))
                    | ("float", value @ Value::Number(_)) => value,
                    ("int", value) if value.is_i64() || value.is_u64() => value,
                    _ => return Err(self.malformed(span.start, format!("this is no !!{tag}"))),
                }
            }
            Some("binary") => BASE64_STANDARD
                .decode(text.replace('\n', ""))
                .map(|bytes| String::from_utf8_lossy(&bytes).into())
                .map_err(|_| self.malformed(span.start, "a !!binary value is not base64"))?,
            _ => text.into(),
        };
        Ok(Node { span, form: Form::Scalar { value, style } })
    }

    fn typed(&self, text: Cow<'_, str>, offset: usize) -> Result<Value, ReadError> {
        Ok(match scalar::meaning(&text) {
            Meaning::Text => text.into(),
            Meaning::Null => Value::Null,
            Meaning::Bool(value) => value.into(),
            Meaning::Number(value) => value.into(),
            Meaning::NotFinite => {
                let message =
                    format!("Kubernetes has no number {text}; for text, write \"{text}\"");
                return Err(self.malformed(offset, message));
            }
        })
    }

    fn syntax_error(&self, error: &ScanError) -> ReadError {
        let offset = error.marker().byte_offset().unwrap_or_default();
        match error.kind() {
            ErrorKind::RecursionLimitExceeded => self.source.too_deep(offset),
            kind => {
                let cause = likely_cause(&self.source.text, offset);
                let cause = cause.map_or_else(|| kind.to_string(), str::to_owned);
                self.malformed(offset, format!("not valid YAML: {cause}"))
            }
        }
    }

    fn malformed(&self, offset: usize, message: impl Into<String>) -> ReadError {
        self.source.error(Code::MalformedYaml, offset, message)
    }
}

/// The lines of a value under `|` or `>`. With no text in them, they begin where the header's
/// line ends.
///
/// The parser's span runs on to the next token, and that of an empty value also begins there.
fn block_span(source: &str, reported: Range<usize>, value: &str) -> Range<usize> {
    const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];
    let last_word = source[..reported.end].trim_end_matches(BLANKS).len();
    let words = value.trim_end_matches(BLANKS);
    // Blank lines count if they are in the value, as under `|+`. The first may be that of a word.
    let blank_lines =
        value[words.len()..].split_inclusive('\n').skip(usize::from(!words.is_empty()));
    let line_end =
        |from: usize| source[from..].find(['\r', '\n']).map_or(source.len(), |at| from + at);
    let end = blank_lines.fold(last_word, |end, _| {
        let end = line_end(end);
        let ending = if source[end..].starts_with("\r\n") { 2 } else { 1 };
        line_end(source.len().min(end + ending))
    });
    if words.is_empty() { last_word..end } else { reported.start..end }
}

/// Names what text pasted from a web page or a chat brings along, if it is at or above `offset`.
fn likely_cause(text: &str, offset: usize) -> Option<&'static str> {
    let (before, after) = text.split_at_checked(offset)?;
    let mut near = before.rsplit('\n').take(2).chain(after.lines().take(1));
    if after.starts_with("```") {
        Some("remove the Markdown fence (```) around it")
    } else if near.any(|line| {
        line.contains(":\u{A0}") || line.trim_start_matches([' ', '-']).starts_with('\u{A0}')
    }) {
        Some("a no-break space (U+00A0) on this line or the one above stands for a plain space")
    } else {
        None
    }
}

fn style_of(style: ScalarStyle, tagged: bool) -> Style {
    match style {
        ScalarStyle::Plain { .. } if tagged => Style::Tagged,
        ScalarStyle::Plain { .. } => Style::Plain,
        ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
        ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
        _ => Style::Block,
    }
}

/// A collection ends at its bracket, or else with its last value.
fn end_of(closing: Range<usize>, flow: bool, last: Option<&Node>) -> usize {
    last.filter(|_| !flow).map_or(closing.end, |last| last.span.end)
}
