//! Finding the Helm value that decides a field. A template can do anything, so each guess is tried.

use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;
use serde_json::{Value, json};

use super::branch::BranchEdit;
use super::conflict::conflict;
use super::editor::Files;
use super::fields::{Assignment, assignments};
use super::proof::Goal;
use super::values::Values;
use crate::inventory::{Object, Snapshot};
use crate::model::{Code, FieldPath, Problem, ResourceId, Step};

/// For each field. Each costs a run of Helm.
const MOST_GUESSES: usize = 8;
const MOST_FIELDS: usize = 50;

/// Such as `.Values.cache.size`, or `$db.size` in a loop.
static REFERENCE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:\.[A-Za-z_]\w*)+").ok());

impl BranchEdit<'_> {
    pub(super) fn update_values(
        &mut self,
        id: &ResourceId,
        mut object: Arc<Object>,
        new: &Value,
    ) -> Result<(), Problem> {
        for _ in 0..MOST_FIELDS {
            let Some(Assignment { field, value }) =
                assignments(&object, new, &Value::Null).into_iter().next()
            else {
                return Ok(());
            };
            let mut step = Value::clone(&object.value);
            field.set(&mut step, value.clone());
            let values = Values::of(&self.snapshot, &object);
            let guesses = values.iter().flat_map(|values| {
                keys(&self.snapshot, &object, values, &field)
                    .into_iter()
                    .map(|key| values.set(&key, value.clone()))
            });
            // One value may decide several of the fields that are asked for.
            let edits = Vec::from_iter(guesses.take(MOST_GUESSES));
            let proved =
                self.first_proved(id, &Goal::Becomes(&object, &step), edits.iter().cloned());
            *self = proved.or_else(|refusal| {
                self.first_proved(id, &Goal::Becomes(&object, new), edits.into_iter())
                    .map_err(|_| refusal)
            })?;
            object = self.manifest(id).map_or(object, |it| it.object);
        }
        Err(conflict(
            Code::OverlayConflict,
            format!(
                "at most {MOST_FIELDS} fields of {id} can be changed at once, since a chart renders it"
            ),
        ))
    }
}

/// The keys of the values that may decide a field, the likeliest first.
fn keys(
    snapshot: &Snapshot,
    object: &Object,
    values: &Values,
    field: &FieldPath,
) -> Vec<FieldPath> {
    let (entries, all) = (values.entries(), values.all());
    let joined = |start: &FieldPath, rest: &[Step]| {
        FieldPath::from_iter(start.steps().iter().chain(rest).cloned())
    };
    let (mut named, mut equal) = (Vec::new(), Vec::new());
    // From the field itself up, since a template may print a whole map.
    for depth in (1..=field.steps().len()).rev() {
        let (head, rest) = field.steps().split_at(depth);
        let Some(Step::Key(name)) = head.last() else { continue };
        for reference in references(snapshot, object, name) {
            match reference.steps() {
                [Step::Key(first), key @ ..] if first == "Values" => {
                    named.push(joined(&key.iter().cloned().collect(), rest))
                }
                key => named.extend(entries.iter().map(|entry| joined(&joined(entry, key), rest))),
            }
        }
        let old = FieldPath::from_iter(head.iter().cloned()).find(&object.value);
        let has_it =
            all.iter().filter(|(_, value)| old.is_some_and(|old| prints_alike(old, value)));
        let is_near = |key: &FieldPath| {
            (entries.iter().all(|it| !key.is_within(it)), key.steps().last() != head.last())
        };
        equal.extend(
            has_it.map(|(key, _)| key).sorted_by_key(|it| is_near(it)).map(|key| joined(key, rest)),
        );
    }
    let is_equal = |key: &FieldPath| equal.contains(key);
    named.sort_by_key(|it| !is_equal(it));
    let in_entries = entries
        .iter()
        .flat_map(|entry| [&field.steps()[1..], field.steps()].map(|it| joined(entry, it)));
    let in_entries = Vec::from_iter(in_entries);
    let in_maps = maps_named(snapshot, object, values).map(|map| joined(&map, &field.steps()[1..]));
    let in_maps = Vec::from_iter(in_maps);
    named
        .iter()
        .chain(equal.iter().take(MOST_GUESSES / 2))
        .chain(&in_entries)
        .chain(&equal)
        .chain(&in_maps)
        .unique()
        .cloned()
        .collect()
}

