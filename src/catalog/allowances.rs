//! The exceptions that the operator makes to our own refusals.

use wildmatch::WildMatch;

use crate::model::FieldPath;

/// What the operator lets requests set after all. `*` and `?` are wildcards.
#[derive(Debug, Default, Clone)]
pub struct Allowances {
    /// Field paths, such as `spec.resourceRef`.
    pub fields: Vec<String>,
    /// Keys of annotations and labels.
    pub annotations: Vec<String>,
    /// The control plane is the sandbox, which takes `sandbox.claimdesk.io/fail`.
    pub sandbox: bool,
}

impl Allowances {
    pub(super) fn allows_field(&self, field: &FieldPath) -> bool {
        matches_any(&self.fields, &field.to_string())
    }

    pub(super) fn allows_key(&self, key: &str) -> bool {
        matches_any(&self.annotations, key)
    }
}

fn matches_any(patterns: &[String], text: &str) -> bool {
    patterns.iter().any(|pattern| WildMatch::new(pattern).matches(text))
}
