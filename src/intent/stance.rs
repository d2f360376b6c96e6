//! Whether the words around a value ask for it, deny it or leave it open.

use super::amounts;
use super::reading::{Form, Reading};
use super::text::{Span, Text};
use super::word::{Role, Word};
use super::words::{AFTERTHOUGHTS, ARTICLES, COPULAS, EXCLUSIONS, HEDGES, PREPOSITIONS};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Wanted,
    Unwanted,
    Open,
}

pub fn toward(reading: &Reading, text: &Text, product: &Span) -> Stance {
    match before(text, &reading.span, reading.form) {
        _ if is_about_something_else(reading, text, product) => Stance::Open,
        Stance::Wanted if !reading.is_sure || is_taken_back(text, &reading.span) => Stance::Open,
        Stance::Wanted if follows_unknown(text, &reading.span) => Stance::Open,
        Stance::Unwanted if !reading.is_sure && reading.form.is_switch() => Stance::Open,
        stance => stance,
    }
}

/// What the words before a span make of it. A negation bears for certain only on the first thing
/// after it, and on what "or" joins to that.
pub fn before(text: &Text, span: &Span, form: Form) -> Stance {
    let has_new_phrase = text.words[span.start].is(PREPOSITIONS);
    let mut way = Way { has_new_phrase, ..Way::default() };
    let mut clause = text.words[span.start].clause;
    for at in (0..span.start).rev() {
        let word = &text.words[at];
        if word.clause != clause {
            // Only a bare item of a list looks over its comma.
            if way.has_new_phrase || word.role == Role::Free {
                break;
            }
            (way.has_comma, clause) = (true, word.clause);
        }
        if word.role != Role::Free {
            if way.has_new_phrase {
                break;
            }
            way.has_other_value = true;
        } else if word.is_negation() {
            return way.negated_by(text, at, form);
        } else if word.is("but then") || word.is("from") && way.has_new_phrase {
            break;
        } else if word.is(HEDGES) && !way.has_comma {
            let reaches = !way.has_other_value || word.is("maybe perhaps if unless either whether");
            return if reaches { Stance::Open } else { way.unnegated() };
        } else if word.is("or") {
            way.has_or |= !way.has_other_value && !way.has_unknown;
        } else if word.is("and") {
            way.has_and = true;
        } else if word.is(PREPOSITIONS) {
            way.has_new_phrase |= !way.has_other_value && !way.has_or;
        } else if !word.is_filler() {
            way.has_unknown = true;
        }
    }
    way.unnegated()
}

/// What lies between a value and the word that may bear on it.
#[derive(Default)]
struct Way {
    has_other_value: bool,
    has_unknown: bool,
    has_new_phrase: bool,
    has_comma: bool,
    has_or: bool,
    has_and: bool,
}

impl Way {
    fn unnegated(&self) -> Stance {
        if self.has_or { Stance::Open } else { Stance::Wanted }
    }

    fn negated_by(&self, text: &Text, at: usize, form: Form) -> Stance {
        let negation = &text.words[at];
        let is_direct = !self.has_other_value && !self.has_unknown;
        // "can't live without"
        let earlier = text.before(at).map(|it| &text.words[it]);
        let mut earlier = earlier.take_while(|it| it.role == Role::Free && !it.is("and or but"));
        let is_switch = form.is_switch();
        let lacks_something = negation.is("no without") && !is_switch;
        if earlier.any(Word::is_negation) && !self.has_comma {
            Stance::Open
        } else if self.has_comma {
            if is_switch || negation.is(EXCLUSIONS) { Stance::Open } else { self.unnegated() }
        } else if is_direct || self.has_or && !self.has_unknown && !self.has_and {
            Stance::Unwanted
        } else if negation.is("non") || lacks_something && self.has_and && form == Form::Amount {
            self.unnegated()
        } else {
            Stance::Open
        }
    }
}

/// "large or medium", "eu-west-1 is full", "with a standby, actually no".
fn is_taken_back(text: &Text, span: &Span) -> bool {
    let rest = |at: usize| text.after(at).map(|it| &text.words[it]);
    if text.next(span).is_some_and(|it| it.is(COPULAS) || it.meaning.ends_with("n't")) {
        return rest(span.end - 1)
            .take_while(|it| !it.is("and but"))
            .any(|it| !it.is_filler() || it.is("too"));
    }
    let is_aside = |it: &Word| it.role == Role::Free && it.is_filler() && !it.is("or and with");
    let Some(at) = (span.end..text.words.len()).find(|&it| !is_aside(&text.words[it])) else {
        return false;
    };
    let word = &text.words[at];
    let bears_on_nothing = rest(at).all(|it| it.is_filler() || it.is(AFTERTHOUGHTS));
    let bears_on_unknown = rest(at).find(|it| !it.is_filler()).is_some_and(Word::is_unknown);
    let is_in_clause = word.clause == text.words[span.start].clause;
    word.role == Role::Free
        && match word.is(AFTERTHOUGHTS) {
            true if word.is("min max") => bears_on_nothing,
            true => is_in_clause || bears_on_nothing || !word.is("maybe perhaps if later optional"),
            // In "large not small" it bears on what follows. In "HA not essential" it may not.
            false => {
                word.is_negation()
                    && (bears_on_nothing || is_in_clause && at == span.end && bears_on_unknown)
            }
        }
}

/// A word that we do not know may be a denial, as in "ditch HA", or tie the value to something
/// else, as in "peered with 10.0.0.0/16" and "with backups in us-east-1".
fn follows_unknown(text: &Text, span: &Span) -> bool {
    let mut before = text.before(span.start).map(|it| &text.words[it]).peekable();
    before.next_if(|it| it.is(ARTICLES));
    let preposition = before.next_if(|it| it.is(PREPOSITIONS));
    let Some(unknown) = before.next().filter(|it| it.is_unknown() && !it.is_literal()) else {
        return false;
    };
    let is_possession = before.find(|it| it.is(PREPOSITIONS)).is_some_and(|it| it.is("with"));
    match preposition {
        Some(link) => unknown.is_participle() || is_possession && link.is("in on at"),
        None => text.words[span.start].term() != "name",
    }
}

/// "for large files",  "8 GB of memory", "log retention of 7 days".
fn is_about_something_else(reading: &Reading, text: &Text, product: &Span) -> bool {
    let span = &reading.span;
    let run = text.after(span.end - 1).take_while(|&it| {
        let word = &text.words[it];
        word.role != Role::Free || word.is_unknown()
    });
    let describes_product = run.clone().any(|it| product.contains(&it));
    match reading.form {
        Form::Adjective | Form::Flag | Form::Topic => {
            !describes_product && run.last().is_some_and(|it| text.words[it].is_unknown())
        }
        Form::Amount => {
            let mut following = text.after(span.end - 1).map(|it| &text.words[it]);
            let counted = following.find(|it| !it.is("of for"));
            let is_strange = |it: &Word| it.is_unknown() && !it.is_quoted;
            let is_led =
                amounts::number(&Word { role: Role::Free, ..text.words[span.start].clone() })
                    .is_none();
            let is_part_of_number = |it: &Word| {
                amounts::number(it).is_some()
                    || it.meaning.ends_with("ty")
                    || it.is("hundred thousand")
            };
            counted.is_some_and(|it| is_strange(it) || it.is("per each more less fewer extra"))
                || text.previous(span).is_some_and(|it| {
                    is_strange(it) && (is_led || is_part_of_number(it) || span.len() == 2)
                })
        }
        Form::Plain => false,
    }
}
