//! Writing YAML as a person would.
//!
//! No library's emitter knows which spellings both kubectl and kustomize leave alone, and
//! [`edit`](super::edit) needs the same spellings in fragments, at any indentation.

use serde_json::{Map, Number, Value};

use super::scalar::{self, Meaning};

/// Keys that go first, in this order. All others follow in alphabetical order.
const MANIFEST_KEYS: &[&str] = &["apiVersion", "kind", "metadata", "spec"];
const METADATA_KEYS: &[&str] = &["name", "namespace", "labels", "annotations"];
const NESTED_KEYS: &[&str] = &["apiVersion", "kind", "name", "namespace"];
const ITEM_KEYS: &[&str] = &["name", "apiVersion", "kind", "namespace"];

/// The object as one YAML document. The same data gives the same bytes, in any key order.
pub fn write(object: &Value) -> String {
    match object {
        Value::Object(map) if !map.is_empty() => {
            Layout::USUAL.entries(map, 0, MANIFEST_KEYS) + "\n"
        }
        Value::Array(items) if !items.is_empty() => Layout::USUAL.items(items, 0) + "\n",
        _ => flow(object) + "\n",
    }
}

/// How block collections are indented.
///
/// Each method gives text that goes on from where its line already stands, at column `indent`
/// where it takes one, and that does not end its last line.
#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    /// Columns from a key to the keys of its map.
    pub map_step: usize,
    /// Columns from a key to the dashes of its list.
    pub list_step: usize,
    /// Whether lines of text may go under `|`.
    pub text_blocks: bool,
}

impl Layout {
    pub const USUAL: Self = Self { map_step: 2, list_step: 2, text_blocks: true };

    /// `key: value`.
    pub fn entry(self, key: &str, value: &Value, indent: usize) -> String {
        let first_keys = if key == "metadata" { METADATA_KEYS } else { NESTED_KEYS };
        format!("{}:{}", string(key), self.after_colon(value, indent, first_keys))
    }

    /// What follows the colon of a key at `indent`.
    pub fn value(self, value: &Value, indent: usize) -> String {
        self.after_colon(value, indent, NESTED_KEYS)
    }

    /// `- value`.
    pub fn item(self, value: &Value, indent: usize) -> String {
        match value {
            Value::Object(map) if !map.is_empty() => {
                format!("- {}", self.entries(map, indent + 2, ITEM_KEYS))
            }
            Value::Array(items) if !items.is_empty() => {
                format!("- {}", self.items(items, indent + 2))
            }
            _ => format!("- {}", self.leaf(value, indent + 2)),
        }
    }

    fn after_colon(self, value: &Value, indent: usize, first_keys: &[&str]) -> String {
        match value {
            Value::Object(map) if !map.is_empty() => {
                let indent = indent + self.map_step;
                new_line(indent) + &self.entries(map, indent, first_keys)
            }
            Value::Array(items) if !items.is_empty() => {
                let indent = indent + self.list_step;
                new_line(indent) + &self.items(items, indent)
            }
            _ => format!(" {}", self.leaf(value, indent + self.map_step)),
        }
    }

    /// A scalar or an empty collection. Lines of text go at `indent`.
    fn leaf(self, value: &Value, indent: usize) -> String {
        match value {
            Value::String(text) if self.text_blocks && suits_block(text) => {
                let header = if text.ends_with('\n') { "|" } else { "|-" };
                let lines = text
                    .lines()
                    .map(|line| new_line(if line.is_empty() { 0 } else { indent }) + line);
                std::iter::once(header.to_owned()).chain(lines).collect()
            }
            Value::String(text) => string(text),
            _ => flow(value),
        }
    }

    fn entries(self, map: &Map<String, Value>, indent: usize, first_keys: &[&str]) -> String {
        let entries = sorted(map, first_keys).map(|(key, value)| self.entry(key, value, indent));
        entries.collect::<Vec<_>>().join(&new_line(indent))
    }

    fn items(self, items: &[Value], indent: usize) -> String {
        items.iter().map(|item| self.item(item, indent)).collect::<Vec<_>>().join(&new_line(indent))
    }
}

pub(super) fn new_line(indent: usize) -> String {
    format!("\n{}", " ".repeat(indent))
}

fn sorted<'a>(
    map: &'a Map<String, Value>,
    first_keys: &[&str],
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    let mut entries: Vec<_> = map.iter().collect();
    let rank = |key: &str| first_keys.iter().position(|first| *first == key);
    entries.sort_by_key(|(key, _)| (rank(key).unwrap_or(usize::MAX), *key));
    entries.into_iter()
}

/// A value on one line, fit to stand between brackets.
pub(super) fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => flow_string(text),
        Value::Number(value) => number(value),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::Object(map) => {
            let entries = sorted(map, ITEM_KEYS)
                .map(|(key, value)| format!("{}: {}", flow_string(key), flow(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Value::Null | Value::Bool(_) => value.to_string(),
    }
}

fn number(number: &Number) -> String {
    let text = scalar::canonical(number).to_string();
    // Strict YAML 1.1 readers take an exponent only after a point and with a sign.
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    let point = if digits.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    format!("{digits}{point}e{sign}{exponent}")
}

pub(super) fn string(text: &str) -> String {
    if suits_plain(text) { text.to_owned() } else { double_quoted(text) }
}

fn flow_string(text: &str) -> String {
    if text.contains([',', '[', ']', '{', '}', '?', ':']) {
        double_quoted(text)
    } else {
        string(text)
    }
}

pub(super) fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ if is_visible(c) => quoted.push(c),
            _ => quoted.push_str(&format!("\\u{:04X}", u32::from(c))),
        }
    }
    quoted + "\""
}

/// Whether a character may stand for itself: it is YAML, and misleads no reviewer.
pub(super) fn is_visible(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let has_no_width = matches!(c, '\u{200B}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}');
    c == ' ' || !(c.is_control() || c.is_whitespace() || reorders_text || has_no_width)
}

/// Whether every reader takes this for the same text without quotes.
fn suits_plain(text: &str) -> bool {
    let word = text.strip_prefix("--").unwrap_or(text);
    word.starts_with(|c: char| c.is_alphanumeric() || c == '/')
        && text.chars().all(is_visible)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && scalar::meaning(&text.to_ascii_lowercase()) == Meaning::Text
        && !resembles_number_or_date(text)
}

/// Wider than what kubectl converts, to cover `12:30` and the like in other YAML readers.
fn resembles_number_or_date(text: &str) -> bool {
    let all = |text: &str, allowed: &str| text.chars().all(|c| allowed.contains(c));
    let year = text.split_once('-').map_or("", |(year, _)| year);
    let is_date = year.len() == 4 && all(text, "0123456789-:.,+ TtZ");
    let is_decimal = all(text, "0123456789_:.eE+-") && text.matches('.').count() <= 1;
    let has_radix = ["0x", "0o", "0b"].iter().any(|prefix| text.starts_with(prefix));
    text.starts_with(|c: char| c.is_ascii_digit()) && (is_date || is_decimal || has_radix)
}

/// Whether this is lines of text that survive under `|`, and an editor that trims line ends.
fn suits_block(text: &str) -> bool {
    let lines = text.strip_suffix('\n').unwrap_or(text);
    lines.contains('\n')
        && !lines.starts_with(char::is_whitespace)
        && !lines.ends_with('\n')
        && lines.chars().all(|c| is_visible(c) || matches!(c, '\n' | '\t'))
        && lines.split('\n').all(|line| !line.ends_with([' ', '\t']))
}