/// The maps of the values that the template takes whole, and so may print with any key in them.
fn maps_named<'a>(
    snapshot: &'a Snapshot,
    object: &Object,
    values: &'a Values,
) -> impl Iterator<Item = FieldPath> + use<'a> {
    let template = snapshot.tree.text(&object.path).unwrap_or_default();
    let references = REFERENCE.iter().flat_map(|pattern| pattern.find_iter(template));
    let keys =
        references.filter_map(|it| it.as_str().strip_prefix(".Values.")).map(FieldPath::from);
    keys.filter(|it| it.find(&values.merged).is_some_and(Value::is_object))
}

/// What the template refers to on the lines that print this key, and on those around them.
fn references(snapshot: &Snapshot, object: &Object, key: &str) -> Vec<FieldPath> {
    let lines = Vec::from_iter(snapshot.tree.text(&object.path).unwrap_or_default().lines());
    let printing = lines
        .iter()
        .positions(|it| it.trim_start_matches([' ', '-']).starts_with(&format!("{key}:")));
    let is_action = |line: &&&str| line.trim_start().starts_with("{{");
    let near = printing.flat_map(|at| {
        let around = [lines.get(at + 1), at.checked_sub(1).and_then(|it| lines.get(it))];
        lines.get(at).into_iter().chain(around.into_iter().flatten().filter(is_action))
    });
    let actions = near.filter_map(|line| Some(line.split_once("{{")?.1));
    actions
        .flat_map(|it| REFERENCE.iter().flat_map(|pattern| pattern.find_iter(it)))
        .map(|it| it.as_str()[1..].into())
        .collect()
}

/// A template may put a number in quotes, or print text without them.
fn prints_alike(one: &Value, other: &Value) -> bool {
    let printed = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
    one == other || (!one.is_object() && !other.is_object() && printed(one) == printed(other))
}

/// The edits that may keep a release from rendering an object: its entry goes, or is switched off.
pub fn deletions<'a>(
    snapshot: &'a Snapshot,
    object: &'a Object,
) -> impl Iterator<Item = Result<Files, Problem>> + 'a {
    Values::of(snapshot, object).into_iter().flat_map(move |values| {
        let template = snapshot.tree.text(&object.path).unwrap_or_default();
        let conditions = template
            .lines()
            .filter(|it| it.contains("if "))
            .flat_map(|it| REFERENCE.iter().flat_map(|pattern| pattern.find_iter(it)));
        let switches =
            conditions.filter_map(|it| it.as_str().strip_prefix(".Values.")).map(FieldPath::from);
        let switches = switches.chain(values.entries().into_iter().map(|it| it.key("enabled")));
        let off = Vec::from_iter(
            switches
                .filter(|it| it.find(&values.merged) == Some(&json!(true)))
                .map(|it| (it, Some(json!(false)))),
        );
        let in_loop = template.contains("range ");
        let gone = Vec::from_iter(values.entries().into_iter().map(|it| (it, None)));
        let guesses = if in_loop { [gone, off] } else { [off, gone] };
        guesses.into_iter().flatten().map(move |(key, value)| values.set(&key, value))
    })
}

/// The edits that may add an object beside `sibling`: one more entry where that one has its own.
pub fn additions<'a>(
    snapshot: &'a Snapshot,
    sibling: &'a Object,
    name: &'a str,
    spec: &'a Value,
) -> impl Iterator<Item = Result<Files, Problem>> + 'a {
    Values::of(snapshot, sibling).into_iter().flat_map(move |values| {
        let mut guesses = Vec::new();
        for entry in values.entries().into_iter().take(2) {
            let (Some((last, above)), Some(model)) =
                (entry.steps().split_last(), entry.find(&values.merged))
            else {
                continue;
            };
            let above = FieldPath::from_iter(above.iter().cloned());
            let word = model["name"].as_str().or(model.as_str()).or(if let Step::Key(key) = last {
                Some(key)
            } else {
                None
            });
            let affixes = word.and_then(|it| sibling.name.rsplit_once(it));
            let Some(word) =
                affixes.and_then(|(start, end)| name.strip_prefix(start)?.strip_suffix(end))
            else {
                continue;
            };
            // It takes the sibling's keys, and none of the sibling's values.
            let field = |key: &String| {
                Some((
                    key.clone(),
                    if key == "name" {
                        word.into()
                    } else if key == "spec" {
                        spec.clone()
                    } else if key == "enabled" {
                        true.into()
                    } else {
                        spec.get(key)?.clone()
                    },
                ))
            };
            let own =
                model.as_object().map_or(word.into(), |it| it.keys().filter_map(field).collect());
            guesses.push(match (last, above.find(&values.merged)) {
                (Step::Index(_), Some(Value::Array(list))) => {
                    (above, Value::from_iter(list.iter().cloned().chain([own])))
                }
                _ => (above.key(word), own),
            });
        }
        guesses.into_iter().map(move |(key, value)| values.set(&key, Some(value)))
    })
}
