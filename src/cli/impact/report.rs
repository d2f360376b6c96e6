//! The effects in Markdown, for a comment on a pull request.

use itertools::Itertools;

use super::effect::{ChangedDefault, Effect};
use crate::markdown::section;
use crate::model::some_of;
use crate::output::on_one_line;

/// In characters. GitHub refuses a comment of 65,536.
const LONGEST: usize = 50_000;
const MOST_NAMED: usize = 20;

/// `uncertain` of the `total` show no effect, in a preview that is not complete.
pub fn markdown(effects: &[Effect], total: usize, uncertain: usize) -> String {
    let mut text = format!("### Impact: {} of {total} resources are affected\n\n", effects.len());
    let count = |test: fn(&Effect) -> bool| effects.iter().filter(|it| test(it)).count();
    let counts = [
        ("Become invalid", count(|it| !it.errors.is_empty())),
        ("Lose a part", count(|it| it.preview.losses().next().is_some())),
        (
            "Have a part created or updated",
            count(|it| it.preview.parts.len() > it.preview.losses().count()),
        ),
        ("Get other defaults", count(|it| !it.defaults.is_empty())),
        ("Could not be previewed", count(|it| it.preview.failed)),
        ("Show no effect, but their previews are incomplete", uncertain),
    ];
    let rows: String = counts
        .iter()
        .filter(|(_, it)| *it > 0)
        .map(|(what, it)| format!("| {what} | {it} |\n"))
        .collect();
    if !rows.is_empty() {
        text += &format!("| Effect | Resources |\n|---|---|\n{rows}\n");
    }

    // A Composition does much the same to all of its resources, so that is told once.
    let groups = effects.iter().into_group_map_by(|it| (!it.is_harm(), details(it, false)));
    let mut groups = groups.into_iter().sorted_by(|(a, _), (b, _)| a.cmp(b));
    for (_, group) in groups.by_ref() {
        let Some(first) = group.first() else { continue };
        let names =
            some_of(MOST_NAMED, group.iter().map(|it| on_one_line(&name(it)))).unwrap_or_default();
        let heading = match (first.is_harm(), group.len()) {
            (true, 1) => "⚠️ One resource".to_owned(),
            (true, count) => format!("⚠️ {count} resources, shown for the first"),
            (false, 1) => "One resource".to_owned(),
            (false, count) => format!("{count} resources, shown for the first"),
        };
        text += &section(&heading, &format!("{names}\n\n{}", details(first, true)));
        if text.chars().count() > LONGEST {
            break;
        }
    }
    match groups.map(|(_, it)| it.len()).sum() {
        0 => text,
        left => {
            format!("{text}{left} more resources are affected. `--output json` lists them all.\n")
        }
    }
}

fn name(Effect { kind, namespace, name, .. }: &Effect) -> String {
    format!("{kind} {}", namespace.iter().chain([name]).join("/"))
}

/// Without `values`, it is the same for resources to which the same happens.
fn details(effect: &Effect, values: bool) -> String {
    let errors = effect.errors.iter().map(|it| format!("error: {it}"));
    let defaults = effect.defaults.iter().map(|ChangedDefault { field, before, after }| {
        let [before, after] =
            [before, after].map(|it| if it.is_null() { "none".to_owned() } else { it.to_string() });
        format!("default of {field}: {before} → {after}")
    });
    let mut preview = effect.preview.clone();
    for part in preview.parts.iter_mut().filter(|_| !values) {
        part.external_name = None;
        part.fields.iter_mut().for_each(|it| (it.before, it.after) = Default::default());
    }
    let lines: String = errors.chain(defaults).map(|it| on_one_line(&it) + "\n").collect();
    if effect.errors.is_empty() { lines + &preview.describe(false) } else { lines }
}
