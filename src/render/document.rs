//! What a render gives.

use std::sync::Arc;

use serde_json::Value;

use crate::model::FieldPath;

/// One object as a program printed it.
#[derive(Debug, Clone)]
pub struct Document {
    pub value: Arc<Value>,
    /// The manifest or template that it was made from, if there is one.
    pub source: Option<String>,
    /// Its place among that file's documents, where no program stands between.
    pub index: Option<usize>,
    /// The fields that differ from run to run.
    pub unknown: Vec<FieldPath>,
}

pub type Output = Arc<[Document]>;
