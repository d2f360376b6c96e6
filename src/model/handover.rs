//! The steps by which something that exists comes under a manifest, or passes to another.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ResourceId;

/// A change that is safe only while the cluster is as it was planned. Stored with the change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handover {
    pub step: HandoverStep,
    /// In a move: the claim for `observe`, and the new composite for `retire`.
    pub counterpart: Option<ResourceId>,
}

/// A takeover is `observe` and then `manage`. A move is `orphan`, `observe`, `retire` and `manage`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum HandoverStep {
    /// An object of the cluster goes into Git.
    Adopt,
    /// A claim is made to leave its cloud resources behind.
    Orphan,
    /// A new resource only reads a cloud resource.
    Observe,
    /// The claim is deleted.
    Retire,
    /// The resource may change and delete what it has observed.
    Manage,
}

impl From<HandoverStep> for Handover {
    fn from(step: HandoverStep) -> Self {
        Self { step, counterpart: None }
    }
}
