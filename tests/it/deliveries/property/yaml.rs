//! Writes YAML as people do: in varying styles, and with comments.

use itertools::Itertools;
use serde_json::Value;

use super::dice::Dice;

pub fn file(dice: &mut Dice, documents: &[Value]) -> String {
    let start = if dice.percent(20) { "---\n" } else { "" };
    start.to_owned() + &documents.iter().map(|it| document(dice, it)).join("---\n")
}

pub fn document(dice: &mut Dice, value: &Value) -> String {
    let heading = if dice.percent(50) { comment(dice) + "\n" } else { String::new() };
    let list_indent = dice.pick(&["", "  "]);
    heading + &block(dice, value, list_indent).join("\n") + "\n"
}

fn comment(dice: &mut Dice) -> String {
    format!("# Remark {}", dice.serial())
}

fn block(dice: &mut Dice, value: &Value, list_indent: &str) -> Vec<String> {
    let mut lines = Vec::new();
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (key, value) in fields {
                if matches!(key.as_str(), "region" | "resources" | "interval") && dice.percent(40) {
                    lines.push(comment(dice));
                }
                lines.extend(field(dice, key, value, list_indent));
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                let item = block(dice, item, list_indent).into_iter().enumerate();
                lines
                    .extend(item.map(|(n, it)| format!("{} {it}", if n == 0 { '-' } else { ' ' })));
            }
        }
        _ => lines.push(inline(value, false)),
    }
    lines
}

fn field(dice: &mut Dice, key: &str, value: &Value, list_indent: &str) -> Vec<String> {
    let under = |head: String, indent: &str, lines: Vec<String>| {
        [head].into_iter().chain(lines.iter().map(|it| format!("{indent}{it}"))).collect()
    };
    let (short, flow) = (inline(value, false), dice.percent(25));
    match value {
        Value::String(text) if text.ends_with('\n') => {
            under(format!("{key}: |"), "  ", text.lines().map(Into::into).collect())
        }
        // Flux takes the quotes off a variable before it fills it in, which a flow style would hide.
        _ if flow && short.len() < 50 && !short.contains("${") => vec![format!("{key}: {short}")],
        Value::Object(_) => under(format!("{key}:"), "  ", block(dice, value, list_indent)),
        Value::Array(_) => under(format!("{key}:"), list_indent, block(dice, value, list_indent)),
        _ => vec![format!("{key}: {short}")],
    }
}

fn inline(value: &Value, in_flow: bool) -> String {
    match value {
        Value::Object(fields) => {
            let mut fields = fields.iter().map(|(key, it)| format!("{key}: {}", inline(it, true)));
            format!("{{{}}}", fields.join(", "))
        }
        Value::Array(items) => format!("[{}]", items.iter().map(|it| inline(it, true)).join(", ")),
        Value::String(text) if is_plain(text, in_flow) => text.clone(),
        _ => value.to_string(),
    }
}

fn is_plain(text: &str, in_flow: bool) -> bool {
    let marks = if in_flow { "-./" } else { "-./_${}:=" };
    !text.starts_with(|it: char| it.is_ascii_digit())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it))
}
