//! Which fields of an update nothing on the cluster confirms.

use std::collections::BTreeMap;

use serde_json::Value;

use super::cloud::Unreported;
use super::{Link, Tree};
use crate::manifest;
use crate::model::{Baseline, FieldPath};

/// The fields that differ between `old` and `new`, both with their defaults, and that the cloud has
/// not been seen to take up. `baselines` are from before the update.
///
/// A Composition may translate a value, so where a setting cannot be traced to one field by its
/// value, every changed field is named.
pub fn unverified_fields(
    old: &Value,
    new: &Value,
    tree: &Tree,
    baselines: &BTreeMap<String, Baseline>,
) -> Vec<FieldPath> {
    let managed = tree.nodes.iter().filter(|it| it.link == Link::Part);
    let managed: Vec<_> =
        managed.filter_map(|it| it.object()).filter(|it| it.external.is_some()).collect();
    let (mut has_effect, mut unreported) = (managed.len() != baselines.len(), Vec::new());
    for object in managed {
        let Some(before) = baselines.get(&object.id.key()) else {
            has_effect = true;
            continue;
        };
        has_effect |= before.generation != object.generation;
        let settings = object.cloud.unreported.iter();
        unreported.extend(settings.filter(|it| !before.unreported.contains(&it.mark)));
    }

    let mut changed = manifest::differences(old, new);
    changed.retain(|it| it.field.is_within(&FieldPath::from("spec")));
    let is_source = |setting: &&Unreported, value| setting.has_value(value);
    let is_traced =
        unreported.iter().all(|it| changed.iter().any(|field| is_source(it, field.new)));
    let is_unverified = |it: &&manifest::Difference| {
        !has_effect
            || !is_traced
            // What is no longer asked for cannot be compared with anything.
            || it.new.is_null()
            || unreported.iter().any(|setting| setting.has_value(it.new))
    };
    changed.iter().filter(is_unverified).map(|it| it.field.clone()).collect()
}
