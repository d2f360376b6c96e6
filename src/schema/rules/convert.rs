//! Gives a part of the object the CEL type that its schema calls for.

use std::sync::Arc;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use serde_json::Value;

use crate::schema::cel::{Key, Map, Order, Origin, Type, Val, needs_escaping, unescape};
use crate::schema::go::time;
use crate::schema::implicit;
use crate::schema::node::{Kind, ListType, Node};

/// The server checks `format: byte` with the standard alphabet, then decodes it with this one.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

impl Type for Node {
    fn is_object(&self) -> bool {
        self.kind == Some(Kind::Object)
    }

    fn member(&self, name: &str) -> Option<&dyn Type> {
        let member = match self.entries() {
            Some(entries) => entries,
            None if name.contains("__") => visible_field(self, &unescape(name))?,
            None => visible_field(self, name)?,
        };
        Some(member)
    }
}

pub fn to_cel(node: &Node, value: &Value) -> Val {
    let typed = match (node.kind, value) {
        (_, Value::Null) => node.nullable.then_some(Val::Null),
        (None, _) => Some(Val::Opaque(Arc::new(value.clone()))),
        (Some(Kind::Boolean), _) => value.as_bool().map(Val::Bool),
        (Some(Kind::IntOrString), Value::String(text)) => Some(Val::text(text.as_str())),
        (Some(Kind::Integer | Kind::IntOrString), _) => value.as_i64().map(Val::Int),
        (Some(Kind::Number), _) => value.as_f64().map(Val::Double),
        (Some(Kind::String), _) => value.as_str().and_then(|it| text(node, it)),
        (Some(Kind::Array), _) => value.as_array().and_then(|it| list(node, it)),
        (Some(Kind::Object), _) => value.as_object().map(|it| map(node, it)),
    };
    typed.unwrap_or(Val::Unreadable)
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
    Some(Val::List(items.iter().map(|item| to_cel(schema, item)).collect(), order))
}

fn map(node: &Node, fields: &serde_json::Map<String, Value>) -> Val {
    let entries = fields.iter().map(|(key, value)| {
        let name: Arc<str> = key.as_str().into();
        let value = match visible_field(node, key) {
            Some(field) => to_cel(field, value),
            None => Val::Opaque(Arc::new(value.clone())),
        };
        (Key::Text(name.clone()), (Val::Text(name), value))
    });
    let origin = node.entries().map_or(Origin::Properties, |_| Origin::AdditionalProperties);
    Val::Map(Arc::new(Map { entries: entries.collect(), origin }))
}

/// Of a resource's metadata a rule sees only the names, unless the schema declares all of those.
fn visible_field<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    let declares_names = || {
        let metadata = node.properties.get("metadata");
        ["apiVersion", "kind"].iter().all(|key| node.properties.contains_key(*key))
            && metadata.is_some_and(|it| {
                ["name", "generateName"].iter().all(|key| it.properties.contains_key(*key))
            })
    };
    let is_implicit = node.is_resource && !declares_names();
    is_implicit.then(|| implicit::field_seen_by_rules(key)).flatten().or_else(|| node.field(key))
}
