//! How a resource is doing, and why.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{FieldPath, Fix};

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
    /// The id of the rule that recognised it, such as `subnet-not-found`.
    #[serde(default)]
    pub rule: Option<String>,
    /// The field of the manifest that holds the value at fault, where that can be traced.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub field: Option<FieldPath>,
    /// What a playbook proposes.
    #[serde(default)]
    pub fix: Option<Fix>,
}

/// One object on a cluster.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRef {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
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
