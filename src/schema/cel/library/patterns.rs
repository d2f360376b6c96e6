//! `matches`, and Kubernetes' `find` and `findAll`.

use super::function::{Answer, Library};
use super::strings;
use crate::schema::cel::{EvalError, Meter, Val};

pub const LIBRARY: Library = Library { names: "matches find findAll", call };

fn call(name: &str, args: &[Val], meter: &mut Meter) -> Answer {
    let (text, pattern, rest) = match args {
        [Val::Text(text), Val::Pattern(pattern), rest @ ..] => (text, pattern.clone(), rest),
        [Val::Text(text), Val::Text(source), rest @ ..] => (text, meter.pattern(source)?, rest),
        _ => return Ok(None),
    };
    meter
        .steps((text.len() + 1).div_ceil(10).saturating_mul(pattern.source().len().div_ceil(4)))?;
    let regex =
        pattern.regex().ok_or_else(|| EvalError::Unsupported("so large a pattern".to_owned()))?;
    let most = match (name, rest) {
        ("matches", []) => return Ok(Some(Val::Bool(regex.is_match(text)))),
        ("find", []) => return Ok(Some(Val::text(regex.find(text).map_or("", |it| it.as_str())))),
        ("findAll", []) => usize::MAX,
        ("findAll", [Val::Int(most)]) => strings::limit(*most),
        _ => return Ok(None),
    };
    let found = regex.find_iter(text).take(most).map(|found| {
        // Each search may read on to the end of the text.
        meter.bytes(1 + (text.len() - found.end()) / 100).map(|()| Val::text(found.as_str()))
    });
    Ok(Some(Val::list(found.collect::<Result<Vec<_>, _>>()?)))
}
