//! A delivery that may turn out to be of another repository or branch.

use super::spec::Delivery;
use crate::model::FieldPath;

/// A delivery, before we know whether it is of this branch.
pub(super) struct Candidate {
    pub delivery: Delivery,
    pub url: Option<String>,
    /// None for the default branch.
    pub revision: Option<String>,
    /// It applies to the cluster that the tool runs on.
    pub is_local: bool,
    pub patches: Option<FieldPath>,
    pub values: Option<FieldPath>,
}
