//! Reading objects that come from outside, and may have any shape.

use serde_json::Value;

/// None for what is no list.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Empty for what is no string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The group and the version. The core group is empty.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}
