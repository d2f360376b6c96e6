//! From JSON to [`Node`]s.
//!
//! serde_json tells no positions, but each of its raw values is a slice of the input.

use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::error::ReadError;
use super::node::{Entry, Form, Node, Style};
use super::scalar;
use super::size::MAX_DEPTH;
use super::source::Source;
use crate::model::Code;

/// Every value in the text: `jq` prints one after another, and kubectl reads that.
pub fn parse(source: &Source, most_values: usize) -> Result<Vec<Node>, ReadError> {
    // Raw values skip some checks and have no limit on depth, so an ordinary pass comes first.
    let (mut roots, mut total) = (Deserializer::from_str(&source.text).into_iter(), 0);
    while let Some(root) = roots.next() {
        let Count(values) = root.map_err(|error| syntax_error(source, &source.text, &error))?;
        total += values;
        if total > most_values {
            return Err(source.too_many_values(roots.byte_offset(), most_values));
        }
    }
    Deserializer::from_str(&source.text)
        .into_iter()
        .map(|raw| {
            node(source, raw.map_err(|error| syntax_error(source, &source.text, &error))?, 0)
        })
        .collect()
}

fn node(source: &Source, raw: &RawValue, depth: usize) -> Result<Node, ReadError> {
    let span = span_of(source, raw.get());
    let form = match raw.get().as_bytes().first() {
        Some(b'{' | b'[') if depth >= MAX_DEPTH => {
            return Err(source.too_deep(span.start));
        }
        Some(b'{') => {
            let Members(members) = open(source, raw)?;
            let entries = members.into_iter().map(|(key, value)| {
                Ok(Entry {
                    key: open(source, key)?,
                    key_span: span_of(source, key.get()),
                    key_style: Style::DoubleQuoted,
                    value: node(source, value, depth + 1)?,
                })
            });
            return Node::map(source, span, entries.collect::<Result<_, _>>()?, true);
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = open(source, raw)?;
            let items = items.into_iter().map(|item| node(source, item, depth + 1));
            Form::List { items: items.collect::<Result<_, _>>()?, flow: true }
        }
        _ => match open(source, raw)? {
            value @ Value::String(_) => Form::Scalar { value, style: Style::DoubleQuoted },
            Value::Number(number) => {
                Form::Scalar { value: scalar::canonical(&number).into(), style: Style::Plain }
            }
            value => Form::Scalar { value, style: Style::Plain },
        },
    };
    Ok(Node { span, form })
}

fn open<'a, T: Deserialize<'a>>(source: &Source, raw: &'a RawValue) -> Result<T, ReadError> {
    serde_json::from_str(raw.get()).map_err(|error| syntax_error(source, raw.get(), &error))
}

fn span_of(source: &Source, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - source.text.as_ptr().addr();
    start..start + part.len()
}

/// serde_json's error about `part`, placed in the whole text.
fn syntax_error(source: &Source, part: &str, error: &serde_json::Error) -> ReadError {
    let lines_before = part.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = span_of(source, part).start
        + lines_before.map(str::len).sum::<usize>()
        + error.column().saturating_sub(1);
    let text = error.to_string();
    match text.rsplit_once(" at line ").map_or(text.as_str(), |(reason, _)| reason) {
        "recursion limit exceeded" => source.too_deep(offset),
        reason => source.error(Code::MalformedJson, offset, format!("not valid JSON: {reason}")),
    }
}

/// An object's members in order, duplicates included.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// How many values a value is. Unlike `IgnoredAny`, it is checked as if it were kept.
struct Count(usize);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(1))
    }
}

impl<'de> Visitor<'de> for Count {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Self(_), Self(values))) = map.next_entry()? {
            self.0 += values;
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self(values)) = items.next_element()? {
            self.0 += values;
        }
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }
}
