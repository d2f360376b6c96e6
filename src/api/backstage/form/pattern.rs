//! An XRD's patterns are Go's, and a form's are JavaScript's with the `u` flag.

use std::sync::LazyLock;

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::schema::Pattern;

/// The form shows a pattern in its error, where a longer one would help nobody.
const LONGEST_TRANSLATION: usize = 1000;

/// The same pattern where both read it alike, else a translation. None leaves it to the plan.
pub fn for_javascript(source: &str) -> Option<String> {
    let pattern = Pattern::new(source).ok()?;
    if is_common(source) {
        return Some(source.to_owned());
    }
    let parsed = regex_syntax::parse(pattern.regex()?.as_str()).ok()?;
    written(&parsed).filter(|it| it.len() <= LONGEST_TRANSLATION)
}

fn is_common(source: &str) -> bool {
    static SYNTAX: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let escape = r"\\[dDwWsSnrtfv^$\\.*+?()\[\]{}|/]|\\[pP]\{[A-Z][a-z]?\}";
        let class = format!(r"\[\^?(?:[^\\\[\]]|\\-|{escape})+\]");
        let common = format!(r"^(?:[^\\\[\]{{}}]|{escape}|{class}|\{{[0-9]+(?:,[0-9]*)?\}})*$");
        // Flags and named groups, a repeated anchor, and a range that starts with a class.
        let but = r"\(\?[^:]|[$^][*+?{]|(?:\\[dDwWsS]|\})-[^\]]";
        [common.as_str(), but].map(|it| Regex::new(it).expect("the expression is a constant"))
    });
    let [common, but] = &*SYNTAX;
    common.is_match(source) && !but.is_match(source)
}

fn written(hir: &Hir) -> Option<String> {
    let all = |parts: &[Hir]| parts.iter().map(written).collect::<Option<Vec<_>>>();
    Some(match hir.kind() {
        HirKind::Empty => String::new(),
        HirKind::Literal(text) => str::from_utf8(&text.0).ok()?.chars().map(literal).collect(),
        HirKind::Class(Class::Unicode(class)) => {
            let ranges = class.iter().map(|range| match (range.start(), range.end()) {
                (start, end) if start == end => literal(start),
                (start, end) => format!("{}-{}", literal(start), literal(end)),
            });
            format!("[{}]", ranges.collect::<String>())
        }
        HirKind::Look(Look::Start) => "^".to_owned(),
        HirKind::Look(Look::End) => "$".to_owned(),
        HirKind::Look(Look::WordAscii) => r"\b".to_owned(),
        HirKind::Look(Look::WordAsciiNegate) => r"\B".to_owned(),
        HirKind::Class(Class::Bytes(_)) | HirKind::Look(_) => return None,
        HirKind::Repetition(repeated) => {
            let most = repeated.max.map(|it| it.to_string()).unwrap_or_default();
            format!("(?:{}){{{},{most}}}", written(&repeated.sub)?, repeated.min)
        }
        HirKind::Capture(group) => written(&group.sub)?,
        HirKind::Concat(parts) => all(parts)?.concat(),
        HirKind::Alternation(parts) => format!("(?:{})", all(parts)?.join("|")),
    })
}

/// A spelling that means the character both inside and outside a class.
fn literal(c: char) -> String {
    match c {
        _ if r"^$\.*+?()[]{}|".contains(c) => format!(r"\{c}"),
        ' '..='~' if c != '-' => c.to_string(),
        _ => c.escape_unicode().to_string(),
    }
}
