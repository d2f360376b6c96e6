//! The context in which a sentence is read.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::catalog::Product;
use crate::model::ProductId;

/// What is known beside the text.
pub struct Setting<'a> {
    /// Those that the caller is offered.
    pub products: &'a [Arc<Product>],
    /// Words that the configuration ties to a product's id.
    pub pinned: &'a BTreeMap<String, ProductId>,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
    pub has_default_namespace: &'a dyn Fn(&Product) -> bool,
    pub namespaces: &'a dyn Fn(&Product) -> Namespaces<'a>,
}

/// Where the caller may request a product.
pub struct Namespaces<'a> {
    /// Each with the team that owns it.
    pub known: BTreeMap<String, String>,
    /// Whether one that is not known would do too, as it does in the sandbox.
    pub may_be_new: Box<dyn Fn(&str) -> bool + 'a>,
}

impl Namespaces<'_> {
    /// The one of this name, or else those that a team of this name owns or that begin with it.
    pub(super) fn called(&self, name: &str) -> Vec<&str> {
        if let Some((namespace, _)) = self.known.get_key_value(name) {
            return vec![namespace];
        }
        let is_its = |(namespace, team): &(&String, &String)| {
            team.eq_ignore_ascii_case(name)
                || namespace.strip_prefix(name).is_some_and(|it| it.starts_with('-'))
        };
        self.known.iter().filter(is_its).map(|(namespace, _)| namespace.as_str()).collect()
    }
}
