//! A resource's time to live, which its manifest records as the moment that it ends.

use std::str::FromStr;

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, Unit};
use serde_json::{Value, json};

use super::{Case, Subject};
use crate::model::Fault;

const ANNOTATION: &str = "claimdesk.io/expires-at";
const LONGEST: SignedDuration = SignedDuration::from_hours(10 * 365 * 24);

/// What a request says in `ttl`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ttl {
    Until(Timestamp),
    Never,
}

/// None also for an annotation that is no time: nothing is deleted on a guess.
pub fn expires_at(object: &Value) -> Option<Timestamp> {
    object["metadata"]["annotations"][ANNOTATION].as_str()?.parse().ok()
}

impl Ttl {
    pub fn write(self, object: &mut Value) {
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else {
            return;
        };
        match (self, metadata.get_mut("annotations")) {
            (Self::Until(end), Some(Value::Object(all))) => {
                all.insert(ANNOTATION.to_owned(), json!(end));
            }
            (Self::Until(end), None | Some(Value::Null)) => {
                metadata.insert("annotations".to_owned(), json!({ANNOTATION: end}));
            }
            (Self::Never, Some(Value::Object(all))) => {
                let was_last = all.shift_remove(ANNOTATION).is_some() && all.is_empty();
                if was_last {
                    metadata.shift_remove("annotations");
                }
            }
            // Annotations of the wrong shape are left for the schema to refuse.
            _ => {}
        }
    }
}

/// A length of time from now, a moment, or `never`.
impl FromStr for Ttl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const UNREADABLE: &str = "must be a length of time such as 36h or 7d, a moment, or never";
        if text == "never" {
            return Ok(Self::Never);
        }
        let now = Timestamp::now().round(Unit::Second).map_err(|_| UNREADABLE)?;
        let length = match text.parse::<Timestamp>() {
            Ok(moment) => now.duration_until(moment),
            Err(_) => (text.parse::<Span>())
                .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
                .map_err(|_| UNREADABLE)?,
        };
        let length = SignedDuration::from_secs(length.as_secs());
        match now.checked_add(length) {
            Ok(end) if length.is_positive() && length <= LONGEST => Ok(Self::Until(end)),
            _ => Err("must end between a second and ten years from now"),
        }
    }
}

/// Whether the change sets an expiry or brings one forward, which amounts to a deletion.
pub(super) fn comes_sooner(Case { old, new, .. }: &Case) -> bool {
    let end = |subject: &Option<Subject>| expires_at(&subject.as_ref()?.object);
    end(new).is_some_and(|new| end(old).is_none_or(|old| new < old))
}

/// Turns what speaks against a deletion into what speaks against the expiry.
pub(super) fn blame(fault: Fault) -> Fault {
    let message = format!("needs the right to delete it: {}", fault.message);
    Fault { field: "ttl".into(), message, ..fault }
}
