//! One thing that `claimdesk doctor` has looked at.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Check {
    pub status: Grade,
    pub message: String,
    /// What to do about it.
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Grade {
    Ok,
    /// The service works, but less well or less safely than it could.
    Warning,
    Fault,
}

impl Check {
    pub fn ok(message: impl Into<String>) -> Self {
        Self { status: Grade::Ok, message: message.into(), remedy: None }
    }

    pub fn warning(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: Grade::Warning, message: message.into(), remedy: Some(remedy.into()) }
    }

    pub fn fault(message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: Grade::Fault, ..Self::warning(message, remedy) }
    }
}
