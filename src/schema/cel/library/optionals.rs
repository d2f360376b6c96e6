//! Optional values. `or`, `orValue` and `optMap` do not evaluate all their arguments, so they are
//! part of the syntax.

use super::function::{Answer, Library};
use crate::schema::cel::value::{Order, Origin};
use crate::schema::cel::{Meter, Val, error};

pub const LIBRARY: Library = Library {
    names: "optional.of optional.none optional.ofNonZeroValue optional.unwrap unwrapOpt \
            hasValue value first last",
    call,
};

fn call(name: &str, args: &[Val], meter: &mut Meter) -> Answer {
    use Val::{Bool, List, Optional};
    Ok(Some(match (name, args) {
        ("optional.of", [value]) => Val::optional(Some(value.clone())),
        ("optional.none", []) => Optional(None),
        ("optional.ofNonZeroValue", [it]) => Val::optional((!is_zero(it)).then(|| it.clone())),
        ("hasValue", [Optional(value)]) => Bool(value.is_some()),
        ("value", [Optional(it)]) => {
            it.as_ref().ok_or_else(|| error("an optional is empty"))?.read()?
        }
        ("first", [List(items, _)]) => Val::optional(items.first().cloned()),
        ("last", [List(items, _)]) => Val::optional(items.last().cloned()),
        ("optional.unwrap" | "unwrapOpt", [List(items, _)]) => {
            meter.steps(items.len())?;
            let inner = |item: &Val| match item {
                Optional(value) => Some(value.as_deref().cloned()),
                _ => None,
            };
            let values: Option<Vec<_>> = items.iter().map(inner).collect();
            return Ok(values.map(|values| Val::list(values.into_iter().flatten())));
        }
        _ => return Ok(None),
    }))
}

/// To the server an empty list or map is zero only if the rule made it, not if the object holds it.
fn is_zero(value: &Val) -> bool {
    match value {
        Val::Null | Val::Bool(false) => true,
        Val::Text(_) | Val::Bytes(_) => value.bytes() == 0,
        Val::List(items, Order::Sequence) => items.is_empty(),
        Val::Map(map) => map.origin == Origin::Rule && map.entries.is_empty(),
        Val::Duration(duration) => duration.is_zero(),
        _ => value.as_double() == Some(0.0),
    }
}
