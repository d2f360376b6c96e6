//! Reads a Kubernetes object into Rust types.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Object<Spec> {
    pub metadata: ObjectMeta,
    pub spec: Spec,
}

/// Reads typed data, naming the field that does not fit.
pub fn parse<'a, T: Deserialize<'a>>(object: &'a Value) -> Result<T, String> {
    serde_path_to_error::deserialize(object).map_err(|error| error.to_string())
}
