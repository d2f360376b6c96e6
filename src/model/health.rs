//! How a resource is doing, and why.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// From best to worst, so that the health of many is the greatest of theirs.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Health {
    Ready,
    Progressing,
    Missing,
    Deleting,
    Unknown,
    Paused,
    Failing,
}

/// Why a resource is not well.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    /// The kind of fault, such as `composition`; `unknown` when we cannot tell.
    pub cause: String,
    pub who_acts: WhoActs,
    pub summary: String,
    /// The object that reports the fault, as `Kind/name`.
    pub resource: String,
    /// Its whole message. This is text from the cluster.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WhoActs {
    Requester,
    Platform,
    Nobody,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub health: Health,
    pub diagnosis: Option<Diagnosis>,
}

impl Status {
    pub fn needs_person(&self) -> bool {
        self.diagnosis.as_ref().is_some_and(|it| it.who_acts != WhoActs::Nobody)
    }
}

impl From<Health> for Status {
    fn from(health: Health) -> Self {
        Self { health, diagnosis: None }
    }
}
