//! Tables, labels and colours.

use comfy_table::{ColumnConstraint, ContentArrangement, Table, presets};
use console::style;
use serde_json::Value;

use crate::client::wire::{Fault, FieldChange};

/// A column that no row fills is left out. In a terminal the last column wraps, and then the
/// others, but never the first, which is what one copies.
pub fn table(width: Option<u16>, header: &[&str], rows: &[Vec<String>]) -> String {
    let filled: Vec<_> =
        (0..header.len()).filter(|at| rows.iter().any(|it| !it[*at].is_empty())).collect();
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(filled.iter().map(|at| header[*at]));
    table.add_rows(rows.iter().map(|row| filled.iter().map(|at| &row[*at])));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
        table.set_constraints([ColumnConstraint::ContentWidth]);
    }
    let text = table.trim_fmt();
    let (header, rows) = text.split_once('\n').unwrap_or((&text, ""));
    format!("{}\n{rows}\n", style(header).bold())
}

/// A line for each label that has a value.
pub fn labelled(entries: &[(&str, Option<String>)]) -> String {
    let given = || entries.iter().filter_map(|(label, value)| Some((label, value.as_ref()?)));
    let width = given().map(|(label, _)| label.len() + 1).max().unwrap_or_default();
    let line = |(label, value)| {
        format!("{} {value}\n", style(format!("{:width$}", format!("{label}:"))).bold())
    };
    given().map(line).collect()
}

/// A phase, a health or an action, in the colour of what it means.
pub fn state(word: &str) -> String {
    let styled = match word {
        "ready" | "deleted" | "unchanged" | "done" | "create" => style(word).green(),
        "failing" | "failed" | "missing" | "rejected" | "delete" | "orphan" => style(word).red(),
        _ => style(word).yellow(),
    };
    styled.to_string()
}

/// Such as `orders.yaml:7: spec.size: must be one of …`.
pub fn fault(fault: &Fault) -> String {
    let place = fault.file.as_ref().zip(fault.line).map(|(file, line)| format!("{file}:{line}: "));
    let field = (!fault.field.steps().is_empty()).then(|| format!("{}: ", fault.field));
    let hint = fault.hint.as_ref().map(|it| format!(" ({it})"));
    [place, field, Some(fault.message.clone()), hint].into_iter().flatten().collect()
}

pub fn field_change(FieldChange { field, before, after }: &FieldChange) -> String {
    let shown = |it: &Value| if it.is_null() { "(not set)".to_owned() } else { it.to_string() };
    format!("{field}: {} → {}", shown(before), shown(after))
}

/// A name as a word of a command that is there to be pasted into a shell.
pub fn word(text: &str) -> String {
    match text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c)) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
