//! Reads an `openAPIV3Schema` into [`Node`]s.

use serde_json::Value;

use super::go::Pattern;
use super::history::OldValue;
use super::keywords::Keywords;
use super::node::{Additional, Kind, ListType, Node};
use super::report::Report;
use super::structural::{self, Place};
use super::{defaults, formats, rules, shape, values};
use crate::model::{Code, Fault, FieldPath};

pub fn root(open_api: &Value) -> Result<Node, Vec<Fault>> {
    let mut faults = Vec::new();
    let root = read(open_api, FieldPath::root(), Place::Root, &mut faults);
    if faults.is_empty() {
        check_defaults(&root, &FieldPath::root(), &mut faults);
    }
    if faults.is_empty() { Ok(root) } else { Err(faults) }
}

fn read(schema: &Value, at: FieldPath, place: Place, faults: &mut Vec<Fault>) -> Node {
    let mut keywords = Keywords { schema, at, faults };
    if !schema.is_object() && !schema.is_null() {
        keywords.refuse("", "must be a schema, written as an object");
        return Node::default();
    }
    let mut node = read_own_keywords(&mut keywords);
    node.is_resource |= place == Place::Root;
    read_children(&mut node, &mut keywords, place);
    node.rules = rules::read(&node, &mut keywords);
    node.holds_rules = !node.rules.is_empty() || node.children().any(|it| it.holds_rules);
    structural::check(&node, &mut keywords, place);
    node
}

fn read_own_keywords(keywords: &mut Keywords) -> Node {
    let kind = keywords.text("type").and_then(|name| {
        let message = "must be object, array, string, integer, number or boolean";
        name.parse().map_err(|_| keywords.refuse("type", message)).ok()
    });
    let pattern = keywords.text("pattern").and_then(|source| {
        let refuse = |why| keywords.refuse("pattern", format!("is not in Go's syntax: {why}"));
        Pattern::new(&source).map_err(refuse).ok()
    });
    let format_name = keywords.text("format").unwrap_or_default();
    let choices: Vec<Value> = keywords.get("enum").unwrap_or_default();
    Node {
        kind: keywords.flag("x-kubernetes-int-or-string").then_some(Kind::IntOrString).or(kind),
        nullable: keywords.flag("nullable"),
        default: keywords.raw("default").map(defaults::with_plain_numbers),
        choices: choices.iter().map(defaults::with_plain_numbers).collect(),
        format: formats::named(&format_name),
        format_name,
        pattern,
        minimum: keywords.bound("minimum", "exclusiveMinimum"),
        maximum: keywords.bound("maximum", "exclusiveMaximum"),
        multiple_of: keywords.get("multipleOf"),
        length: keywords.count("minLength", "maxLength"),
        item_count: keywords.count("minItems", "maxItems"),
        field_count: keywords.count("minProperties", "maxProperties"),
        list_type: read_list_type(keywords),
        required: keywords.get("required").unwrap_or_default(),
        is_atomic_map: keywords.raw("x-kubernetes-map-type").is_some_and(|it| it == "atomic"),
        preserves_unknown_fields: keywords.flag("x-kubernetes-preserve-unknown-fields"),
        is_resource: keywords.flag("x-kubernetes-embedded-resource"),
        ..Node::default()
    }
}

fn read_list_type(keywords: &mut Keywords) -> ListType {
    let keys: Vec<String> = keywords.get("x-kubernetes-list-map-keys").unwrap_or_default();
    let name: Option<String> = keywords.get("x-kubernetes-list-type");
    if keys.is_empty() == (name.as_deref() == Some("map")) {
        let message = "must be given if and only if x-kubernetes-list-type is map";
        keywords.refuse("x-kubernetes-list-map-keys", message);
    }
    match name.as_deref() {
        None | Some("atomic") => ListType::Atomic,
        Some("set") => ListType::Set,
        Some("map") => ListType::Map(keys),
        Some(_) => {
            keywords.refuse("x-kubernetes-list-type", "must be atomic, set or map");
            ListType::Atomic
        }
    }
}

fn read_children(node: &mut Node, keywords: &mut Keywords, place: Place) {
    let beneath = if place == Place::Nested { Place::Nested } else { Place::Field };
    for (name, schema) in keywords.properties().into_iter().flatten() {
        let at = keywords.at.key("properties").key(name);
        node.properties.insert(name.clone(), read(schema, at, beneath, keywords.faults));
    }
    node.items = read_child(keywords, "items", beneath);
    node.additional = match keywords.raw("additionalProperties") {
        Some(Value::Bool(true)) => Additional::Allowed,
        Some(Value::Bool(false)) => Additional::Forbidden,
        _ => read_child(keywords, "additionalProperties", beneath)
            .map_or(Additional::Unset, Additional::Schema),
    };
    node.all_of = read_alternatives(keywords, "allOf");
    node.any_of = read_alternatives(keywords, "anyOf");
    node.one_of = read_alternatives(keywords, "oneOf");
    node.not = read_child(keywords, "not", Place::Nested);
}

fn read_child(keywords: &mut Keywords, keyword: &str, place: Place) -> Option<Box<Node>> {
    Some(Box::new(read(keywords.raw(keyword)?, keywords.at.key(keyword), place, keywords.faults)))
}

fn read_alternatives(keywords: &mut Keywords, keyword: &str) -> Vec<Node> {
    let schemas: Vec<Value> = keywords.get(keyword).unwrap_or_default();
    let place = match structural::spells_int_or_string(keyword, &schemas) {
        true => Place::Field,
        false => Place::Nested,
    };
    let at = |index| keywords.at.key(keyword).index(index);
    let schemas = schemas.iter().enumerate();
    schemas.map(|(index, schema)| read(schema, at(index), place, keywords.faults)).collect()
}

/// A default must be valid as it stands. The server does not look beneath `additionalProperties`.
fn check_defaults(node: &Node, at: &FieldPath, faults: &mut Vec<Fault>) {
    if let Some(default) = &node.default {
        let (at, mut report) = (at.key("default"), Report::default());
        shape::check(node, default, &at, &mut report);
        report.errors.retain(|fault| fault.code == Code::UnknownField);
        values::check(node, default, None, &at, &mut report);
        for before in [Some(OldValue::new(node, default)), None] {
            if report.errors.is_empty() {
                rules::check(node, default, before, &at, &mut report);
            }
        }
        let errors = report.errors.into_iter();
        faults.extend(errors.map(|fault| Fault { code: Code::InvalidSchema, ..fault }));
    }
    if let Some(items) = &node.items {
        check_defaults(items, &at.key("items"), faults);
    }
    for (name, property) in &node.properties {
        check_defaults(property, &at.key("properties").key(name), faults);
    }
}
