//! Kubernetes' list functions, and CEL's `lists` and `sets` extensions.

use std::cmp::Ordering;

use super::function::{Answer, Function, Library};
use super::membership::{any, contains};
use super::{operators, time};
use crate::schema::cel::{Meter, Outcome, Val, error};

pub const LIBRARY: Library = Library {
    names: "isSorted sum min max indexOf lastIndexOf slice flatten sort reverse distinct \
            lists.range sets.contains sets.equivalent sets.intersects",
    call,
};

/// The libraries that overload `+`.
static WITH_ADDITION: [Library; 2] = [operators::LIBRARY, time::LIBRARY];

fn call(name: &str, args: &[Val], meter: &mut Meter) -> Answer {
    use Val::{Bool, Int, List};
    let (items, rest) = match (name, args) {
        ("lists.range", [Int(end)]) => {
            meter.steps(usize::try_from(*end).unwrap_or(0))?;
            return Ok(Some(Val::list((0..*end).map(Int))));
        }
        (_, [List(items, _), rest @ ..]) => (&**items, rest),
        _ => return Ok(None),
    };
    meter.steps(items.len())?;
    Ok(Some(match (name, rest) {
        ("isSorted", []) => {
            Bool(!any(items.windows(2), |it| Ok(order(&it[0], &it[1], meter)?.is_gt()))?)
        }
        ("sum", []) => sum(items, meter)?,
        ("min", []) => extreme(items, Ordering::Less, meter)?,
        ("max", []) => extreme(items, Ordering::Greater, meter)?,
        ("indexOf", [item]) => index_of(items.iter().enumerate(), item, meter)?,
        ("lastIndexOf", [item]) => index_of(items.iter().enumerate().rev(), item, meter)?,
        ("slice", [Int(start), Int(end)]) => {
            let range = usize::try_from(*start).ok().zip(usize::try_from(*end).ok());
            let part = range.and_then(|(start, end)| items.get(start..end));
            Val::list(part.ok_or_else(|| error("a slice is out of range"))?.iter().cloned())
        }
        ("flatten", []) => Val::list(flatten(items, 1, meter)?),
        ("flatten", [Int(depth @ 0..)]) => Val::list(flatten(items, *depth, meter)?),
        ("sort", []) => {
            sort_by_keys(items.iter().map(|it| (it.clone(), it.clone())).collect(), meter)?
        }
        ("reverse", []) => Val::list(items.iter().rev().cloned()),
        ("distinct", []) => distinct(items, meter)?,
        ("sets.contains", [List(other, _)]) => Bool(includes(items, other, meter)?),
        ("sets.equivalent", [List(other, _)]) => {
            Bool(includes(items, other, meter)? && includes(other, items, meter)?)
        }
        ("sets.intersects", [List(other, _)]) => Bool(any(items, |it| contains(other, it, meter))?),
        _ => return Ok(None),
    }))
}

fn includes(all: &[Val], some: &[Val], meter: &mut Meter) -> Outcome<bool> {
    Ok(!any(some, |item| Ok(!contains(all, item, meter)?))?)
}

fn index_of<'a>(
    items: impl Iterator<Item = (usize, &'a Val)>,
    wanted: &Val,
    meter: &mut Meter,
) -> Outcome {
    for (index, item) in items {
        if item.equals(wanted, meter)? {
            return Ok(Val::count(index));
        }
    }
    Ok(Val::Int(-1))
}

fn order(a: &Val, b: &Val, meter: &mut Meter) -> Outcome<Ordering> {
    meter.bytes(a.bytes().min(b.bytes()))?;
    a.order(b).ok_or_else(|| error("the items of a list cannot be compared"))
}

fn extreme(items: &[Val], side: Ordering, meter: &mut Meter) -> Outcome {
    let first = items.first().ok_or_else(|| error("an empty list has no minimum or maximum"))?;
    let keep = |best, item| Ok(if order(item, best, meter)? == side { item } else { best });
    items.iter().try_fold(first, keep)?.read()
}

fn sum(items: &[Val], meter: &mut Meter) -> Outcome {
    let add = Function::find("_+_", &WITH_ADDITION);
    let (Some(add), [first, rest @ ..]) = (add, items) else { return Ok(Val::Int(0)) };
    rest.iter().try_fold(first.read()?, |sum, item| add.call(&[sum, item.read()?], meter))
}

fn flatten(items: &[Val], depth: i64, meter: &mut Meter) -> Outcome<Vec<Val>> {
    meter.steps(items.len())?;
    let mut flat = Vec::new();
    for item in items {
        match item {
            Val::List(inner, _) if depth > 0 => flat.extend(flatten(inner, depth - 1, meter)?),
            _ => flat.push(item.clone()),
        }
    }
    Ok(flat)
}

fn distinct(items: &[Val], meter: &mut Meter) -> Outcome {
    let mut kept = Vec::new();
    for item in items {
        if !contains(&kept, item, meter)? {
            kept.push(item.clone());
        }
    }
    Ok(Val::list(kept))
}

/// Sorts pairs of a key and an item, and gives the items.
pub fn sort_by_keys(mut keyed: Vec<(Val, Val)>, meter: &mut Meter) -> Outcome {
    let rounds = keyed.len().checked_ilog2().unwrap_or(0) as usize + 1;
    meter.bytes(keyed.iter().map(|(key, _)| (1 + key.bytes()) * rounds).sum())?;
    let is_sortable =
        |key: &Val| key.type_name() == keyed[0].0.type_name() && key.order(key).is_some();
    if !keyed.iter().all(|(key, _)| is_sortable(key)) {
        return Err(error("the items of a list cannot be compared"));
    }
    keyed.sort_by(|(a, _), (b, _)| a.order(b).unwrap_or(Ordering::Equal));
    Ok(Val::list(keyed.into_iter().map(|(_, item)| item)))
}
