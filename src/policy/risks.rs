//! What a reviewer should look at twice: whatever a change makes smaller or switches off.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use crate::manifest::{Difference, differences};
use crate::model::{Code, Fault, FieldPath, Step};

/// The codes of the warnings that are about losing something.
pub const RISKS: [Code; 15] = [
    Code::Handover,
    Code::CloudDiffers,
    Code::NotUndone,
    Code::PreviewChanged,
    Code::DeletesPart,
    Code::OrphansPart,
    Code::ImmutableField,
    Code::PreviewFailed,
    Code::Deletes,
    Code::DeletesData,
    Code::LeftBehind,
    Code::ProtectionLifted,
    Code::CompositionChanged,
    Code::Shrinks,
    Code::AppliesFolder,
];

/// From small to large. Instance types end in one of these, or in a multiple such as `2xlarge`.
const SIZES: [&str; 7] = ["nano", "micro", "xsmall", "small", "medium", "large", "xlarge"];

/// Both objects come with their defaults, since leaving a field out can shrink it too.
pub fn shrinkage(old: &Value, new: &Value) -> Vec<Fault> {
    let warning = |Difference { field, old, new }: Difference| {
        let message = match (old, new) {
            (Value::Bool(true), Value::Bool(false)) => "is switched off".to_owned(),
            (
                Value::Object(_) | Value::Array(_) | Value::Number(_) | Value::Bool(true),
                Value::Null,
            ) => "is removed".to_owned(),
            (Value::Array(old), Value::Array(new)) if new.len() < old.len() => {
                format!("goes from {} items to {}", old.len(), new.len())
            }
            _ if amount(new)?.lt_in_kind(amount(old)?) => format!("goes down from {old} to {new}"),
            _ => return None,
        };
        Some(Fault::new(field, Code::Shrinks, message).within(&FieldPath::from("spec")))
    };
    with_renames(&old["spec"], &new["spec"]).into_iter().filter_map(warning).collect()
}

/// The differences, in which a list item that goes while another comes is one that has changed.
fn with_renames<'a>(old: &'a Value, new: &'a Value) -> Vec<Difference<'a>> {
    let list_of = |it: &Difference| match it.field.steps() {
        [list @ .., Step::Index(_)] => Some(list.to_vec()),
        _ => None,
    };
    let (added, others): (Vec<_>, Vec<_>) =
        differences(old, new).into_iter().partition(|it| it.old.is_null());
    let mut newcomers = HashMap::<_, VecDeque<_>>::new();
    for item in added {
        newcomers.entry(list_of(&item)).or_default().push_back(item);
    }
    let mut found = Vec::new();
    for difference in others {
        let list = list_of(&difference).filter(|_| difference.new.is_null());
        match list.and_then(|list| newcomers.get_mut(&Some(list))?.pop_front()) {
            Some(item) => {
                found.extend(with_renames(difference.old, item.new).into_iter().map(|it| {
                    let field =
                        item.field.steps().iter().chain(it.field.steps()).cloned().collect();
                    Difference { field, ..it }
                }))
            }
            None => found.push(difference),
        }
    }
    found
}

#[derive(Clone, Copy)]
enum Amount {
    Number(f64),
    Size(usize),
}

impl Amount {
    fn lt_in_kind(self, other: Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a < b,
            (Self::Size(a), Self::Size(b)) => a < b,
            _ => false,
        }
    }
}

fn amount(value: &Value) -> Option<Amount> {
    let Some(text) = value.as_str() else { return value.as_f64().map(Amount::Number) };
    let (number, unit) = split_number(text);
    let power = ["k", "m", "g", "t", "p"].iter().position(|it| unit.to_lowercase().starts_with(it));
    if let (Ok(number), Some(power), true) = (number.parse::<f64>(), power, unit.len() <= 3) {
        let base: f64 = if unit.contains('i') { 1024.0 } else { 1000.0 };
        let exponent = if unit == "m" { -1 } else { i32::try_from(power).ok()? + 1 };
        return Some(Amount::Number(number * base.powi(exponent)));
    }
    if let Ok(whole) = text.parse::<u32>() {
        return Some(Amount::Number(whole.into()));
    }
    let (multiple, size) = split_number(text.rsplit(['.', '-']).next()?);
    let rank = SIZES.iter().position(|it| it.eq_ignore_ascii_case(size))?;
    Some(Amount::Size(rank + multiple.parse::<u16>().map_or(0, usize::from)))
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shrinks(old: &Value, new: &Value) -> bool {
        !shrinkage(&json!({"spec": {"a": old}}), &json!({"spec": {"a": new}})).is_empty()
    }

    #[test]
    fn less_is_a_risk_and_more_is_none() {
        for (more, less) in [
            (json!(3), json!(2.5)),
            (json!("1Ti"), json!("1000Gi")),
            (json!("2"), json!("500m")),
            (json!("large"), json!("small")),
            (json!("db.r6g.12xlarge"), json!("db.r6g.2xlarge")),
            (json!(true), json!(false)),
            (json!({"days": 30}), json!(null)),
            (json!(["a", "b"]), json!(["b"])),
            (json!([{"name": "a"}, {"name": "b"}]), json!([{"name": "b"}])),
        ] {
            assert!(shrinks(&more, &less) && !shrinks(&less, &more), "{more} and {less}");
        }
    }

    #[test]
    fn a_list_item_with_another_name_is_not_removed_but_can_still_shrink() {
        let item = |name, size| json!([{"name": "first"}, {"name": name, "size": size}]);
        assert!(!shrinks(&item("a", 2), &item("b", 2)));
        let [old, new] = [item("a", 2), item("b", 1)].map(|it| json!({"spec": {"pools": it}}));
        let told = Vec::from_iter(shrinkage(&old, &new).iter().map(Fault::to_string));
        assert_eq!(told, ["spec.pools[1].size: goes down from 2 to 1"]);
    }

    #[test]
    fn text_that_is_no_amount_is_not_ranked() {
        for (a, b) in [("1.9", "1.30"), ("eu-west-1", "eu-west-2"), ("small", "5")] {
            assert!(!shrinks(&a.into(), &b.into()) && !shrinks(&b.into(), &a.into()), "{a}, {b}");
        }
    }
}
