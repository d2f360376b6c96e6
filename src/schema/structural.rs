//! What the API server demands of the schema in a CRD, beyond being OpenAPI.

use serde_json::{Value, json};

use super::keywords::Keywords;
use super::node::{Additional, Kind, ListType, Node};

const UNSUPPORTED: [&str; 6] =
    ["$ref", "id", "additionalItems", "patternProperties", "definitions", "dependencies"];

/// Beneath `allOf`, `anyOf`, `oneOf` and `not` a schema may only restrict values.
const FORBIDDEN_WHEN_NESTED: [&str; 10] = [
    "type",
    "title",
    "description",
    "nullable",
    "x-kubernetes-preserve-unknown-fields",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    "x-kubernetes-validations",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    Root,
    /// A property, the items of a list or the values of a map.
    Field,
    /// Beneath `allOf`, `anyOf`, `oneOf` or `not`.
    Nested,
}

/// The one place where an alternative may have a type.
pub fn spells_int_or_string(keyword: &str, alternatives: &[Value]) -> bool {
    keyword == "anyOf" && alternatives == [json!({"type": "integer"}), json!({"type": "string"})]
}

/// Checks one schema. Those beneath it have been checked already.
pub fn check(node: &Node, keywords: &mut Keywords, place: Place) {
    for keyword in UNSUPPORTED {
        if is_set(keywords.raw(keyword)) {
            keywords.refuse(keyword, "is not supported in a CRD");
        }
    }
    if keywords.flag("uniqueItems") {
        keywords.refuse("uniqueItems", "is not supported: use x-kubernetes-list-type: set");
    }
    if keywords.raw("x-kubernetes-preserve-unknown-fields") == Some(&Value::Bool(false)) {
        keywords.refuse("x-kubernetes-preserve-unknown-fields", "must be true or left out");
    }
    if place == Place::Nested {
        return check_nested(node, keywords);
    }
    check_type(node, keywords);
    check_list(node, keywords);
    if node.is_resource {
        check_resource(node, keywords, place);
    }
    if !node.properties.is_empty()
        && matches!(node.additional, Additional::Forbidden | Additional::Schema(_))
    {
        keywords.refuse("additionalProperties", "cannot be used together with properties");
    }
    if place == Place::Root {
        for alternative in alternatives(node) {
            check_declared(alternative, node, keywords);
        }
    }
}

/// Go cannot tell an empty value from a missing one.
fn is_set(value: Option<&Value>) -> bool {
    value.is_some_and(|value| match value {
        Value::Bool(flag) => *flag,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => true,
    })
}

fn check_nested(node: &Node, keywords: &mut Keywords) {
    let mut forbidden = FORBIDDEN_WHEN_NESTED.to_vec();
    forbidden.retain(|keyword| is_set(keywords.raw(keyword)));
    forbidden.extend(node.default.as_ref().map(|_| "default"));
    forbidden.extend(node.properties.get("metadata").map(|_| "properties.metadata"));
    if matches!(node.additional, Additional::Allowed | Additional::Schema(_)) {
        forbidden.push("additionalProperties");
    }
    for keyword in forbidden {
        keywords.refuse(keyword, "is not allowed beneath allOf, anyOf, oneOf or not");
    }
}

fn check_type(node: &Node, keywords: &mut Keywords) {
    match node.kind {
        None if !node.preserves_unknown_fields && !is_set(keywords.raw("type")) => {
            keywords.refuse("type", "is required");
        }
        Some(Kind::Array) if node.items.is_none() => keywords.refuse("items", "is required"),
        Some(Kind::IntOrString) if node.preserves_unknown_fields => keywords.refuse(
            "x-kubernetes-preserve-unknown-fields",
            "cannot be used together with x-kubernetes-int-or-string",
        ),
        _ => {}
    }
    if keywords.raw("x-kubernetes-list-type").is_some() && node.kind != Some(Kind::Array) {
        keywords.refuse("x-kubernetes-list-type", "needs type: array");
    }
    match keywords.get::<String>("x-kubernetes-map-type").as_deref() {
        None => {}
        Some("atomic" | "granular") if node.kind == Some(Kind::Object) => {}
        Some(_) => {
            keywords.refuse("x-kubernetes-map-type", "must be atomic or granular, on an object");
        }
    }
}

