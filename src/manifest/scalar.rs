//! What an unquoted YAML scalar means to Kubernetes' tools.
//!
//! kubectl follows YAML 1.1, as Go's library has it. kustomize agrees on numbers, but takes `yes`
//! and `no` for text and rewrites dates.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex::Regex;
use serde_json::{Number, Value};

/// What kubectl makes of an unquoted scalar.
#[derive(Debug, PartialEq)]
pub enum Meaning {
    Text,
    Null,
    Bool(bool),
    Number(Number),
    /// `.inf` or `.nan`, which JSON cannot hold.
    NotFinite,
}

pub fn meaning(text: &str) -> Meaning {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Meaning::Null,
        "true" | "True" | "TRUE" | "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => {
            Meaning::Bool(true)
        }
        "false" | "False" | "FALSE" | "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => {
            Meaning::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Meaning::NotFinite,
        _ if matches!(split_sign(text).1, ".inf" | ".Inf" | ".INF") => Meaning::NotFinite,
        _ => number(text).map_or(Meaning::Text, Meaning::Number),
    }
}

/// What kustomize makes of an unquoted scalar, where kubectl makes something else of it.
pub fn kustomize_value(text: &str) -> Option<Value> {
    match meaning(text) {
        Meaning::Bool(value) if !text.eq_ignore_ascii_case(&value.to_string()) => Some(text.into()),
        // Its library also takes a sign after the prefix, as in `0o-7`.
        Meaning::Text if text.starts_with('0') && text.contains('o') => {
            let digits = text.replace('_', "");
            i64::from_str_radix(digits.strip_prefix("0o")?, 8).ok().map(Value::from)
        }
        Meaning::Text => timestamp(text).filter(|rewritten| rewritten != text).map(Value::from),
        _ => None,
    }
}

/// A number as it arrives at the API server, where `1.0` has become the integer 1.
pub fn canonical(number: &Number) -> Number {
    let whole = number.as_f64().filter(|float| number.is_f64() && float.fract() == 0.0);
    let integer = whole.and_then(|float| float.to_string().parse::<i64>().ok());
    integer.map_or_else(|| number.clone(), Number::from)
}

/// The scalar in RFC 3339, if the tools take it for a date or a time.
pub fn timestamp(text: &str) -> Option<String> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let time = r"([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)?";
        Regex::new(&format!(r"(?-u)^(\d{{4}})-(\d\d?)-(\d\d?)(?:{time})?$")).expect("it is valid")
    });
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let parts = PATTERN.captures(text)?;
    let part = |index| parts.get(index).map_or("", |found| found.as_str());
    let small = |index| part(index).parse::<i8>().unwrap_or(0);
    // A zone goes with the `T`, and only with it.
    if part(4).eq_ignore_ascii_case("t") == part(9).is_empty() {
        return None;
    }
    let nanoseconds = format!("{:0<9.9}", part(8)).parse().ok()?;
    let date = Date::new(part(1).parse().ok()?, small(2), small(3)).ok()?;
    let time = Time::new(small(5), small(6), small(7), nanoseconds).ok()?;
    let zone = if matches!(part(9), "" | "+00:00" | "-00:00") { "Z" } else { part(9) };
    Some(format!("{date}T{time}{zone}"))
}

fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) {
        return None;
    }
    // Underscores are ignored wherever they stand, but after a leading point only between digits.
    let between_digits = |(at, _): (usize, &str)| {
        let is_digit = |c: char| c.is_ascii_digit();
        text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit)
    };
    if text.starts_with('.') && !text.match_indices('_').all(between_digits) {
        return None;
    }
    let text = text.replace('_', "");
    // Rust's "inf" and "nan" are not finite, so they stay text, and so does an overflow.
    integer(&text).or_else(|| Some(canonical(&Number::from_f64(text.parse().ok()?)?)))
}

fn integer(text: &str) -> Option<Number> {
    let (sign, unsigned) = split_sign(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    // Go's library takes a sign after the prefix in `0b-1`, and nowhere else.
    if digits.starts_with(['+', '-']) && !text.starts_with("0b") {
        return None;
    }
    let signed = i64::from_str_radix(&format!("{sign}{digits}"), radix).map(Number::from).ok();
    signed.or_else(|| {
        u64::from_str_radix(digits, radix).ok().filter(|_| sign.is_empty()).map(Number::from)
    })
}

fn split_sign(text: &str) -> (&str, &str) {
    text.split_at(usize::from(text.starts_with(['+', '-'])))
}

/// A few words for a scalar's type, such as "a number".
pub fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}
