//! References from a spec to other resources.

use std::sync::Arc;

use serde_json::Value;

use super::namespaces::FREE_TEXT;
use super::walk::{Cursor, keys_upward, search};
use super::{Catalog, Product};
use crate::model::{FieldPath, ResourceId};

impl Product {
    /// The field in which `object`, which is in `namespace`, names the resource `id` of `target`.
    pub fn reference_to(
        &self,
        object: &Value,
        namespace: Option<&str>,
        target: &Self,
        id: &ResourceId,
    ) -> Option<FieldPath> {
        let is_target = |word: &str| target.words().any(|it| it.eq_ignore_ascii_case(word));
        let found = search(object, |cursor, value| {
            let field = (*value == *id.name).then(|| cursor.path())?;
            let there = cursor.holder()["namespace"].as_str().or(namespace);
            let is_meant = match &self.references {
                Some(declared) => declared.iter().any(|(path, product)| {
                    keys_upward(path).eq(keys_upward(&field)) && is_target(product)
                }),
                None => product_word(cursor).is_some_and(is_target),
            };
            let is_there = id.namespace.is_none() || id.namespace.as_deref() == there;
            (is_meant && is_there && keys_upward(&field).last() == Some("spec")).then_some(field)
        });
        found.into_iter().next()
    }

    /// The resources that `object`, which is that of `id`, names in its spec. They need not exist.
    pub fn named_resources(
        &self,
        object: &Value,
        id: &ResourceId,
        catalog: &Catalog,
    ) -> Vec<ResourceId> {
        self.references_in(object, id, catalog).into_iter().map(|(_, named)| named).collect()
    }

    /// As [`Self::named_resources`], each with the field that names it.
    pub fn references_in(
        &self,
        object: &Value,
        id: &ResourceId,
        catalog: &Catalog,
    ) -> Vec<(FieldPath, ResourceId)> {
        search(&object["spec"], |cursor, value| {
            let name = value.as_str()?;
            let word = match &self.references {
                Some(declared) => {
                    let field = cursor.path();
                    let is_here = |path| keys_upward(path).eq(keys_upward(&field).chain(["spec"]));
                    declared.iter().find(|(path, _)| is_here(path))?.1.as_str()
                }
                None => product_word(cursor)?,
            };
            let is_meant = |it: &&Arc<Product>| it.words().any(|it| it.eq_ignore_ascii_case(word));
            // Where several groups have the kind, it is most likely our own group's.
            let target =
                catalog.kinds().filter(is_meant).min_by_key(|it| it.group != self.group)?;
            let there = cursor.holder()["namespace"].as_str().or(id.namespace.as_deref());
            let named = ResourceId {
                control_plane: id.control_plane.clone(),
                product: target.id.clone(),
                namespace: there.filter(|_| target.namespaced).map(str::to_owned),
                name: name.to_owned(),
            };
            Some((FieldPath::from("spec").join(&cursor.path()), named))
        })
    }
}

/// Schemas do not mark references, so they are told by their shape: `{kind, name}`,
/// `network: {name}` or `networkRef`. A bare `database: x` is too often a setting.
fn product_word<'a>(cursor: &Cursor<'a>) -> Option<&'a str> {
    let without_ref = |key: &'a str| {
        let stem = ["Ref", "Refs"].into_iter().find_map(|it| key.strip_suffix(it))?;
        Some(stem.strip_suffix("Id").unwrap_or(stem))
    };
    match cursor.names() {
        (_, parent) if FREE_TEXT.contains(&parent) => None,
        ("name", parent) => {
            cursor.holder()["kind"].as_str().or(without_ref(parent)).or(Some(parent))
        }
        (key, _) => without_ref(key),
    }
}
