//! How each change of a merged request is doing.

use serde::{Deserialize, Serialize};

use crate::model::{ResourceId, Status};

/// Stored as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeStatus {
    pub resource: ResourceId,
    /// For a deletion, `ready` stands for "gone".
    pub status: Status,
}
