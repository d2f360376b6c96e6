//! Which objects of a cluster are asked for.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{ObjectRef, split_api_version, text};

/// With neither a name nor labels, all of the kind.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Selector {
    pub api_version: String,
    pub kind: String,
    /// It does not count for a cluster-scoped kind.
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub labels: BTreeMap<String, String>,
}

impl Selector {
    pub fn of_kind(api_version: &str, kind: &str) -> Self {
        Self { api_version: api_version.to_owned(), kind: kind.to_owned(), ..Self::default() }
    }

    pub fn is_for_secrets(&self) -> bool {
        split_api_version(&self.api_version).0.is_empty() && self.kind == "Secret"
    }

    /// In whichever API version.
    pub fn matches(&self, object: &Value) -> bool {
        let (metadata, group) = (&object["metadata"], split_api_version(&self.api_version).0);
        let is_in_place = match (metadata["namespace"].as_str(), &self.namespace) {
            (Some(own), Some(wanted)) => own == wanted,
            // A name alone means nothing among namespaces.
            (Some(_), None) => self.name.is_none(),
            (None, _) => true,
        };
        object["kind"] == *self.kind
            && split_api_version(text(&object["apiVersion"])).0 == group
            && is_in_place
            && self.name.as_ref().is_none_or(|it| metadata["name"] == **it)
            && self.labels.iter().all(|(key, it)| metadata["labels"][key] == **it)
    }
}

impl From<ObjectRef> for Selector {
    fn from(ObjectRef { api_version, kind, namespace, name }: ObjectRef) -> Self {
        Self { namespace, name: Some(name), ..Self::of_kind(&api_version, &kind) }
    }
}
