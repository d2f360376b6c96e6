//! The result of checking an object against its product.

use serde_json::Value;

use crate::model::Fault;

/// What the API server and Crossplane would make of an object.
#[derive(Debug, Clone, Default)]
pub struct Review {
    /// The object with its defaults.
    pub effective: Value,
    pub errors: Vec<Fault>,
    pub warnings: Vec<Fault>,
    /// A person must look: a rule could not be evaluated, or the choice of Composition changes.
    pub needs_review: bool,
    /// The Composition that Crossplane will use, where that can be told.
    pub composition: Option<String>,
}
