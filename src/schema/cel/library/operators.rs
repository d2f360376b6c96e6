//! Comparison, arithmetic, `in` and `size`.

use std::collections::BTreeMap;

use super::function::{Answer, Library};
use super::membership;
use crate::schema::cel::error::overflow;
use crate::schema::cel::value::Order;
use crate::schema::cel::{Meter, Outcome, Val, error};

pub const LIBRARY: Library =
    Library { names: "_==_ _!=_ _<_ _<=_ _>_ _>=_ _+_ _-_ _*_ _/_ _%_ !_ -_ @in size", call };

fn call(name: &str, args: &[Val], meter: &mut Meter) -> Answer {
    use Val::{Bool, Bytes, Double, Int, List, Map, Text, Uint};
    Ok(Some(match (name, args) {
        ("_==_", [a, b]) => Bool(a.equals(b, meter)?),
        ("_!=_", [a, b]) => Bool(!a.equals(b, meter)?),
        ("_<_", [a, b]) => return Ok(a.order(b).map(|it| Bool(it.is_lt()))),
        ("_<=_", [a, b]) => return Ok(a.order(b).map(|it| Bool(it.is_le()))),
        ("_>_", [a, b]) => return Ok(a.order(b).map(|it| Bool(it.is_gt()))),
        ("_>=_", [a, b]) => return Ok(a.order(b).map(|it| Bool(it.is_ge()))),
        ("!_", [Bool(flag)]) => Bool(!flag),
        ("-_", [Int(number)]) => Int(number.checked_neg().ok_or_else(overflow)?),
        ("-_", [Double(number)]) => Double(-number),
        ("@in", [item, List(items, _)]) => Bool(membership::contains(items, item, meter)?),
        ("@in", [key, Map(map)]) => Bool(map.find(key)?.is_some()),
        ("size", [Text(text)]) => Val::count(text.chars().count()),
        ("size", [Bytes(bytes)]) => Val::count(bytes.len()),
        ("size", [List(items, _)]) => Val::count(items.len()),
        ("size", [Map(map)]) => Val::count(map.entries.len()),
        ("_+_", [Text(a), Text(b)]) => Val::text([&**a, b].concat()),
        ("_+_", [Bytes(a), Bytes(b)]) => Bytes([&**a, b].concat().into()),
        ("_+_", [List(a, order), List(b, _)]) => concatenate(a, b, order, meter)?,
        ("_+_", [Double(a), Double(b)]) => Double(a + b),
        ("_-_", [Double(a), Double(b)]) => Double(a - b),
        ("_*_", [Double(a), Double(b)]) => Double(a * b),
        ("_/_", [Double(a), Double(b)]) => Double(a / b),
        (_, [Int(a), Int(b)]) => return Ok(whole_arithmetic(name, *a, *b)?.map(Int)),
        (_, [Uint(a), Uint(b)]) => return Ok(whole_arithmetic(name, *a, *b)?.map(Uint)),
        _ => return Ok(None),
    }))
}

fn whole_arithmetic<T: Into<i128> + TryFrom<i128>>(name: &str, a: T, b: T) -> Outcome<Option<T>> {
    let (a, b): (i128, i128) = (a.into(), b.into());
    let result = match name {
        "_/_" | "_%_" if b == 0 => return Err(error("division by zero")),
        "_+_" => a.checked_add(b),
        "_-_" => a.checked_sub(b),
        "_*_" => a.checked_mul(b),
        "_/_" => a.checked_div(b),
        // Go refuses the remainder where the quotient overflows.
        "_%_" => a.checked_rem(b).filter(|_| T::try_from(a / b).is_ok()),
        _ => return Ok(None),
    };
    result.and_then(|it| T::try_from(it).ok()).map(Some).ok_or_else(overflow)
}

/// In a set or a list-map, an item on the right takes the place of its like on the left.
fn concatenate(a: &[Val], b: &[Val], order: &Order, meter: &mut Meter) -> Outcome {
    meter.steps(a.len() + b.len())?;
    if let Order::Sequence | Order::Atomic = order {
        return Ok(Val::list(a.iter().chain(b).cloned()));
    }
    let (mut items, mut places) = (Vec::new(), BTreeMap::new());
    for item in a.iter().chain(b) {
        let place = *places.entry(order.identity(item, meter)?).or_insert(items.len());
        match items.get_mut(place) {
            Some(earlier) => *earlier = item.clone(),
            None => items.push(item.clone()),
        }
    }
    Ok(Val::List(items.into(), order.clone()))
}
