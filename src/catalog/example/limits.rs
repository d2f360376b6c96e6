//! Keeps an example small, whatever its schema asks for.

use serde_json::Value;

/// How many values one call may make up, whatever `minItems` asks for.
pub const MOST_VALUES: usize = 2000;

/// A keyword such as `minItems`, capped.
pub fn count(bound: &Value) -> Option<usize> {
    bound.as_u64().map(|it| it.min(MOST_VALUES as u64) as usize)
}
