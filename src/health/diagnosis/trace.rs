//! From a message back to the field of the request that it speaks of.

use serde_json::Value;

use super::text::Text;
use crate::model::{FieldPath, Step};

/// What Crossplane keeps in a spec. It holds the names of the very objects that complain.
const MACHINERY: [&str; 7] = [
    "crossplane",
    "resourceRef",
    "resourceRefs",
    "claimRef",
    "compositionRef",
    "compositionRevisionRef",
    "compositionUpdatePolicy",
];

/// The plain values of a request's spec.
pub struct Spec<'a>(Vec<Field<'a>>);

struct Field<'a> {
    path: FieldPath,
    value: &'a Value,
}

impl<'a> Spec<'a> {
    pub fn of(requested: Option<&'a Value>) -> Self {
        let mut spec = Self(Vec::new());
        let members = requested.and_then(|it| it["spec"].as_object()).into_iter().flatten();
        for (key, value) in members.filter(|(key, _)| !MACHINERY.contains(&key.as_str())) {
            spec.collect(FieldPath::root().key("spec").key(key), value);
        }
        spec
    }

    fn collect(&mut self, path: FieldPath, value: &'a Value) {
        match value {
            Value::Object(map) => map.iter().for_each(|(key, it)| self.collect(path.key(key), it)),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(at, it)| self.collect(path.index(at), it))
            }
            Value::Null => {}
            _ => self.0.push(Field { path, value }),
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(|it| it.value.as_str())
    }

    /// The one field that the message points to. The best evidence that any field has decides,
    /// and if several have it, none is named.
    pub fn trace(
        &self,
        text: &Text,
        subject: Option<&str>,
        concerns: impl Fn(&FieldPath) -> bool,
    ) -> Option<FieldPath> {
        let weighed = self.0.iter().filter(|it| concerns(&it.path)).map(|field| {
            let is_subject = subject.is_some_and(|it| field.is(it));
            ((is_subject, field.is_named_in(text), field.has_value_in(text)), &field.path)
        });
        let weighed: Vec<_> = weighed.collect();
        let best = weighed.iter().map(|(evidence, _)| *evidence).max()?;
        let mut likeliest = weighed.iter().filter(|(evidence, _)| *evidence == best);
        match (likeliest.next(), likeliest.next()) {
            (Some((_, path)), None) if best != (false, false, false) => Some((*path).clone()),
            _ => None,
        }
    }
}

impl Field<'_> {
    fn key(&self) -> String {
        let key = self.path.steps().iter().rev().find_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        });
        folded(key.unwrap_or_default())
    }

    /// Whether this is the field's value or, in any spelling, its key.
    fn is(&self, subject: &str) -> bool {
        self.value == subject
            || subject.rsplit('.').next().is_some_and(|it| folded(it) == self.key())
    }

    /// `engineVersion` is named by `EngineVersion` and `engine_version`. A key of one word, such
    /// as `name`, is in too many sentences to count.
    fn is_named_in(&self, text: &Text) -> bool {
        let key = self.key();
        let words = text.as_str().split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_compound = |word: &&str| word.chars().skip(1).any(|c| c == '_' || c.is_uppercase());
        words.filter(is_compound).any(|word| folded(word) == key)
    }

    /// A word or a number counts only where it is set off as a value, not in running text.
    fn has_value_in(&self, text: &Text) -> bool {
        let written = match self.value {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => return false,
        };
        let is_plain =
            written.chars().all(char::is_alphabetic) || written.chars().all(char::is_numeric);
        text.mentions(&written).any(|at| {
            let before = text.as_str()[..at.start].to_lowercase();
            let lead = before.trim_end_matches([' ', ':', '=']);
            let is_set_off = before.ends_with(['"', '\'', '`', '(', '='])
                || ["got", "value"].iter().any(|it| lead.ends_with(it))
                || folded(lead).ends_with(&self.key());
            !is_plain || (is_set_off && !lead.ends_with("code") && !lead.ends_with("status"))
        })
    }
}

fn folded(word: &str) -> String {
    word.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
