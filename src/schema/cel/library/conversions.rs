//! `int()`, `string()` and their like.

use super::function::{Answer, Library};
use crate::schema::cel::error::overflow;
use crate::schema::cel::{EvalError, Meter, Val, error};
use crate::schema::go::regex;

pub const LIBRARY: Library = Library { names: "bool bytes double dyn int string type uint", call };

fn call(name: &str, args: &[Val], _: &mut Meter) -> Answer {
    use Val::{Bool, Bytes, Double, Duration, Int, Text, Time, Uint};
    let [value] = args else { return Ok(None) };
    let unreadable = || error(format!("a string cannot be read as {name}"));
    Ok(Some(match (name, value) {
        ("dyn", _) => value.clone(),
        ("type", _) => Val::Type(value.type_name()),
        _ if name == value.type_name() => value.clone(),
        ("bool", Text(text)) => match &**text {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => Bool(true),
            "0" | "f" | "F" | "false" | "False" | "FALSE" => Bool(false),
            _ => return Err(unreadable()),
        },
        ("bytes", Text(text)) => Bytes(text.as_bytes().into()),
        ("double", Text(text)) if text.contains(['x', 'X']) && text.contains(['p', 'P']) => {
            return Err(EvalError::Unsupported("hexadecimal fractions".to_owned()));
        }
        ("double", Text(text)) => Double(parse_double(text).ok_or_else(unreadable)?),
        ("double", _) => return Ok(value.as_double().map(Double)),
        ("int", Text(text)) => Int(text.parse().map_err(|_| unreadable())?),
        ("int", Uint(number)) => Int((*number).try_into().map_err(|_| overflow())?),
        ("int", Double(number)) if number.abs() < i64::MAX as f64 => Int(*number as i64),
        ("int", Duration(it)) => Int(it.as_nanos().try_into().map_err(|_| overflow())?),
        ("int", Time(time)) => Int(time.unix_seconds()),
        ("uint", Text(text)) if text.starts_with('+') => return Err(unreadable()),
        ("uint", Text(text)) => Uint(text.parse().map_err(|_| unreadable())?),
        ("uint", Int(number)) => Uint((*number).try_into().map_err(|_| overflow())?),
        ("uint", Double(it)) if (0.0..u64::MAX as f64).contains(it) => Uint(*it as u64),
        ("int" | "uint", Double(_)) => return Err(overflow()),
        ("string", Bytes(bytes)) => {
            Val::text(str::from_utf8(bytes).map_err(|_| error("bytes are not UTF-8"))?)
        }
        ("string", _) => return Ok(spell(value).map(Val::text)),
        _ => return Ok(None),
    }))
}

/// A scalar as `string()` gives it.
pub fn spell(value: &Val) -> Option<String> {
    Some(match value {
        Val::Text(text) => text.to_string(),
        Val::Bool(flag) => flag.to_string(),
        Val::Int(number) => number.to_string(),
        Val::Uint(number) => number.to_string(),
        Val::Double(number) => spell_double(*number),
        Val::Duration(duration) => format!("{}s", duration.as_secs_f64()),
        Val::Time(time) => time.to_string(),
        Val::Ip(address) => address.to_string(),
        Val::Cidr(range) => range.to_string(),
        _ => return None,
    })
}

/// Go's `%g`.
fn spell_double(number: f64) -> String {
    let scientific = format!("{number:e}");
    let parts =
        scientific.split_once('e').and_then(|(digits, it)| Some((digits, it.parse().ok()?)));
    match parts {
        Some((digits, exponent @ (..-4 | 6_i32..))) => format!("{digits}e{exponent:+03}"),
        None if number.is_infinite() => if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
        _ => number.to_string(),
    }
}

/// Go allows `_` between digits, and refuses a number so large that Rust reads it as infinity.
fn parse_double(text: &str) -> Option<f64> {
    let has_digits = text.contains(|c: char| c.is_ascii_digit());
    if regex!("(^|[^0-9])_|_([^0-9]|$)").is_match(text) {
        return None;
    }
    text.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite() || !has_digits)
}
