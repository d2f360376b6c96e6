//! Flux's substitution of variables, after the build.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::envsubst::{self, Error};
use crate::manifest::{self, invites_substitution, is_shielded};
use crate::model::FieldPath;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Variables {
    pub known: BTreeMap<String, String>,
    /// Those that a Secret is known to set.
    pub secret: BTreeSet<String>,
    /// A source that we cannot read may set any other.
    pub is_partial: bool,
}

impl Variables {
    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.secret.remove(name);
        self.known.insert(name.to_owned(), value.replace('\n', ""));
    }

    /// Whether Flux would change anything in the object.
    pub fn apply_to(object: &Value) -> bool {
        invites_substitution(object) && !is_shielded(object)
    }

    /// Fills the variables in. Gives the fields that are unknown, which stay as they are written.
    pub fn substitute(&self, object: &mut Value) -> Result<Vec<FieldPath>, String> {
        let mut unknown = Vec::new();
        self.fill(object, &FieldPath::root(), &mut unknown)
            .map_err(|field| format!("Flux cannot substitute the variables in {field}"))?;
        Ok(unknown)
    }

    fn fill(
        &self,
        value: &mut Value,
        at: &FieldPath,
        unknown: &mut Vec<FieldPath>,
    ) -> Result<(), FieldPath> {
        match value {
            _ if !invites_substitution(value) => {}
            Value::String(text) => match self.scalar(text) {
                Ok(filled) => *value = filled,
                Err(Error::Unknown) => unknown.push(at.clone()),
                Err(Error::Malformed) => return Err(at.clone()),
            },
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.fill(item, &at.index(index), unknown)?;
                }
            }
            Value::Object(fields) => {
                for (written, mut field) in std::mem::take(fields) {
                    let key = match self.expand(&written) {
                        Ok(key) => key,
                        Err(Error::Malformed) => return Err(at.key(&written)),
                        Err(Error::Unknown) => {
                            unknown.push(at.clone());
                            written
                        }
                    };
                    self.fill(&mut field, &at.key(&key), unknown)?;
                    fields.insert(key, field);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Flux prints the object as YAML, substitutes in that text and reads it again. So whatever
    /// quotes the file had, `${replicas}` can become a number, or a list.
    fn scalar(&self, text: &str) -> Result<Value, Error> {
        if text.contains(char::is_control) {
            return self.expand(text).map(Value::from);
        }
        let printed = match is_printed_plain(text) {
            true => self.expand(text)?,
            false => self.expand(&format!("'{}'", text.replace('\'', "''")))?,
        };
        let mut read = manifest::read(format!("value: {printed}\n").as_bytes())
            .map_err(|_| Error::Malformed)?;
        Ok(read.pop().map(|mut it| it.object["value"].take()).unwrap_or_default())
    }

    fn expand(&self, text: &str) -> Result<String, Error> {
        envsubst::expand(text, &|name| match self.known.get(name) {
            _ if self.secret.contains(name) => None,
            Some(value) => Some(value),
            None => (!self.is_partial).then_some(""),
        })
    }
}

fn is_printed_plain(text: &str) -> bool {
    const INDICATORS: &str = " #,[]{}&*!|>'\"%@`";
    !(text.starts_with(|c| INDICATORS.contains(c))
        || ["- ", "? ", "---", "..."].iter().any(|it| text.starts_with(it))
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #"))
}

/// What has to be written for Flux's substitution to give `value`.
pub fn escape(value: &Value) -> Value {
    let escaped = |text: &str| match invites_substitution(&text.into()) {
        true => text.replace('$', "$$"),
        false => text.to_owned(),
    };
    match value {
        Value::String(text) => escaped(text).into(),
        Value::Array(items) => items.iter().map(escape).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| (escaped(key), escape(it))).collect()
        }
        _ => value.clone(),
    }
}

/// The fields that something other than the file is evidently meant to fill in: those that hold
/// `${name}`, or are nothing but `$NAME`.
pub fn placeholders(object: &Value) -> Vec<FieldPath> {
    static PLACEHOLDER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\$\{|^\$[A-Z][A-Z0-9_]+$").ok());
    fn has_dollar(value: &Value) -> bool {
        match value {
            Value::String(text) => text.contains('$'),
            Value::Array(items) => items.iter().any(has_dollar),
            Value::Object(fields) => fields.values().any(has_dollar),
            _ => false,
        }
    }
    fn search(value: &Value, at: &FieldPath) -> Vec<FieldPath> {
        match value {
            _ if !has_dollar(value) => Vec::new(),
            Value::String(text) if PLACEHOLDER.iter().any(|it| it.is_match(text)) => {
                vec![at.clone()]
            }
            Value::Array(items) => items
                .iter()
                .enumerate()
                .flat_map(|(index, it)| search(it, &at.index(index)))
                .collect(),
            Value::Object(fields) => {
                fields.iter().flat_map(|(key, it)| search(it, &at.key(key))).collect()
            }
            _ => Vec::new(),
        }
    }
    if is_shielded(object) { Vec::new() } else { search(object, &FieldPath::root()) }
}
