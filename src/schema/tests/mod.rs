//! What the differential test cannot see: codes, wording, limits, and what no 1.34 CRD may use yet.

mod faults;
mod kept_defaults;
mod rules;

use serde_json::{Value, json};

use super::{Schema, Verdict};
use crate::model::Fault;

/// A schema with this `spec`, written as YAML.
fn compile(spec: &str) -> Result<Schema, Vec<Fault>> {
    let mut spec = yaml(spec);
    spec["type"] = json!("object");
    let status =
        json!({"type": "object", "properties": {"count": {"type": "integer", "minimum": 1}}});
    Schema::compile(&json!({"type": "object", "properties": {"spec": spec, "status": status}}))
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

fn manifest(spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": spec})
}

fn create(schema: &str, spec: Value) -> Verdict {
    compile(schema).unwrap().check(&manifest(spec), None)
}

fn update(schema: &str, old: Value, new: Value) -> Verdict {
    compile(schema).unwrap().check(&manifest(new), Some(&manifest(old)))
}

fn lines(faults: &[Fault]) -> Vec<String> {
    faults.iter().map(|fault| format!("[{}] {fault}", fault.code)).collect()
}
