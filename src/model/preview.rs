//! What a change does to the parts of its resource, and so to the cloud.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::FieldPath;

/// What a change does to the parts of its resource.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// Null when there is no preview.
    pub source: Option<PreviewSource>,
    /// Nothing is known to be missing from it.
    pub complete: bool,
    /// The functions were to be run, and could not be.
    pub failed: bool,
    /// Why it is not complete, a line for each reason. It may quote a function.
    pub why: Option<String>,
    /// Those that are lost come first.
    pub parts: Vec<PartChange>,
    /// The parts that stay as they are.
    pub unchanged: Vec<UnchangedPart>,
    /// The other namespaces from which functions have read. Any value may stem from there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(ignore)]
    pub read_from: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PreviewSource {
    Functions,
    Tree,
    Simulated,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PartChange {
    pub action: PartAction,
    /// Its name within the Composition. Empty when it is withheld.
    pub name: String,
    /// The names of the nested composites that it is in, the outermost first.
    pub within: Vec<String>,
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    /// What the cloud calls it, where that is known.
    pub external_name: Option<String>,
    pub fields: Vec<PartField>,
    /// It is in a namespace that the caller may not read, so only its kind is given.
    pub withheld: bool,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PartAction {
    Delete,
    /// Crossplane lets go of it, and it stays in the cloud.
    Orphan,
    Update,
    Create,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PartField {
    #[schema(value_type = String)]
    pub field: FieldPath,
    /// Null where that side does not have it, and `…` for what is long or may be a secret.
    pub before: Value,
    pub after: Value,
    /// The provider is known to refuse this change in place.
    pub immutable: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct UnchangedPart {
    pub name: String,
    pub within: Vec<String>,
    pub kind: String,
}

impl Preview {
    /// Stands for a value that is not shown.
    pub const HIDDEN: &str = "…";

    /// No preview, for this reason.
    pub fn absent(why: impl Into<String>) -> Self {
        Self { why: Some(why.into()), ..Self::default() }
    }

    /// It is complete if it has no `gaps`.
    pub fn of(source: PreviewSource, mut parts: Vec<PartChange>, gaps: &[String]) -> Self {
        parts.sort_by_key(|it| it.action);
        let why = (!gaps.is_empty()).then(|| gaps.iter().unique().join("\n"));
        Self { source: Some(source), complete: why.is_none(), why, parts, ..Self::default() }
    }

    pub fn add_gap(&mut self, gap: &str) {
        self.why =
            Some(self.why.take().map_or_else(|| gap.to_owned(), |why| format!("{why}\n{gap}")));
        self.complete = false;
    }

    /// The parts that the resource no longer has afterwards.
    pub fn losses(&self) -> impl Iterator<Item = &PartChange> {
        self.parts.iter().filter(|it| matches!(it.action, PartAction::Delete | PartAction::Orphan))
    }

    /// As a reader gets it who may read the resource, and of other namespaces those that pass `sees`.
    pub fn seen_from(mut self, own: Option<&str>, sees: impl Fn(&str) -> bool) -> Self {
        let is_foreign = |namespace: &str| Some(namespace) != own && !sees(namespace);
        let hides_values = std::mem::take(&mut self.read_from).iter().any(|it| is_foreign(it));
        for part in &mut self.parts {
            if part.namespace.as_deref().is_some_and(is_foreign) {
                (part.name, part.namespace, part.external_name) = (String::new(), None, None);
                (part.fields, part.withheld) = (Vec::new(), true);
            }
            let values = part.fields.iter_mut().flat_map(|it| [&mut it.before, &mut it.after]);
            for value in values.filter(|it| hides_values && !it.is_null()) {
                *value = Self::HIDDEN.into();
            }
        }
        self
    }

    /// In lines of plain text. Those of new parts' fields are many, and can be left out.
    pub fn describe(&self, with_new_fields: bool) -> String {
        let mut lines = Vec::new();
        match (self.source, &self.why) {
            (None, why) => return format!("no preview: {}\n", why.as_deref().unwrap_or_default()),
            (Some(PreviewSource::Simulated), _) => {
                lines.push("these parts are simulated".to_owned())
            }
            (_, None) if self.parts.is_empty() => lines.push("no part changes".to_owned()),
            _ => {}
        }
        let state = if self.failed { "the preview failed" } else { "incomplete" };
        lines.extend(self.why.iter().flat_map(|it| it.lines()).map(|it| format!("{state}: {it}")));
        for part in &self.parts {
            lines.push(format!("{} {part}", part.action));
            let is_new = part.action == PartAction::Create;
            for field in part.fields.iter().filter(|_| with_new_fields || !is_new) {
                lines.push(match is_new {
                    true => format!("    {}: {}", field.field, field.after),
                    false => format!("    {field}"),
                });
            }
        }
        // A function chooses these words, and must not forge a line or steer a terminal.
        lines.iter().map(|it| it.replace(char::is_control, " ") + "\n").collect()
    }
}

impl PartChange {
    /// Whether both do the same to one part, in whichever fields.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.action, &self.within, &self.name, &self.kind)
            == (other.action, &other.within, &other.name, &other.kind)
    }
}

/// Such as `Instance network/server (orders-db)`.
impl fmt::Display for PartChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.withheld {
            return write!(f, "a {} in another namespace", self.kind);
        }
        write!(f, "{} {}", self.kind, self.within.iter().chain([&self.name]).join("/"))?;
        self.external_name.iter().try_for_each(|name| write!(f, " ({name})"))
    }
}

impl fmt::Display for PartField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [&self.before, &self.after]
            .map(|it| if it.is_null() { "(not set)".to_owned() } else { it.to_string() });
        let remark = if self.immutable { " (the provider will refuse this)" } else { "" };
        write!(f, "{}: {before} → {after}{remark}", self.field)
    }
}
