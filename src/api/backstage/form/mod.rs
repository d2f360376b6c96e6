//! A product's spec as a form. One tree of fields is both drawn and read back, so the two agree.
//!
//! Backstage draws forms with react-jsonschema-form, which knows less than an XRD can say and
//! fills in every default that it meets. What a form leaves unchecked, the plan checks.

mod draw;
mod patch;
mod pattern;
mod read;

pub use read::Reading;

use serde_json::Value;

use crate::model::Action;

/// What every JavaScript object seems to have already, or Backstage refuses as a key.
const JAVASCRIPT_KEYS: [&str; 9] = [
    "constructor",
    "prototype",
    "__proto__",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];

pub struct Field<'a> {
    schema: &'a Value,
    shape: Shape<'a>,
    standing: Standing,
    /// Its object must have it.
    is_required: bool,
    /// What the form starts with: its default, or its share of the default of its object.
    initial: Option<&'a Value>,
}

enum Shape<'a> {
    Scalar,
    /// Typed as text.
    IntOrString,
    /// What has no fixed fields, typed as YAML.
    Yaml,
    List(Box<Field<'a>>),
    Map(Box<Field<'a>>),
    Group {
        members: Vec<Member<'a>>,
        /// The input for the fields that an open object does not declare.
        rest: Option<String>,
    },
}

struct Member<'a> {
    key: &'a str,
    /// Its key in the form, which differs where Backstage would trip over the real one.
    input: String,
    field: Field<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// Its object will exist, so its default and `required` hold.
    Certain,
    /// As `Certain`, but inside a list's default, which its own default would overwrite.
    Given,
    /// Its object may be left out, and a default that was filled in would bring it into being.
    Optional,
    /// Part of a change: what is blank stays as it is.
    Patch,
}

impl<'a> Field<'a> {
    pub fn of_spec(schema: &'a Value, action: Action) -> Self {
        let standing = if action == Action::Create { Standing::Certain } else { Standing::Patch };
        Self::new(schema, standing, true, None)
    }

    /// Whether there is nothing to fill in.
    pub fn is_empty(&self) -> bool {
        matches!(&self.shape, Shape::Group { members, rest: None } if members.is_empty())
    }

    fn new(
        schema: &'a Value,
        standing: Standing,
        is_required: bool,
        inherited: Option<&'a Value>,
    ) -> Self {
        let initial = inherited.or(schema.get("default"));
        let initial = initial.filter(|it| standing == Standing::Certain && !it.is_null());
        let mut field = Self { schema, shape: Shape::Yaml, standing, is_required, initial };
        if !initial.is_some_and(has_placeholder) {
            field.shape = field.find_shape().unwrap_or(Shape::Yaml);
        }
        field
    }

    /// None where only YAML will do.
    fn find_shape(&self) -> Option<Shape<'a>> {
        let schema = self.schema;
        let is_prefilled = self.initial.is_some_and(|it| !is_hollow(it));
        let part = |schema: &'a Value, standing| {
            let standing = match self.standing {
                Standing::Given => Standing::Given,
                _ => standing,
            };
            schema.is_object().then(|| Box::new(Self::new(schema, standing, true, None)))
        };
        match schema["type"].as_str().unwrap_or_default() {
            _ if schema["x-kubernetes-int-or-string"] == true => Some(Shape::IntOrString),
            "string" | "integer" | "number" | "boolean" => Some(Shape::Scalar),
            // A change replaces a list as a whole.
            "array" if is_prefilled => part(&schema["items"], Standing::Given).map(Shape::List),
            "array" => part(&schema["items"], Standing::Certain).map(Shape::List),
            // The form would put back an entry of the default as soon as it is removed.
            "object" if schema["additionalProperties"].is_object() && is_prefilled => None,
            "object" if schema["additionalProperties"].is_object() => {
                let standing = if self.is_patch() { Standing::Patch } else { Standing::Certain };
                // Backstage gives the values of a map no widget of their own.
                part(&schema["additionalProperties"], standing)
                    .filter(|value| !matches!(value.shape, Shape::Yaml))
                    .map(Shape::Map)
            }
            "object" => self.group(),
            _ => None,
        }
    }

    fn group(&self) -> Option<Shape<'a>> {
        let (schema, declared) = (self.schema, &self.schema["properties"]);
        let is_open = schema["x-kubernetes-preserve-unknown-fields"] == true
            || schema["additionalProperties"] == true;
        let mut initial_keys = self.initial.into_iter().flat_map(entries);
        if is_open && (is_hollow(declared) || initial_keys.any(|(key, _)| declared[key].is_null()))
        {
            return None;
        }
        let standing = match self.standing {
            Standing::Certain | Standing::Given if !self.is_required && self.initial.is_none() => {
                Standing::Optional
            }
            standing => standing,
        };
        let mut members: Vec<Member> = Vec::new();
        let free = |mut input: String, members: &[Member]| {
            while declared.get(&input).is_some() || members.iter().any(|it| it.input == input) {
                input.push('_');
            }
            input
        };
        let required = schema["required"].as_array().map(Vec::as_slice).unwrap_or_default();
        for (key, own) in entries(declared) {
            let input = match key.replace(|c| !is_plain(c), "_") {
                plain if plain == *key && !JAVASCRIPT_KEYS.contains(&&*plain) => plain,
                other => free(other, &members),
            };
            let inherited = self.initial.and_then(|it| it.get(key));
            let field = Self::new(own, standing, required.iter().any(|it| it == key), inherited);
            members.push(Member { key, input, field });
        }
        // Nothing is indented, so an input after a section would seem to be a part of it.
        members.sort_by_key(|Member { field, .. }| {
            (matches!(field.shape, Shape::Group { .. }), !field.is_leaf(), !field.is_required)
        });
        Some(Shape::Group { rest: is_open.then(|| free("_more".to_owned(), &members)), members })
    }

    fn default(&self) -> Option<&'a Value> {
        self.schema.get("default").filter(|it| !it.is_null())
    }

    fn is_patch(&self) -> bool {
        self.standing == Standing::Patch
    }

    /// Whether the form may insist on it.
    fn is_demanded(&self) -> bool {
        matches!(self.standing, Standing::Certain | Standing::Given)
            && self.is_required
            && (self.default().is_none() || self.initial.is_some())
    }

    /// Whether it is one input.
    fn is_leaf(&self) -> bool {
        matches!(self.shape, Shape::Scalar | Shape::IntOrString | Shape::Yaml)
    }

    fn below(&self, key: &str) -> Option<&Self> {
        match &self.shape {
            Shape::Group { members, .. } => {
                members.iter().find(|it| it.key == key).map(|it| &it.field)
            }
            Shape::Map(value) => Some(value),
            _ => None,
        }
    }
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn is_hollow(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        other => other.is_null(),
    }
}

/// Backstage's catalog replaces `{$text: URL}` and its kin, wherever they are, by what it fetches.
fn has_placeholder(value: &Value) -> bool {
    value.as_array().into_iter().flatten().any(has_placeholder)
        || entries(value).any(|(key, it)| key.starts_with('$') || has_placeholder(it))
}
