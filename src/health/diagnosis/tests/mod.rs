mod built_in;
mod own_rules;
mod tracing;

use serde_json::{Value, json};

use super::diagnose::BUILT_IN;
use super::*;
use crate::model::{Diagnosis, WhoActs};

fn symptom(message: &str) -> Symptom<'_> {
    Symptom {
        api_version: "rds.aws.upbound.io/v1",
        kind: "Instance",
        name: "db",
        reason: "",
        message,
    }
}

fn diagnose(message: &str) -> Diagnosis {
    Rules::new(&[]).unwrap().diagnose(&symptom(message), None)
}

fn diagnose_for(spec: Value, message: &str) -> Diagnosis {
    Rules::new(&[]).unwrap().diagnose(&symptom(message), Some(&json!({"spec": spec})))
}
