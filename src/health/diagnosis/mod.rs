//! From an error message to its cause, by rules that are data.

use serde_json::Value;

use crate::model::{Diagnosis, WhoActs};

/// One complaint of one object: a condition, or a Warning event.
pub struct Symptom<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    pub reason: &'a str,
    pub message: &'a str,
}

pub struct Rules;

impl Rules {
    /// The built-in rules, behind the operator's own, which come as file names and contents.
    pub fn new(_files: &[(String, Vec<u8>)]) -> anyhow::Result<Self> {
        Ok(Self)
    }

    /// `requested` is the root of the object's tree, in whose spec the value at fault is sought.
    pub fn diagnose(&self, symptom: &Symptom, _requested: Option<&Value>) -> Diagnosis {
        Diagnosis {
            cause: "unknown".to_owned(),
            who_acts: WhoActs::Platform,
            summary: symptom.message.to_owned(),
            resource: format!("{}/{}", symptom.kind, symptom.name),
            message: symptom.message.to_owned(),
            rule: None,
            field: None,
            fix: None,
        }
    }
}
