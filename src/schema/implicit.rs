//! The schemas of `apiVersion`, `kind` and `metadata`, which a CRD need not declare.

use std::sync::LazyLock;

use super::node::{Additional, Kind, ListType, Node};

static IMPLICIT_FIELDS: LazyLock<Node> = LazyLock::new(|| {
    let text_map = || Node { additional: Additional::Schema(Box::new(text())), ..of(Kind::Object) };
    let owner = object([
        ("apiVersion", text()),
        ("kind", text()),
        ("name", text()),
        ("uid", text()),
        ("controller", of(Kind::Boolean)),
        ("blockOwnerDeletion", of(Kind::Boolean)),
    ]);
    resource_with(object([
        ("name", text()),
        ("generateName", text()),
        ("namespace", text()),
        ("labels", text_map()),
        ("annotations", text_map()),
        ("finalizers", list(text(), ListType::Set)),
        ("ownerReferences", list(owner, ListType::Map(vec!["uid".to_owned()]))),
        ("uid", text()),
        ("resourceVersion", text()),
        ("selfLink", text()),
        ("generation", of(Kind::Integer)),
        ("creationTimestamp", text()),
        ("deletionTimestamp", text()),
        ("deletionGracePeriodSeconds", of(Kind::Integer)),
        ("managedFields", Node { preserves_unknown_fields: true, ..of(Kind::Array) }),
    ]))
});

static FIELDS_SEEN_BY_RULES: LazyLock<Node> =
    LazyLock::new(|| resource_with(object([("name", text()), ("generateName", text())])));

/// What a CEL rule may read of `key`, if it is one of the three.
pub fn field_seen_by_rules(key: &str) -> Option<&'static Node> {
    FIELDS_SEEN_BY_RULES.properties.get(key)
}

/// The shape of `key`, if it is one of the three.
pub fn field(key: &str) -> Option<&'static Node> {
    IMPLICIT_FIELDS.properties.get(key)
}

fn resource_with(metadata: Node) -> Node {
    object([("apiVersion", text()), ("kind", text()), ("metadata", metadata)])
}

fn object(properties: impl IntoIterator<Item = (&'static str, Node)>) -> Node {
    let properties = properties.into_iter().map(|(name, node)| (name.to_owned(), node)).collect();
    Node { properties, ..of(Kind::Object) }
}

fn list(items: Node, list_type: ListType) -> Node {
    Node { items: Some(Box::new(items)), list_type, ..of(Kind::Array) }
}

fn text() -> Node {
    of(Kind::String)
}

fn of(kind: Kind) -> Node {
    Node { kind: Some(kind), ..Node::default() }
}
