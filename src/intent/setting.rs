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
}
