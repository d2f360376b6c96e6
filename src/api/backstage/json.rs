//! JSON as Backstage takes it.

use serde_json::Value;

/// An object without its nulls, most of which Backstage refuses.
pub fn compact(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
    object
}
