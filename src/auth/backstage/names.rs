//! Backstage's references to entities, and what they are called here.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use crate::schema::is_dns_label;

/// The group of the catalog's entity provider, and of whoever reads an open feed.
pub const CATALOG_GROUP: &str = "backstage:catalog";
pub(super) const CATALOG_ID: &str = "plugin:catalog";

/// Such as `group:default/payments`. Backstage ignores letter case, so this is in lower case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    kind: &'static str,
    namespace: String,
    name: String,
}

impl Reference {
    /// The kind and the namespace may be left out. None for another kind, or an invalid name.
    pub fn parse(text: &str, kind: &'static str) -> Option<Self> {
        let text = text.to_lowercase();
        let (own_kind, rest) = text.split_once(':').unwrap_or((kind, &text));
        let (namespace, name) = rest.split_once('/').unwrap_or(("default", rest));
        (own_kind == kind
            && is_dns_label(namespace)
            && is_dns_label(&name.replace(['_', '.'], "-")))
        .then(|| Self { kind, namespace: namespace.to_owned(), name: name.to_owned() })
    }

    /// As [`Self::parse`], for a reference that has to say what it refers to.
    pub fn parse_whole(text: &str, kind: &'static str) -> Option<Self> {
        Self::parse(text, kind).filter(|_| text.contains(':'))
    }

    /// Its name, after its namespace unless that is `default`.
    pub fn short(&self) -> String {
        match self.namespace.as_str() {
            "default" => self.name.clone(),
            namespace => format!("{namespace}/{}", self.name),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}/{}", self.kind, self.namespace, self.name)
    }
}

/// Reads a table of the configuration whose keys are references.
pub(super) fn table(
    entries: BTreeMap<String, String>,
    kind: &'static str,
) -> Result<BTreeMap<Reference, String>, String> {
    let entry = |(key, value): (String, String)| match Reference::parse(&key, kind) {
        Some(reference) => Ok((reference, value)),
        None => Err(format!("{key} is no reference such as {kind}:default/NAME")),
    };
    entries.into_iter().map(entry).collect()
}

/// A group goes by its short name, unless the configuration gives it another.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>")]
pub struct GroupNames(BTreeMap<Reference, String>);

impl TryFrom<BTreeMap<String, String>> for GroupNames {
    type Error = String;

    fn try_from(entries: BTreeMap<String, String>) -> Result<Self, String> {
        table(entries, "group").map(Self)
    }
}

impl GroupNames {
    /// What grants and manifests call a group of Backstage. None if the text refers to none.
    pub fn name(&self, reference: &str) -> Option<String> {
        let group = Reference::parse_whole(reference, "group")?;
        // A name that the table gives out is no other group's.
        let is_taken = self.0.values().any(|it| *it == group.short());
        let own = if is_taken { group.to_string() } else { group.short() };
        Some(self.0.get(&group).cloned().unwrap_or(own))
    }

    /// The other way round. None for a name that no group of Backstage can have.
    pub fn reference(&self, name: &str) -> Option<String> {
        let mapped = self.0.iter().find(|(_, ours)| *ours == name).map(|(it, _)| it.clone());
        Some(mapped.or_else(|| Reference::parse(name, "group"))?.to_string())
    }
}
