//! The string functions of CEL and of its `strings` extension. Positions count characters.

use super::function::{Answer, Library};
use super::printf;
use crate::schema::cel::{Meter, Outcome, Val, error};

pub const LIBRARY: Library = Library {
    names: "contains startsWith endsWith charAt indexOf lastIndexOf lowerAscii upperAscii \
            replace split substring trim join format strings.quote",
    call,
};

fn call(name: &str, args: &[Val], meter: &mut Meter) -> Answer {
    use Val::{Bool, Int, List, Text};
    let (text, rest) = match (name, args) {
        ("join", [List(items, _)]) => return join(items, "", meter),
        ("join", [List(items, _), Text(separator)]) => return join(items, separator, meter),
        (_, [Text(text), rest @ ..]) => (&**text, rest),
        _ => return Ok(None),
    };
    Ok(Some(match (name, rest) {
        ("contains", [Text(part)]) => Bool(text.contains(&**part)),
        ("startsWith", [Text(part)]) => Bool(text.starts_with(&**part)),
        ("endsWith", [Text(part)]) => Bool(text.ends_with(&**part)),
        ("charAt", [Int(at)]) => {
            Val::text(text[offset(text, *at)?..].chars().take(1).collect::<String>())
        }
        ("indexOf", [Text(part)]) => Int(index_of(text, part, 0)?),
        ("indexOf", [Text(part), Int(from)]) => Int(index_of(text, part, *from)?),
        ("lastIndexOf", [Text(part)]) => Int(position(text, text.rfind(&**part))),
        ("lastIndexOf", [Text(part), Int(from)]) => Int(last_index_of(text, part, *from)?),
        ("lowerAscii", []) => Val::text(text.to_ascii_lowercase()),
        ("upperAscii", []) => Val::text(text.to_ascii_uppercase()),
        ("trim", []) => Val::text(text.trim()),
        ("replace", [Text(old), Text(new)]) => replace(text, old, new, -1, meter)?,
        ("replace", [Text(old), Text(new), Int(most)]) => replace(text, old, new, *most, meter)?,
        ("split", [Text(separator)]) => split(text, separator, -1),
        ("split", [Text(separator), Int(most)]) => split(text, separator, *most),
        ("substring", [Int(start)]) => Val::text(&text[offset(text, *start)?..]),
        ("substring", [Int(start), Int(end)]) => {
            let part = text.get(offset(text, *start)?..offset(text, *end)?);
            Val::text(part.ok_or_else(|| error("a substring ends before it starts"))?)
        }
        ("format", [List(values, _)]) => Val::text(printf::format(text, values, meter)?),
        ("strings.quote", []) => Val::text(printf::quote(text)),
        _ => return Ok(None),
    }))
}

/// A negative limit is none.
pub fn limit(most: i64) -> usize {
    usize::try_from(most).unwrap_or(usize::MAX)
}

/// Where the character at `index` begins. The end of the text counts.
fn offset(text: &str, index: i64) -> Outcome<usize> {
    let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    starts.nth(limit(index)).ok_or_else(|| error("index out of range"))
}

fn position(text: &str, offset: Option<usize>) -> i64 {
    offset.map_or(-1, |offset| text[..offset].chars().count() as i64)
}

fn index_of(text: &str, part: &str, from: i64) -> Outcome<i64> {
    match offset(text, from) {
        _ if part.is_empty() => Ok(from),
        Ok(start) => Ok(position(text, text[start..].find(part).map(|at| start + at))),
        Err(_) if from > 0 => Ok(-1),
        Err(error) => Err(error),
    }
}

fn last_index_of(text: &str, part: &str, from: i64) -> Outcome<i64> {
    match offset(text, from) {
        _ if part.is_empty() => Ok(from),
        Ok(start) if start < text.len() => {
            let end = text.floor_char_boundary(start + part.len());
            Ok(position(text, text[..end].rfind(part)))
        }
        Err(error) if from < 0 => Err(error),
        _ => Ok(-1),
    }
}

fn replace(text: &str, old: &str, new: &str, most: i64, meter: &mut Meter) -> Outcome {
    meter.bytes(text.matches(old).take(limit(most)).count().saturating_mul(new.len()))?;
    Ok(Val::text(text.replacen(old, new, limit(most))))
}

fn split(text: &str, separator: &str, most: i64) -> Val {
    if !separator.is_empty() {
        return Val::list(text.splitn(limit(most), separator).map(Val::text));
    }
    // Go cuts between characters, where Rust would also cut at both ends.
    let starts: Vec<_> = text.char_indices().map(|(at, _)| at).take(limit(most)).collect();
    let ends = starts.iter().copied().skip(1).chain([text.len()]);
    Val::list(starts.iter().zip(ends).map(|(start, end)| Val::text(&text[*start..end])))
}

fn join(items: &[Val], separator: &str, meter: &mut Meter) -> Answer {
    meter.bytes(items.iter().map(|item| 1 + item.bytes() + separator.len()).sum())?;
    let texts = items.iter().map(|item| match item {
        Val::Text(text) => Some(&**text),
        _ => None,
    });
    Ok(texts.collect::<Option<Vec<_>>>().map(|texts| Val::text(texts.join(separator))))
}
