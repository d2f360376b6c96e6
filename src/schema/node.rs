//! A schema in the form that the checks walk.

use std::collections::BTreeMap;

use serde_json::Value;

use super::cel::Program;
use super::go::Pattern;
use super::names::Syntax;
use crate::model::{Code, FieldPath};

/// The schema of one value.
#[derive(Debug, Default)]
pub struct Node {
    /// `None` takes any value.
    pub kind: Option<Kind>,
    pub nullable: bool,
    pub default: Option<Value>,
    /// `enum`. Empty takes any value.
    pub choices: Vec<Value>,
    pub format_name: String,
    /// `None` also for a format that the server does not check.
    pub format: Option<Syntax>,
    pub pattern: Option<Pattern>,
    pub minimum: Option<Bound>,
    pub maximum: Option<Bound>,
    pub multiple_of: Option<f64>,
    pub length: Count,
    pub item_count: Count,
    pub field_count: Count,
    pub items: Option<Box<Node>>,
    pub list_type: ListType,
    pub properties: BTreeMap<String, Node>,
    pub required: Vec<String>,
    pub additional: Additional,
    /// Whether an update replaces this object whole.
    pub is_atomic_map: bool,
    pub preserves_unknown_fields: bool,
    /// The root or an embedded resource, which has `apiVersion`, `kind` and `metadata` unasked.
    pub is_resource: bool,
    pub all_of: Vec<Node>,
    pub any_of: Vec<Node>,
    pub one_of: Vec<Node>,
    pub not: Option<Box<Node>>,
    pub rules: Vec<Rule>,
    /// Whether there are rules here or anywhere beneath.
    pub holds_rules: bool,
}

impl Node {
    /// The schema of the value under `key`, be it a property or an entry of a map.
    pub fn field(&self, key: &str) -> Option<&Node> {
        self.properties.get(key).or(self.entries())
    }

    /// The schemas of the values that this one holds.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.properties.values().chain(self.entries()).chain(self.items.as_deref())
    }

    /// The schema of the values of a map.
    pub fn entries(&self) -> Option<&Node> {
        match &self.additional {
            Additional::Schema(node) => Some(node),
            _ => None,
        }
    }

    /// What tells an item of this list from the others. `None` in a list without identities.
    pub fn identity(&self, item: &Value) -> Option<String> {
        match &self.list_type {
            ListType::Atomic => None,
            ListType::Set => Some(item.to_string()),
            ListType::Map(keys) => {
                let fields = item.as_object()?;
                let value_of = |key: &String| {
                    let written = fields.get(key).filter(|value| !value.is_null());
                    written.or_else(|| self.items.as_ref()?.field(key)?.default.as_ref()).cloned()
                };
                Some(keys.iter().map(value_of).collect::<Option<Value>>()?.to_string())
            }
        }
    }
}

/// One entry of `x-kubernetes-validations`.
#[derive(Debug)]
pub struct Rule {
    /// On one line, for messages.
    pub source: String,
    pub program: Program,
    pub message: Option<String>,
    pub message_program: Option<Program>,
    /// The code of a failure, from `reason`.
    pub code: Code,
    /// Where a failure is reported, seen from `self`.
    pub field: FieldPath,
    pub has_optional_old_self: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    #[strum(disabled)]
    IntOrString,
}

impl Kind {
    pub fn admits(self, value: &Value) -> bool {
        match self {
            Self::Object => value.is_object(),
            Self::Array => value.is_array(),
            Self::String => value.is_string(),
            Self::Integer => value.is_i64() || value.as_f64().is_some_and(is_nearly_whole),
            Self::Number => value.is_number(),
            Self::Boolean => value.is_boolean(),
            Self::IntOrString => value.is_string() || Self::Integer.admits(value),
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Object => "an object",
            Self::Array => "a list",
            Self::String => "a string",
            Self::Integer => "a whole number",
            Self::Number => "a number",
            Self::Boolean => "true or false",
            Self::IntOrString => "a whole number or a string",
        }
    }
}

/// The server's test, which forgives a rounding error just above a positive integer only.
pub fn is_nearly_whole(number: f64) -> bool {
    const LARGEST_EXACT: f64 = ((1_u64 << 53) - 1) as f64;
    let whole = number.trunc();
    number.abs() <= LARGEST_EXACT
        && (number == whole || (whole > 0.0 && (number - whole) / (number + whole) < 1e-9))
}

#[derive(Debug, Clone, Copy)]
pub struct Bound {
    pub limit: f64,
    pub exclusive: bool,
}

/// Limits on a number of characters, items or fields.
#[derive(Debug, Default, Clone, Copy)]
pub struct Count {
    pub min: Option<i64>,
    pub max: Option<i64>,
}

/// `x-kubernetes-list-type`.
#[derive(Debug, Default, PartialEq)]
pub enum ListType {
    #[default]
    Atomic,
    Set,
    /// Items are told apart by these fields.
    Map(Vec<String>),
}

/// `additionalProperties`.
#[derive(Debug, Default)]
pub enum Additional {
    #[default]
    Unset,
    Allowed,
    Forbidden,
    Schema(Box<Node>),
}
