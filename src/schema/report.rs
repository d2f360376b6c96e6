//! Collects faults, and words the ones that several checks share.

use std::collections::HashSet;

use serde_json::Value;

use super::node::Kind;
use crate::model::{Code, Fault, FieldPath};

/// A long list of empty items could otherwise make millions.
const MOST_FAULTS: usize = 1000;

/// What the API server would make of an object.
#[derive(Debug)]
pub struct Verdict {
    /// The object as it would be stored: with defaults, without `status`.
    pub effective: Value,
    pub errors: Vec<Fault>,
    pub warnings: Vec<Fault>,
    /// Some check could not be made here, so a person should look. The warnings say which.
    pub needs_review: bool,
}

#[derive(Debug, Default)]
pub struct Report {
    pub errors: Vec<Fault>,
    pub warnings: Vec<Fault>,
}

impl Report {
    pub fn error(&mut self, fault: Fault) {
        if !self.is_full() {
            self.errors.push(fault);
        }
    }

    /// Whether there is no point in looking further.
    pub fn is_full(&self) -> bool {
        self.errors.len() >= MOST_FAULTS
    }

    pub fn not_evaluated(&mut self, at: &FieldPath, message: String) {
        let hint = "the cluster will decide, so have a person review this change";
        self.warn([Fault::new(at.clone(), Code::RuleNotEvaluated, message).with_hint(hint)]);
    }

    /// For checks that were not made. They have room beyond the forgiven faults, since one of
    /// them has to be kept to call for a review.
    pub fn warn(&mut self, undecided: impl IntoIterator<Item = Fault>) {
        let room = (2 * MOST_FAULTS).saturating_sub(self.warnings.len());
        self.warnings.extend(undecided.into_iter().take(room));
    }

    /// Turns the errors from index `first` on into warnings. Kubernetes calls this ratcheting.
    pub fn ratchet_from(&mut self, first: usize) {
        let hint = "the cluster lets this stand until the value is changed";
        let room = MOST_FAULTS.saturating_sub(self.warnings.len());
        self.warnings
            .extend(self.errors.drain(first..).take(room).map(|fault| fault.with_hint(hint)));
    }

    pub fn into_verdict(self, effective: Value) -> Verdict {
        let mut seen = HashSet::new();
        let mut is_new = |it: &Fault| seen.insert((it.field.clone(), it.message.clone()));
        let errors = self.errors.into_iter().filter(&mut is_new).collect();
        let warnings: Vec<_> = self.warnings.into_iter().filter(&mut is_new).collect();
        let needs_review = warnings.iter().any(|it| it.code == Code::RuleNotEvaluated);
        Verdict { effective, errors, warnings, needs_review }
    }
}

pub fn required(at: FieldPath) -> Fault {
    Fault::new(at, Code::Required, "is required")
}

pub fn invalid(at: &FieldPath, message: impl Into<String>) -> Fault {
    Fault::new(at.clone(), Code::InvalidValue, message)
}

/// Never shows the value: parsing has made `1.30` into 1.3, and a string may be a secret.
pub fn wrong_type(at: &FieldPath, wanted: Kind, value: &Value) -> Fault {
    let wants_integer = matches!(wanted, Kind::Integer | Kind::IntOrString);
    let found = match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if wants_integer => match number.as_f64() {
            Some(number) if number.fract() == 0.0 => "a number beyond 64 bits",
            _ => "a fraction",
        },
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    };
    let reads_as_wanted =
        |text: &str| serde_json::from_str(text).is_ok_and(|value| wanted.admits(&value));
    let hint = match (wanted, value) {
        (_, Value::Null) => Some("give it a value or leave it out"),
        (Kind::String | Kind::IntOrString, Value::Number(_) | Value::Bool(_)) => {
            Some("quote it, so that it stays exactly as written")
        }
        (Kind::Integer | Kind::Number | Kind::Boolean, Value::String(text))
            if reads_as_wanted(text) =>
        {
            Some("remove the quotes")
        }
        (Kind::Array, _) => Some("a single item is written as a list too: [item]"),
        _ => None,
    };
    let message = format!("must be {}, not {found}", wanted.in_words());
    Fault { hint: hint.map(str::to_owned), ..Fault::new(at.clone(), Code::WrongType, message) }
}

/// Joins words for a message, cutting a long list short.
pub fn listed(words: impl ExactSizeIterator<Item = impl ToString>) -> String {
    const MOST: usize = 20;
    let hidden = words.len().saturating_sub(MOST);
    let shown = words.take(MOST).map(|word| word.to_string()).collect::<Vec<_>>().join(", ");
    if hidden == 0 { shown } else { format!("{shown} and {hidden} more") }
}
