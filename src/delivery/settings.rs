//! Reading the settings in a GitOps object.

use serde_json::{Map, Value};

/// Text that is there and not empty.
pub(super) fn given(value: &Value) -> Option<&str> {
    value.as_str().filter(|it| !it.is_empty())
}

/// The fields of `settings` that have one of these names and say something.
pub(super) fn non_empty_fields(settings: &Value, keys: &[&str]) -> Map<String, Value> {
    let says_something =
        |it: &&Value| given(it).is_some() || it.as_array().is_some_and(|it| !it.is_empty());
    let field =
        |key: &&str| Some(((*key).to_owned(), settings.get(key).filter(says_something)?.clone()));
    keys.iter().filter_map(field).collect()
}
