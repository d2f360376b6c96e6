//! Kubernetes' functions on quantities.

use std::sync::Arc;

use super::comparison::comparison;
use super::function::{Answer, Library};
use crate::schema::cel::quantity::Quantity;
use crate::schema::cel::{EvalError, Meter, Val, error};

pub const LIBRARY: Library = Library {
    names: "quantity isQuantity sign isInteger asInteger asApproximateFloat add sub \
            isGreaterThan isLessThan compareTo",
    call,
};

fn call(name: &str, args: &[Val], _: &mut Meter) -> Answer {
    let wrap = |quantity| Val::Quantity(Arc::new(quantity));
    Ok(Some(match (name, args) {
        ("quantity", [Val::Text(text)]) => wrap(Quantity::parse(text)?),
        ("isQuantity", [Val::Text(text)]) => {
            Val::Bool(!matches!(Quantity::parse(text), Err(EvalError::Failed(_))))
        }
        ("sign", [Val::Quantity(quantity)]) => Val::Int(quantity.sign()),
        ("isInteger", [Val::Quantity(quantity)]) => Val::Bool(quantity.as_integer().is_some()),
        ("asInteger", [Val::Quantity(quantity)]) => {
            Val::Int(quantity.as_integer().ok_or_else(|| error("a quantity is not an integer"))?)
        }
        ("asApproximateFloat", [Val::Quantity(quantity)]) => Val::Double(quantity.as_float()),
        ("add" | "sub", [Val::Quantity(a), b]) => {
            let b = match b {
                Val::Quantity(b) => **b,
                Val::Int(b) => Quantity::whole(*b),
                _ => return Ok(None),
            };
            wrap(a.plus(if name == "add" { b } else { b.negated() })?)
        }
        (_, [Val::Quantity(a), Val::Quantity(b)]) => return Ok(comparison(name, a.order(b))),
        _ => return Ok(None),
    }))
}
