//! Gives a part of the object the CEL type that its schema calls for.

use std::sync::Arc;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use serde_json::Value;

use super::value::{Key, Map, Order, Origin, Val};
use crate::schema::go::{regex, time};
use crate::schema::metadata;
use crate::schema::node::{Kind, ListType, Node};

const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

/// The server checks `format: byte` with the standard alphabet, then decodes it with this one.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

impl Val {
    pub fn of(node: &Node, value: &Value) -> Self {
        let typed = match (node.kind, value) {
            (_, Value::Null) => node.nullable.then_some(Self::Null),
            (None, _) => Some(Self::Opaque(Arc::new(value.clone()))),
            (Some(Kind::Boolean), _) => value.as_bool().map(Self::Bool),
            (Some(Kind::IntOrString), Value::String(text)) => Some(Self::text(text.as_str())),
            (Some(Kind::Integer | Kind::IntOrString), _) => value.as_i64().map(Self::Int),
            (Some(Kind::Number), _) => value.as_f64().map(Self::Double),
            (Some(Kind::String), _) => value.as_str().and_then(|it| text(node, it)),
            (Some(Kind::Array), _) => value.as_array().and_then(|it| list(node, it)),
            (Some(Kind::Object), _) => value.as_object().map(|it| map(node, it)),
        };
        typed.unwrap_or(Self::Unreadable)
    }
}

fn text(node: &Node, text: &str) -> Option<Val> {
    match node.format_name.as_str() {
        "byte" => BASE64.decode(text).ok().map(|bytes| Val::Bytes(bytes.into())),
        "date" => time::date(text).map(|date| Val::Time(time::Time::in_utc(date.into()))),
        "date-time" => time::Time::parse(text).map(Val::Time),
        "duration" => time::loose_duration(text).map(Val::Duration),
        _ => Some(Val::text(text)),
    }
}

fn list(node: &Node, items: &[Value]) -> Option<Val> {
    let order = match &node.list_type {
        ListType::Atomic => Order::Atomic,
        ListType::Set => Order::Set,
        // The server looks keys up by their escaped names, and so misses those that have one.
        ListType::Map(keys) => {
            let found = keys.iter().filter(|key| !needs_escaping(key));
            Order::KeyedBy(found.map(|key| Val::text(key.as_str())).collect())
        }
    };
    let schema = node.items.as_deref()?;
    Some(Val::List(items.iter().map(|item| Val::of(schema, item)).collect(), order))
}

fn map(node: &Node, fields: &serde_json::Map<String, Value>) -> Val {
    let entries = fields.iter().map(|(key, value)| {
        let name: Arc<str> = key.as_str().into();
        let value = match visible_field(node, key) {
            Some(field) => Val::of(field, value),
            None => Val::Opaque(Arc::new(value.clone())),
        };
        (Key::Text(name.clone()), (Val::Text(name), value))
    });
    let origin = node.entries().map_or(Origin::Properties, |_| Origin::AdditionalProperties);
    Val::Map(Arc::new(Map { entries: entries.collect(), origin }))
}

/// Of a resource's metadata a rule sees only the names, unless the schema declares all of those.
pub fn visible_field<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    let declares_names = || {
        let metadata = node.properties.get("metadata");
        ["apiVersion", "kind"].iter().all(|key| node.properties.contains_key(*key))
            && metadata.is_some_and(|it| {
                ["name", "generateName"].iter().all(|key| it.properties.contains_key(*key))
            })
    };
    let is_implicit = node.is_resource && !declares_names();
    is_implicit.then(|| metadata::field_seen_by_rules(key)).flatten().or_else(|| node.field(key))
}

fn needs_escaping(name: &str) -> bool {
    RESERVED.contains(&name) || name.contains(['.', '-', '/']) || name.contains("__")
}

/// The property that a rule means by `x__dash__y` or `__namespace__`.
pub fn unescape(name: &str) -> String {
    let unescaped = regex!("__([^_]+)__").replace_all(name, |found: &::regex::Captures| {
        match &found[1] {
            "underscores" => "__",
            "dot" => ".",
            "dash" => "-",
            "slash" => "/",
            word if RESERVED.contains(&word) => word,
            _ => &found[0],
        }
        .to_owned()
    });
    unescaped.into_owned()
}
