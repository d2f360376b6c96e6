//! The methods that order two values of an extension type.

use std::cmp::Ordering;

use crate::schema::cel::Val;

/// `isGreaterThan`, `isLessThan` and `compareTo`, which quantities and versions share.
pub fn comparison(name: &str, order: Ordering) -> Option<Val> {
    match name {
        "isGreaterThan" => Some(Val::Bool(order.is_gt())),
        "isLessThan" => Some(Val::Bool(order.is_lt())),
        "compareTo" => Some(Val::Int(order as i64)),
        _ => None,
    }
}
