//! Pairs the values of an update with the ones that they replace.

use std::collections::HashMap;

use serde_json::Value;

use super::node::{ListType, Node};

/// The value that stood in this place before the update.
#[derive(Clone, Copy)]
pub struct OldValue<'a> {
    node: &'a Node,
    pub value: &'a Value,
}

impl<'a> OldValue<'a> {
    pub fn new(node: &'a Node, value: &'a Value) -> Self {
        Self { node, value }
    }

    pub fn field(self, key: &str) -> Option<Self> {
        Some(Self::new(self.node.field(key)?, self.value.get(key)?))
    }

    /// Finds the predecessor of an item. Only the items of a list-map have one: that with their keys.
    pub fn items(before: Option<Self>) -> impl Fn(&Value) -> Option<Self> {
        let list = before.filter(|list| matches!(list.node.list_type, ListType::Map(_)));
        let mut by_identity = HashMap::new();
        if let Some(Self { node, value: Value::Array(items) }) = list {
            // In reverse, so that the first of two duplicates wins.
            by_identity.extend(items.iter().rev().filter_map(|it| Some((node.identity(it)?, it))));
        }
        move |item| {
            let node = list?.node;
            Some(Self::new(node.items.as_deref()?, by_identity.get(&node.identity(item)?)?))
        }
    }

    /// Whether the update leaves this value alone. A field without a schema counts as changed.
    pub fn is_same_as(self, new: &Value) -> bool {
        match (self.value, new) {
            (Value::Object(old), Value::Object(new)) => {
                old.len() == new.len()
                    && new.iter().all(|(key, it)| self.field(key).is_some_and(|b| b.is_same_as(it)))
            }
            (Value::Array(old), Value::Array(new))
                if matches!(self.node.list_type, ListType::Map(_)) =>
            {
                let predecessor = Self::items(Some(self));
                old.len() == new.len()
                    && new.iter().all(|it| predecessor(it).is_some_and(|b| b.is_same_as(it)))
            }
            (old, new) => old == new,
        }
    }
}
