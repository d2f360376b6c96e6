//! What a playbook is told about a resource.

use serde_json::Value;

use crate::catalog::Product;
use crate::model::{Diagnosis, ResourceId};

/// A resource that is not well.
pub struct Case<'a> {
    pub id: &'a ResourceId,
    pub product: &'a Product,
    pub manifest: &'a Value,
    pub diagnosis: &'a Diagnosis,
    /// The last manifest before this one with which it was ready.
    pub last_ready: Option<&'a Value>,
}
