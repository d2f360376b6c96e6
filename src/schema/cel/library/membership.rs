//! Whether a list holds a value, for `in` and the list functions.

use crate::schema::cel::{Meter, Outcome, Val};

pub fn any<T>(
    items: impl IntoIterator<Item = T>,
    test: impl FnMut(T) -> Outcome<bool>,
) -> Outcome<bool> {
    items.into_iter().map(test).find(|it| *it != Ok(false)).unwrap_or(Ok(false))
}

pub fn contains(items: &[Val], wanted: &Val, meter: &mut Meter) -> Outcome<bool> {
    meter.steps(items.len())?;
    any(items, |item| item.equals(wanted, meter))
}
