//! Variables: the fields whose values we cannot learn, and a caller's text that looks like one.

use serde_json::Value;

use crate::catalog::{Product, Review};
use crate::inventory::Object;
use crate::manifest::{self, differences, invites_substitution};
use crate::model::{Code, Fault, FieldPath};

/// As [`Product::check`], without what an unknown field may be the cause of.
pub fn check(product: &Product, new: &Value, old: Option<&Value>, unknown: &[FieldPath]) -> Review {
    let mut review = product.check(new, old);
    if !unknown.is_empty() {
        let standing = old.map(|old| product.check(old, Some(old)).errors).unwrap_or_default();
        let is_known = |it: &Fault| unknown.iter().all(|field| !it.field.is_within(field));
        review.errors.retain(|it| !standing.contains(it) && is_known(it));
        review.warnings.retain(is_known);
    }
    review
}

/// Sees to it that Flux substitutes nothing in the caller's text, and all that it did before.
/// Gives what stands in the way of that.
pub fn guard(new: &mut Value, existing: Option<&Object>) -> Vec<Fault> {
    let old = existing.map_or(&Value::Null, |it| &it.value);
    let unknown = existing.map_or(&[][..], |it| &it.unknown);
    let is_loose = existing.is_some_and(|it| it.delivery().is_none());
    let fixed = existing.into_iter().flat_map(Object::fixed_fields);
    let overwritten = fixed.filter(|it| it.find(old) != it.find(new));
    let mut faults = Vec::from_iter(overwritten.map(|it| {
        Fault::new(
            it.clone(),
            Code::UnknownValue,
            "comes from a Secret or another source that we cannot read, so it is left alone",
        )
        .with_hint("change it where it is set")
    }));
    let changed = differences(old, new);
    let is_new_text = |it: &&manifest::Difference| {
        invites_substitution(it.new) || it.field.to_string().contains("${") && !it.new.is_null()
    };
    let inviting = changed.iter().find(is_new_text).map(|it| it.field.clone());
    let keeps_variables = is_loose
        && unknown.iter().any(|it| {
            it.find(old).is_some_and(invites_substitution) && it.find(old) == it.find(new)
        });
    match inviting {
        // Where Flux is known to substitute, the planner writes `$$` for each `$`.
        _ if existing.is_some_and(|it| it.has_substitution() || it.is_from_chart()) => {}
        Some(field) if keeps_variables => faults.push(
            Fault::new(field, Code::UnknownValue, "holds ${ or $$, as its manifest does, and no delivery tells whether Flux substitutes those")
                .with_hint("the platform team can describe the folder under [[deliveries]]"),
        ),
        Some(_) => manifest::shield_from_substitution(new),
        None => {}
    }
    faults
}
