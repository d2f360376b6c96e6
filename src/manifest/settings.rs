//! Files of the operator's that are no manifests, such as policies and playbooks.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Document, ReadError, read};

/// A file holds one item in each document, or a list of them.
pub fn read_items(bytes: &[u8]) -> Result<Vec<Value>, ReadError> {
    let listed = |document: Document| match document.object {
        Value::Array(items) => items,
        item => vec![item],
    };
    Ok(read(bytes)?.into_iter().flat_map(listed).collect())
}

/// The error names the key that is at fault.
pub fn settings<T: DeserializeOwned>(item: Value) -> Result<T, String> {
    serde_path_to_error::deserialize(item).map_err(|error| match error.path().iter().len() {
        0 => error.inner().to_string(),
        _ => error.to_string(),
    })
}
