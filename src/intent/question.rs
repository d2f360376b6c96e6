//! What a draft asks the caller.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::model::FieldPath;

#[derive(Debug, Serialize, ToSchema)]
pub struct Question {
    /// The field of the request that the answer goes into, such as `spec.region`.
    #[schema(value_type = String)]
    pub field: FieldPath,
    pub message: String,
    /// Values to choose from. It may be empty, and other values may do.
    pub options: Vec<String>,
}

impl Question {
    const MOST_OPTIONS: usize = 20;

    pub(super) fn new(field: impl Into<FieldPath>, message: impl Into<String>) -> Self {
        Self { field: field.into(), message: message.into(), options: Vec::new() }
    }

    pub(super) fn offering(mut self, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for option in options.into_iter().map(Into::into) {
            if self.options.len() < Self::MOST_OPTIONS && !self.options.contains(&option) {
                self.options.push(option);
            }
        }
        self
    }
}

/// A value as a question shows it.
pub fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
