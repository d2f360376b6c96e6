//! What server-side apply and strict field validation refuse before any validation: unknown fields,
//! values of the wrong kind and duplicates. These faults count in `status` too, and an update is
//! not forgiven them.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::implicit;
use super::node::{Additional, Kind, ListType, Node};
use super::report::{self, Report, listed};
use crate::model::{Code, Fault, FieldPath};

pub fn check(node: &Node, value: &Value, at: &FieldPath, report: &mut Report) {
    walk(node, value, node.preserves_unknown_fields, at, report);
}

/// In an `open` value unknown fields are kept. A list passes that on to its items.
fn walk(node: &Node, value: &Value, open: bool, at: &FieldPath, report: &mut Report) {
    let fits = |kind: Kind| match kind {
        Kind::Integer => value.is_number(),
        Kind::IntOrString => true,
        _ => kind.admits(value),
    };
    match (node.kind, value) {
        (_, Value::Null) => {}
        (Some(kind), _) if !fits(kind) => report.error(report::wrong_type(at, kind, value)),
        (Some(Kind::IntOrString), _) => {}
        (_, Value::Object(fields)) => check_fields(node, fields, open, at, report),
        (_, Value::Array(items)) => {
            check_identities(node, items, at, report);
            let anything = Node::default();
            let schema = node.items.as_deref().unwrap_or(&anything);
            for (index, item) in items.iter().enumerate() {
                let open = open || schema.preserves_unknown_fields;
                walk(schema, item, open, &at.index(index), report);
            }
        }
        _ => {}
    }
}

fn check_fields(
    node: &Node,
    fields: &Map<String, Value>,
    open: bool,
    at: &FieldPath,
    report: &mut Report,
) {
    for (key, value) in fields {
        if report.is_full() {
            return;
        }
        let implicit = node.is_resource.then(|| implicit::field(key)).flatten();
        match (implicit.or_else(|| node.field(key)), &node.additional) {
            (Some(field), _) => check(field, value, &at.key(key), report),
            // `additionalProperties: true` keeps the keys, but no field of an object beneath them.
            (None, Additional::Allowed) => check(&Node::default(), value, &at.key(key), report),
            (None, Additional::Unset) if open => {}
            (None, _) => report.error(unknown_field(node, key, at)),
        }
    }
}

/// Removes what the server does not store: unknown fields, and nulls that are not allowed.
pub fn prune(node: &Node, value: &mut Value, open: bool) {
    match (value, node.items.as_deref()) {
        (Value::Object(fields), _) => fields.retain(|key, value| match node.field(key) {
            _ if node.is_resource && implicit::field(key).is_some() => true,
            Some(field) => {
                prune(field, value, field.preserves_unknown_fields);
                field.nullable || !value.is_null()
            }
            None if matches!(node.additional, Additional::Unset) => open,
            None => {
                prune(&Node::default(), value, false);
                true
            }
        }),
        (Value::Array(items), Some(schema)) => {
            let open = open || schema.preserves_unknown_fields;
            items.iter_mut().for_each(|item| prune(schema, item, open));
        }
        _ => {}
    }
}

fn unknown_field(node: &Node, key: &str, at: &FieldPath) -> Fault {
    let known = || node.properties.keys().map(String::as_str);
    let fault = Fault::new(at.key(key), Code::UnknownField, "is not a known field")
        .suggesting(key, known());
    if fault.hint.is_some() {
        return fault;
    }
    let holder = node.properties.iter().find(|(_, it)| it.properties.contains_key(key));
    fault.with_hint(match holder {
        Some((holder, _)) => format!("did you mean {}?", at.key(holder).key(key)),
        None if node.properties.is_empty() => "the schema declares no fields here".to_owned(),
        None => format!("the fields here are {}", listed(known())),
    })
}

fn check_identities(node: &Node, items: &[Value], at: &FieldPath, report: &mut Report) {
    let mut first_with = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        let at = || at.index(index);
        let wanted = node.items.as_ref().and_then(|it| it.kind);
        match (&node.list_type, item) {
            (ListType::Atomic, _) => return,
            (_, Value::Null) => {
                report.error(report::wrong_type(&at(), wanted.unwrap_or(Kind::String), item));
            }
            (ListType::Set, Value::Object(_) | Value::Array(_)) => {
                if wanted.is_none_or(|kind| kind.admits(item)) {
                    let message =
                        "cannot be applied: server-side apply takes only scalars in a set";
                    report.error(Fault::new(at(), Code::Forbidden, message));
                }
            }
            (list_type, _) => {
                let Some(identity) = node.identity(item) else {
                    if let (ListType::Map(keys), Value::Object(fields)) = (list_type, item)
                        && let [key] = &keys[..]
                        && !fields.contains_key(key)
                    {
                        report.error(report::required(at().key(key)));
                    }
                    continue;
                };
                let first = *first_with.entry(identity).or_insert(index);
                if first != index {
                    let message = match list_type {
                        ListType::Map(keys) => {
                            format!("has the same {} as item {first}", keys.join(" and "))
                        }
                        _ => format!("repeats item {first}"),
                    };
                    report.error(Fault::new(at(), Code::Duplicate, message));
                }
            }
        }
    }
}
