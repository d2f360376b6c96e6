//! The desired state that the sandbox is given from Git.

use std::sync::Arc;

use serde_json::Value;

use crate::catalog::Product;
use crate::model::Target;

/// An object that Git renders.
pub struct DesiredObject {
    pub target: Target,
    pub object: Arc<Value>,
    pub path: Arc<str>,
    pub product: Arc<Product>,
}

impl PartialEq for DesiredObject {
    fn eq(&self, other: &Self) -> bool {
        (&self.target, &self.object, &self.path) == (&other.target, &other.object, &other.path)
            && Arc::ptr_eq(&self.product, &other.product)
    }
}

/// The tip of a base branch.
#[derive(Clone, PartialEq, Eq)]
pub struct Revision {
    pub url: String,
    pub commit: String,
}
