//! The fix that gives the value at fault a successor.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::Case;
use super::assign::set;
use crate::catalog;
use crate::model::FieldPath;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Replace {
    /// The names of the fields that may hold the value, at any depth of the spec.
    fields: Vec<String>,
    /// Values to try in turn.
    #[serde(default)]
    with: Vec<String>,
    /// The same for each region, in place of `with`.
    #[serde(default)]
    with_in_region: BTreeMap<String, Vec<String>>,
    /// Lists in which a value is followed by those after it, and `*` stands for what it keeps.
    /// A value that is in none is followed as its field's enum has it.
    next: Option<Vec<Vec<String>>>,
}

impl Replace {
    pub fn candidates(&self, case: &Case, effective: &Value) -> Vec<Value> {
        let held =
            catalog::texts_in_spec(effective, |name| self.fields.iter().any(|it| it == name));
        let Some((field, faulty)) = at_fault(case, &held) else { return Vec::new() };
        let manifest_with = |successor: String| {
            let mut new = case.manifest.clone();
            for (field, _) in held.iter().filter(|(_, value)| value == faulty) {
                set(&mut new, effective, field, successor.as_str().into());
            }
            new
        };
        // In a list of subnets, say, a second mention of one would be no replacement.
        let list =
            field.steps().split_last().map(|(_, list)| list.iter().cloned().collect::<FieldPath>());
        let beside = list.and_then(|it| it.find(effective)?.as_array());
        let is_new =
            |successor: &String| beside.is_none_or(|all| all.iter().all(|it| it != successor));
        self.successors(case, effective, field, faulty)
            .into_iter()
            .filter(is_new)
            .map(manifest_with)
            .collect()
    }

    fn successors(
        &self,
        case: &Case,
        effective: &Value,
        field: &FieldPath,
        faulty: &str,
    ) -> Vec<String> {
        let region = case.product.region_field.as_ref().and_then(|it| it.find(effective)?.as_str());
        let listed = region.and_then(|it| self.with_in_region.get(it)).unwrap_or(&self.with);
        let untried = listed.iter().position(|it| it == faulty).map_or(0, |at| at + 1);
        let Some(sequences) = self.next.as_ref().filter(|_| listed.is_empty()) else {
            return listed[untried..].to_vec();
        };
        sequences.iter().find_map(|sequence| following(sequence, faulty)).unwrap_or_else(|| {
            let choices = case.product.choices(case.manifest, field);
            choices.skip_while(|it| *it != faulty).skip(1).map(str::to_owned).collect()
        })
    }
}

/// The value that the diagnosis has traced, else the one that its message names, else the only one.
fn at_fault<'a>(case: &Case, held: &'a [(FieldPath, &'a str)]) -> Option<&'a (FieldPath, &'a str)> {
    let traced = held.iter().find(|(field, _)| Some(field) == case.diagnosis.field.as_ref());
    let is_in_name = |c: char| c.is_alphanumeric() || "-_./".contains(c);
    let words = case.diagnosis.message.split(|c| !is_in_name(c)).map(|it| it.trim_end_matches('.'));
    let words: BTreeSet<_> = words.collect();
    let named: Vec<_> = held.iter().filter(|(_, value)| words.contains(value)).collect();
    let only = |among: Vec<&'a (FieldPath, &'a str)>| {
        among.first().copied().filter(|first| among.iter().all(|it| it.1 == first.1))
    };
    // The message is about another subnet, say, which the Composition has supplied.
    let has_namesake = |(_, value): &&(FieldPath, &str)| {
        let kind = value.split_inclusive('-').next().filter(|it| it.ends_with('-'));
        kind.is_some_and(|kind| words.iter().any(|word| word.starts_with(kind)))
    };
    traced.or_else(|| match named.is_empty() {
        true => only(held.iter().collect()).filter(|it| !has_namesake(it)),
        false => only(named),
    })
}

fn following(sequence: &[String], value: &str) -> Option<Vec<String>> {
    sequence.iter().enumerate().find_map(|(at, entry)| {
        let kept = match entry.split_once('*') {
            Some((before, after)) => value.strip_prefix(before)?.strip_suffix(after)?,
            None => (entry == value).then_some("")?,
        };
        Some(sequence[at + 1..].iter().map(|it| it.replacen('*', kept, 1)).collect())
    })
}
