//! `"%s has %d nodes".format([...])`, which messages use.

use super::conversions::spell;
use crate::schema::cel::{EvalError, Meter, Outcome, Val, error};
use crate::schema::go::regex;

const DEFAULT_PRECISION: u8 = 6;

pub fn format(template: &str, values: &[Val], meter: &mut Meter) -> Outcome<String> {
    let (mut out, mut values, mut done) = (String::new(), values.iter(), 0);
    for clause in regex!(r"(?s)%(?:\.([0-9]+))?(.?)").captures_iter(template) {
        let whole = clause.get_match();
        out.push_str(&template[done..whole.start()]);
        done = whole.end();
        if whole.as_str() == "%%" {
            out.push('%');
            continue;
        }
        let value = values.next().ok_or_else(|| error("format has too few arguments"))?;
        let precision = clause.get(1).map_or(Ok(DEFAULT_PRECISION), |it| it.as_str().parse());
        let precision =
            precision.map_err(|_| EvalError::Unsupported("such a precision".to_owned()))?;
        let text = fill(&clause[2], precision.into(), value, meter)?;
        meter.bytes(text.len())?;
        out.push_str(&text);
    }
    Ok(out + &template[done..])
}

fn fill(verb: &str, precision: usize, value: &Val, meter: &mut Meter) -> Outcome<String> {
    let whole = match *value {
        Val::Int(number) => Some(i128::from(number)),
        Val::Uint(number) => Some(number.into()),
        Val::Bool(flag) if verb == "b" => Some(flag.into()),
        _ => None,
    };
    let whole = whole.map(|it| (if it < 0 { "-" } else { "" }, it.unsigned_abs()));
    Ok(match (verb, value, whole) {
        ("s", ..) => show(value, false, meter)?,
        ("d", _, Some((sign, digits))) => format!("{sign}{digits}"),
        ("b", _, Some((sign, digits))) => format!("{sign}{digits:b}"),
        ("o", _, Some((sign, digits))) => format!("{sign}{digits:o}"),
        ("x", _, Some((sign, digits))) => format!("{sign}{digits:x}"),
        ("x", Val::Text(text), _) => hex::encode(&**text),
        ("x", Val::Bytes(bytes), _) => hex::encode(bytes),
        ("X", ..) => fill("x", precision, value, meter)?.to_uppercase(),
        ("f", Val::Double(it), _) if it.is_finite() => grouped(&format!("{it:.precision$}")),
        ("f" | "e", Val::Double(_) | Val::Text(_), _) => {
            return Err(EvalError::Unsupported(format!("%{verb} for this value")));
        }
        _ => return Err(error(format!("format cannot print a {} so", value.type_name()))),
    })
}

/// The server prints fractions as American English does: 1,234.50.
fn grouped(number: &str) -> String {
    let mut text = number.to_owned();
    let (first, mut end) =
        (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    while end > first + 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

/// Inside a list or a map a value is written as a literal.
fn show(value: &Val, as_literal: bool, meter: &mut Meter) -> Outcome<String> {
    meter.steps(1 + value.bytes() / 10)?;
    let unprintable = || error(format!("format cannot print a {}", value.type_name()));
    let plain = || spell(value).ok_or_else(unprintable);
    Ok(match (value, as_literal) {
        (Val::Null, _) => "null".to_owned(),
        (Val::Type(name), _) => (*name).to_owned(),
        (Val::List(items, _), _) => {
            let items = items.iter().map(|item| show(item, true, meter));
            format!("[{}]", items.collect::<Outcome<Vec<_>>>()?.join(", "))
        }
        (Val::Map(map), _) => {
            let entries = map.entries.values().map(|(key, value)| {
                Ok(format!("{}:{}", show(key, true, meter)?, show(value, true, meter)?))
            });
            format!("{{{}}}", entries.collect::<Outcome<Vec<_>>>()?.join(", "))
        }
        (Val::Bytes(bytes), false) => String::from_utf8_lossy(bytes).into_owned(),
        (Val::Bytes(bytes), true) => format!("b{}", quote(&String::from_utf8_lossy(bytes))),
        (Val::Text(text), true) => quote(text),
        (Val::Double(number), true) => format!("{number:.6}"),
        (Val::Time(_), true) => format!("timestamp({})", quote(&plain()?)),
        (Val::Duration(_), true) => format!("duration({})", quote(&plain()?)),
        _ => plain()?,
    })
}

pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        let escaped = "\x07\x08\x0c\n\r\t\x0b\\\"".chars().zip("abfnrtv\\\"".chars());
        match escaped.into_iter().find(|(raw, _)| *raw == c) {
            Some((_, letter)) => quoted.extend(['\\', letter]),
            None => quoted.push(c),
        }
    }
    quoted + "\""
}
