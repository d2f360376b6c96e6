//! A kustomization, as far as it takes to know which files it reads.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::path;
use super::settings::given;
use crate::manifest::KUSTOMIZATION_FILES;

/// What a kustomization names a path as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Resource,
    Component,
    /// A file or folder that configures a generator or a transformer.
    Plugin,
    /// A patch, or another file that is no manifest.
    Input,
}

/// Where a kustomization keeps paths. `*` is each item of a list.
const PLACES: [(&str, Role); 19] = [
    ("resources/*", Role::Resource),
    ("bases/*", Role::Resource),
    ("components/*", Role::Component),
    ("generators/*", Role::Plugin),
    ("transformers/*", Role::Plugin),
    ("validators/*", Role::Plugin),
    ("patches/*/path", Role::Input),
    ("patchesStrategicMerge/*", Role::Input),
    ("patchesJson6902/*/path", Role::Input),
    ("replacements/*/path", Role::Input),
    ("configurations/*", Role::Input),
    ("crds/*", Role::Input),
    ("openapi/path", Role::Input),
    ("configMapGenerator/*/files/*", Role::Input),
    ("configMapGenerator/*/envs/*", Role::Input),
    ("configMapGenerator/*/env", Role::Input),
    ("secretGenerator/*/files/*", Role::Input),
    ("secretGenerator/*/envs/*", Role::Input),
    ("secretGenerator/*/env", Role::Input),
];

#[derive(Debug, Clone)]
pub struct Kustomization {
    pub path: String,
    pub object: Arc<Value>,
    /// Why its file does not parse. The rest is then as it last did.
    pub fault: Option<String>,
    /// It does no more than list resources and set their namespace, so it needs no program.
    pub only_lists: bool,
    pub references: BTreeSet<(String, Role)>,
}

/// One path in a kustomization.
pub struct Reference<'a> {
    pub pointer: String,
    pub role: Role,
    /// What stands before the path, such as a generator's `key=`.
    pub key: &'a str,
    pub written: &'a str,
}

pub fn references(object: &Value) -> Vec<Reference<'_>> {
    let mut found = Vec::new();
    for (place, role) in PLACES {
        let mut reached = vec![(String::new(), object)];
        for step in place.split('/') {
            let deeper = reached.into_iter().flat_map(|(at, value)| match value {
                Value::Array(items) if step == "*" => items
                    .iter()
                    .enumerate()
                    .map(|(index, it)| (format!("{at}/{index}"), it))
                    .collect(),
                _ => Vec::from_iter(value.get(step).map(|it| (format!("{at}/{step}"), it))),
            });
            reached = deeper.collect();
        }
        for (pointer, value) in reached {
            // Patches and plugins may stand in the place of their path.
            let Some(text) = given(value).filter(|it| !it.contains(['\n', '{'])) else {
                continue;
            };
            let key = text.find('=').filter(|_| place.ends_with("files/*")).map_or(0, |at| at + 1);
            let (key, written) = text.split_at(key);
            found.push(Reference { pointer, role, key, written });
        }
    }
    found
}

impl Reference<'_> {
    pub fn is_remote(&self) -> bool {
        let starts = |it: &&str| self.written.to_lowercase().starts_with(it);
        self.written.contains(':')
            || ["github.com/", "gitlab.com/", "bitbucket.org/"].iter().any(starts)
    }

    /// None unless it is in the repository.
    pub fn path_from(&self, folder: &str) -> Option<String> {
        path::join(folder, self.written)
            .filter(|_| !self.is_remote() && !self.written.starts_with('/'))
    }
}

impl Kustomization {
    pub fn is_named(path: &str) -> bool {
        KUSTOMIZATION_FILES.contains(&path::file_name(path))
    }

    pub(super) fn new(path: &str, object: Arc<Value>, fault: Option<String>) -> Self {
        let is_idle = |(key, value): (&String, &Value)| match key.as_str() {
            "apiVersion" | "metadata" | "namespace" => true,
            "kind" => value != "Component",
            "resources" | "bases" => value.is_null() || value.is_array(),
            _ => value.is_null() || value.as_array().is_some_and(Vec::is_empty),
        };
        let only_lists = fault.is_none() && object.as_object().into_iter().flatten().all(is_idle);
        let resolve = |it: &Reference| Some((it.path_from(path::parent(path))?, it.role));
        let references = references(&object).iter().filter_map(resolve).collect();
        Self { path: path.to_owned(), object, fault, only_lists, references }
    }

    pub(super) fn broken(&self, why: &str) -> Self {
        Self { fault: Some(why.to_owned()), only_lists: false, ..self.clone() }
    }

    /// The references that one of the two has and the other has not.
    pub fn changed_references<'a>(
        old: Option<&'a Self>,
        new: Option<&'a Self>,
    ) -> impl Iterator<Item = &'a (String, Role)> {
        const NONE: &BTreeSet<(String, Role)> = &BTreeSet::new();
        let [old, new] = [old, new].map(|it| it.map_or(NONE, |it| &it.references));
        old.symmetric_difference(new)
    }

    pub fn folder(&self) -> &str {
        path::parent(&self.path)
    }

    pub fn namespace(&self) -> Option<&str> {
        given(&self.object["namespace"])
    }

    pub fn is_component(&self) -> bool {
        self.object["kind"] == "Component"
    }

    /// Whether it makes sense by itself. One that only patches is a part of some other.
    pub fn can_be_root(&self) -> bool {
        const SOURCES: [&str; 5] = ["resources", "bases", "components", "generators", "helmCharts"];
        let has_source = SOURCES.iter().any(|key| !self.object[key].is_null());
        !self.is_component() && (has_source || self.only_lists || self.fault.is_some())
    }

    pub fn has_replacements(&self) -> bool {
        self.object.get("replacements").is_some()
    }

    pub fn named(&self, role: Role) -> impl Iterator<Item = &str> {
        self.references.iter().filter(move |(_, it)| *it == role).map(|(path, _)| path.as_str())
    }
}
