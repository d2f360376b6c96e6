//! Tables, labels and colours.

use comfy_table::{ColumnConstraint, ContentArrangement, Table, presets};
use console::style;
use itertools::Itertools;
use serde_json::Value;

use crate::client::wire::{Fault, FieldChange};

const NARROWEST_COLUMN: u16 = 16;

/// A column that no row fills is left out. In a terminal the columns wrap, except the first, which
/// is what one copies. Where that leaves too little room, each row becomes a paragraph.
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
        let widths = table.column_max_content_widths().into_iter().enumerate();
        let needed = widths
            .map(|(at, it)| 2 + usize::from(if at == 0 { it } else { it.min(NARROWEST_COLUMN) }));
        if needed.sum::<usize>() > width.into() {
            let record = |row: &Vec<String>| {
                labelled(
                    &filled.iter().map(|at| (header[*at], Some(row[*at].clone()))).collect_vec(),
                )
            };
            return rows.iter().map(record).join("\n");
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_wraps_and_then_gives_way_to_paragraphs() {
        let rows = [["0123456789", "", "one two three four five six"].map(str::to_owned).to_vec()];
        let at = |width| {
            console::strip_ansi_codes(&table(width, &["ID", "NONE", "TITLE"], &rows)).into_owned()
        };
        assert_eq!(at(None), "ID          TITLE\n0123456789  one two three four five six\n");
        assert_eq!(
            at(Some(32)),
            "ID          TITLE\n0123456789  one two three four\n            five six\n"
        );
        assert_eq!(at(Some(20)), "ID:    0123456789\nTITLE: one two three four five six\n");
    }
}
