//! Numbers with their units, and ranges of them.

use serde_json::Value;

use super::text::{Span, Text};
use super::unit::Unit;
use super::vocabulary::NUMBERS;
use super::word::{Role, Word};

#[derive(Debug)]
pub struct Amount {
    pub number: f64,
    /// The other end, as in "2 to 5".
    pub upper: Option<f64>,
    pub unit: Option<Unit>,
    pub span: Span,
}

impl Amount {
    pub fn at(text: &Text, at: usize, may_be_range: bool) -> Option<Self> {
        let mut amount =
            Self { number: number(&text.words[at])?, upper: None, unit: None, span: at..at + 1 };
        let opener = text.previous(&amount.span).filter(|it| it.is("between from"));
        let joiner = if opener.is_some_and(|it| it.is("between")) { "and" } else { "to" };
        if may_be_range && text.next(&amount.span).is_some_and(|it| it.is(joiner)) {
            amount.upper = text.next(&(at..at + 2)).and_then(number);
            if amount.upper.is_some() {
                amount.span = at - usize::from(opener.is_some())..at + 3;
            }
        }
        amount.unit = text.next(&amount.span).and_then(|it| Unit::called(&it.meaning));
        amount.span.end += usize::from(amount.unit.is_some());
        Some(amount)
    }
}

pub fn number(word: &Word) -> Option<f64> {
    if word.is_quoted || word.role == Role::Value {
        return None;
    }
    let said = if word.is("single") { "one" } else { &word.meaning };
    if let Some(position) = NUMBERS.iter().position(|it| *it == said) {
        return Some(position as f64);
    }
    // "1,000" is a thousand. "1,5" and the "000" of "1 000" are nothing that we can be sure of.
    let is_grouped = said.split(',').skip(1).all(|group| group.len() == 3);
    let is_padded = said.starts_with('0') && said.len() > 1 && !said.starts_with("0.");
    let digits = said.replace(',', "");
    let is_plain = digits.len() < 16 && digits.chars().all(|c| c.is_ascii_digit() || c == '.');
    digits.parse().ok().filter(|_| is_plain && is_grouped && !is_padded)
}

pub fn as_json(number: f64) -> Value {
    if number.fract() == 0.0 { (number as i64).into() } else { number.into() }
}
