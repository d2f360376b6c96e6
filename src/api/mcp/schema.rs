//! JSON Schemas for tools, from the same descriptions as the OpenAPI document's.
//!
//! Many clients follow no references and take no unions, so neither is left in the arguments.

use rmcp::model::JsonObject;
use serde_json::{Value, json};
use utoipa::{PartialSchema, ToSchema};

use crate::model::Action;

/// The tool's description, and its input schema.
pub fn of_arguments<T: ToSchema>() -> (String, JsonObject) {
    let mut schema = whole::<T>(true);
    let description = schema.shift_remove("description").unwrap_or_default();
    let paragraphs = description.as_str().unwrap_or_default().split("\n\n");
    (paragraphs.map(|it| it.replace('\n', " ")).collect::<Vec<_>>().join("\n\n"), schema)
}

pub fn of_result<T: ToSchema>() -> JsonObject {
    whole::<T>(false)
}

fn whole<T: ToSchema>(is_input: bool) -> JsonObject {
    // `RequestBody` refers to it by hand, which `schemas` does not follow.
    let mut named = vec![(Action::name().into_owned(), Action::schema())];
    T::schemas(&mut named);
    let named = named.into_iter().map(|(name, schema)| (name, json!(schema))).collect();
    Inliner { named, is_input, open: Vec::new() }.inline(json!(T::schema()))
}

struct Inliner {
    named: JsonObject,
    is_input: bool,
    /// The names that are being written out, of which a second would never end.
    open: Vec<String>,
}

impl Inliner {
    fn inline(&mut self, schema: Value) -> JsonObject {
        let Value::Object(schema) = schema else { return JsonObject::new() };
        let (mut own, mut parts) = (JsonObject::new(), Vec::new());
        for (keyword, value) in schema {
            let value = match (keyword.as_str(), value) {
                ("$ref", Value::String(target)) => {
                    parts.push(self.follow(target.rsplit('/').next().unwrap_or_default()));
                    continue;
                }
                (all @ ("allOf" | "oneOf"), Value::Array(members))
                    if all == "allOf" || self.is_input =>
                {
                    let members = members.into_iter().filter(|it| it["type"] != "null");
                    parts.extend(members.map(|it| self.inline(it)));
                    continue;
                }
                ("oneOf", Value::Array(members)) => {
                    members.into_iter().map(|it| Value::from(self.inline(it))).collect()
                }
                ("type", Value::Array(types)) if self.is_input => {
                    types.into_iter().find(|it| it != "null").unwrap_or_default()
                }
                ("properties", Value::Object(fields)) => fields
                    .into_iter()
                    .map(|(key, it)| (key, Value::from(self.inline(it))))
                    .collect(),
                ("items", items) => self.inline(items).into(),
                ("example" | "propertyNames", _) | ("default", Value::Null) => continue,
                (_, value) => value,
            };
            own.insert(keyword, value);
        }
        parts.into_iter().chain([own]).reduce(merged).unwrap_or_default()
    }

    fn follow(&mut self, name: &str) -> JsonObject {
        if self.open.iter().any(|it| it == name) {
            return JsonObject::from_iter([("type".to_owned(), "object".into())]);
        }
        self.open.push(name.to_owned());
        let schema = self.inline(self.named.get(name).cloned().unwrap_or_default());
        self.open.pop();
        schema
    }
}

/// One schema for what has to fit both. Of two descriptions, the later stays.
fn merged(mut first: JsonObject, second: JsonObject) -> JsonObject {
    for (keyword, value) in second {
        match (first.get_mut(&keyword), value) {
            (Some(Value::Object(fields)), Value::Object(more)) => fields.extend(more),
            (Some(Value::Array(keys)), Value::Array(more))
                if matches!(&*keyword, "required" | "enum") =>
            {
                keys.extend(more)
            }
            (_, value) => drop(first.insert(keyword, value)),
        }
    }
    first
}