fn has_transition_rules(node: &Node) -> bool {
    node.rules.iter().any(|rule| rule.program.uses_old_self)
        || node.children().any(|child| child.holds_rules && has_transition_rules(child))
}

fn check_list(node: &Node, keywords: &mut Keywords) {
    if !matches!(node.list_type, ListType::Map(_))
        && node.items.as_deref().is_some_and(has_transition_rules)
    {
        keywords.refuse("items", "can use oldSelf only with x-kubernetes-list-type: map");
    }
    let Some(items) = node.items.as_deref().filter(|_| node.list_type != ListType::Atomic) else {
        return;
    };
    if items.nullable {
        keywords.refuse("items.nullable", "is not allowed in a set or a list-map");
    }
    let ListType::Map(keys) = &node.list_type else {
        let is_atomic = match items.kind {
            Some(Kind::Array) => items.list_type == ListType::Atomic,
            Some(Kind::Object) => items.is_atomic_map,
            _ => true,
        };
        if !is_atomic {
            keywords.refuse("items", "must be scalar or atomic in a set");
        }
        return;
    };
    for (index, key) in keys.iter().enumerate() {
        let lack = match items.properties.get(key) {
            None => "be a property of the items",
            Some(_) if keys[..index].contains(key) => "be named only once",
            Some(Node { kind: Some(Kind::Array | Kind::Object), .. }) => "be a scalar",
            Some(Node { nullable: true, .. }) => "not be nullable",
            Some(Node { default: None, .. }) if !items.required.contains(key) => {
                "be required or have a default"
            }
            Some(_) => continue,
        };
        keywords.refuse("x-kubernetes-list-map-keys", format!("{key} must {lack}"));
    }
}

fn check_resource(node: &Node, keywords: &mut Keywords, place: Place) {
    let is_open_root = place == Place::Root && node.kind.is_none();
    if node.kind != Some(Kind::Object) && !is_open_root {
        keywords.refuse("type", "must be object for a resource");
    }
    if !matches!(node.additional, Additional::Unset) {
        keywords.refuse("additionalProperties", "is not allowed for a resource");
    }
    for (name, kind) in
        [("apiVersion", Kind::String), ("kind", Kind::String), ("metadata", Kind::Object)]
    {
        if node.properties.get(name).is_some_and(|property| property.kind != Some(kind)) {
            keywords.refuse(&format!("properties.{name}"), format!("must be {}", kind.in_words()));
        }
    }
    if place != Place::Root {
        if node.properties.is_empty() && !node.preserves_unknown_fields {
            keywords.refuse("properties", "is required, or x-kubernetes-preserve-unknown-fields");
        }
    } else if let Some(metadata) = node.properties.get("metadata")
        && metadata.properties.keys().any(|key| key != "name" && key != "generateName")
    {
        keywords.refuse("properties.metadata", "may restrict only name and generateName");
    }
}

fn alternatives(node: &Node) -> impl Iterator<Item = &Node> {
    node.all_of.iter().chain(&node.any_of).chain(&node.one_of).chain(node.not.as_deref())
}

/// An alternative may restrict only what is declared outside it. The server enforces this for the
/// alternatives of the root alone.
fn check_declared(alternative: &Node, declared: &Node, keywords: &mut Keywords) {
    for nested in alternatives(alternative) {
        check_declared(nested, declared, keywords);
    }
    for (name, property) in &alternative.properties {
        match declared.field(name) {
            Some(field) => check_declared(property, field, keywords),
            None => keywords.refuse("", format!("{name} is restricted but not declared")),
        }
    }
}
