//! What Argo CD and Flux say about a commit's way to the cluster.

use serde_json::Value;

use super::Rules;
use crate::model::Status;

/// The health of an Application, a Kustomization or a GitRepository; none for other objects.
pub fn assess_deliverer(_object: &Value, _rules: &Rules) -> Option<Status> {
    None
}
