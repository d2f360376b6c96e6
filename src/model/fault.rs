//! One thing that is wrong with an input, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Code;

/// A fault in an input, or a warning about it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Fault {
    /// Where it is, such as `spec.nodePools[0].minSize`. Empty for the input as a whole.
    #[schema(value_type = String)]
    pub field: FieldPath,
    /// A stable word for programs, such as `unknown_field`.
    #[schema(value_type = String)]
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub hint: Option<String>,
}

impl Fault {
    pub fn new(field: impl Into<FieldPath>, code: Code, message: impl Into<String>) -> Self {
        Self { field: field.into(), code, message: message.into(), hint: None }
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Adds "did you mean" when one of the candidates is close to what was written.
    pub fn suggesting<'a>(
        self,
        written: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        match closest(written, candidates) {
            Some(meant) => self.with_hint(format!("did you mean \"{meant}\"?")),
            None => self,
        }
    }

    /// The same fault, seen from a document that holds the faulty one at `parent`.
    pub fn within(mut self, parent: &FieldPath) -> Self {
        self.field.0.splice(..0, parent.0.iter().cloned());
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.field.steps().is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.message)?;
        match &self.hint {
            Some(hint) => write!(f, " ({hint})"),
            None => Ok(()),
        }
    }
}

/// The candidate that `written` is most likely a misspelling of.
fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody misspells a word this long.
    const LONGEST_WORD: usize = 253;
    if written.len() > LONGEST_WORD {
        return None;
    }
    let written = written.to_lowercase();
    let tolerance = (written.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&written, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The way from a document's root to one of its values.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(Vec<Step>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl Step {
    pub fn is_among(&self, keys: &[&str]) -> bool {
        matches!(self, Self::Key(key) if keys.contains(&key.as_str()))
    }
}

impl FieldPath {
    pub fn root() -> Self {
        Self::default()
    }

    pub fn key(&self, key: &str) -> Self {
        self.then(Step::Key(key.to_owned()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    pub fn join(&self, rest: &Self) -> Self {
        self.0.iter().chain(&rest.0).cloned().collect()
    }

    /// The map or list that holds it. The root is its own.
    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// The value at this path.
    pub fn find<'a>(&self, document: &'a serde_json::Value) -> Option<&'a serde_json::Value> {
        self.0.iter().try_fold(document, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }

    /// Whether it is `other`, or lies inside it.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    /// Gives the field a value, or with none takes it out. Maps on the way are made as needed.
    pub fn set(&self, document: &mut serde_json::Value, value: Option<serde_json::Value>) {
        let Some((last, way)) = self.0.split_last() else {
            return *document = value.unwrap_or_default();
        };
        if value.is_none() && self.find(document).is_none() {
            return;
        }
        fn enter<'a>(
            place: &'a mut serde_json::Value,
            step: &Step,
        ) -> Option<&'a mut serde_json::Value> {
            match step {
                Step::Index(index) => place.get_mut(index),
                Step::Key(key) => {
                    if !place.is_object() {
                        *place = serde_json::Map::new().into();
                    }
                    Some(&mut place[key])
                }
            }
        }
        match (way.iter().try_fold(document, enter), last, value) {
            (Some(parent), _, Some(value)) => {
                enter(parent, last).into_iter().for_each(|it| it.clone_from(&value))
            }
            (Some(serde_json::Value::Object(map)), Step::Key(key), None) => {
                _ = map.shift_remove(key)
            }
            (Some(serde_json::Value::Array(list)), Step::Index(index), None) => {
                _ = list.remove(*index)
            }
            _ => {}
        }
    }

    /// As a JSON Pointer.
    pub fn pointer(&self) -> String {
        let token = |step: &Step| match step {
            Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            Step::Index(index) => format!("/{index}"),
        };
        self.0.iter().map(token).collect()
    }

    fn then(&self, step: Step) -> Self {
        self.0.iter().cloned().chain([step]).collect()
    }
}

impl FromIterator<Step> for FieldPath {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

/// Reads what `Display` writes: `spec.pools[0].labels["example.com/team"]`.
impl From<&str> for FieldPath {
    fn from(mut text: &str) -> Self {
        let mut steps = Vec::new();
        while !text.is_empty() {
            let (step, rest) = bracketed_step(text).unwrap_or_else(|| {
                let mut later = text.char_indices().skip(1);
                let end =
                    later.find(|(_, c)| matches!(c, '.' | '[')).map_or(text.len(), |(at, _)| at);
                (Step::Key(text[..end].to_owned()), &text[end..])
            });
            steps.push(step);
            text = rest.strip_prefix('.').unwrap_or(rest);
        }
        Self(steps)
    }
}

fn bracketed_step(text: &str) -> Option<(Step, &str)> {
    let inner = text.strip_prefix('[')?;
    if inner.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(inner).into_iter::<String>();
        let key = strings.next()?.ok()?;
        return Some((Step::Key(key), inner[strings.byte_offset()..].strip_prefix(']')?));
    }
    let (index, rest) = inner.split_once(']')?;
    Some((Step::Index(index.parse().ok()?), rest))
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |key: &str| {
            !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
        };
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if !is_plain(key) => {
                    write!(f, "[{}]", serde_json::Value::from(key.as_str()))?
                }
                Step::Key(key) if position == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

impl Serialize for FieldPath {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for FieldPath {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(String::deserialize(deserializer)?.as_str().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_reads_back_from_its_text() {
        let path = FieldPath::root().key("spec").key("pools").index(2).key("a.b/\"c]").key("é");
        let text = r#"spec.pools[2]["a.b/\"c]"].é"#;
        assert_eq!(path.to_string(), text);
        assert_eq!(FieldPath::from(text), path);
    }

    #[test]
    fn only_a_near_miss_gets_a_suggestion() {
        let fields = ["region", "replicas", "storageGB"];
        assert_eq!(closest("regoin", fields), Some("region"));
        assert_eq!(closest("storagegb", fields), Some("storageGB"));
        assert_eq!(closest("colour", fields), None);
    }
}
