//! What the kustomizations above a file do to the manifests in it.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use crate::manifest::KUSTOMIZATION_FILES;

/// By folder, which is empty or ends in a slash.
#[derive(Default)]
pub struct Kustomizations(BTreeMap<String, Kustomization>);

#[derive(Debug)]
pub struct Kustomization {
    pub path: String,
    pub namespace: Option<String>,
    /// It adds a prefix or suffix to every name.
    pub renames: bool,
    listed: HashSet<String>,
}

impl Kustomization {
    pub fn is_named(path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or_default();
        KUSTOMIZATION_FILES.contains(&name)
    }

    pub(super) fn new(path: &str, object: &Value) -> Self {
        let text = |key: &str| object[key].as_str().filter(|it| !it.is_empty());
        let lists = ["resources", "bases"].into_iter().filter_map(|key| object[key].as_array());
        let entries = lists.flatten().filter_map(Value::as_str);
        Self {
            path: path.to_owned(),
            namespace: text("namespace").map(str::to_owned),
            renames: text("namePrefix").or(text("nameSuffix")).is_some(),
            listed: entries
                .map(|it| it.trim_start_matches("./").trim_end_matches('/').into())
                .collect(),
        }
    }

    pub fn folder(&self) -> &str {
        folders_above(&self.path).next().unwrap_or_default()
    }

    /// Whether it lists a file or folder, given by its path in the repository.
    pub fn lists(&self, path: &str) -> bool {
        path.strip_prefix(self.folder())
            .is_some_and(|it| self.listed.contains(it.trim_end_matches('/')))
    }
}

impl Kustomizations {
    /// The one that a new file at `path` has to be listed in.
    pub fn nearest(&self, path: &str) -> Option<&Kustomization> {
        folders_above(path).find_map(|folder| self.0.get(folder))
    }

    /// Those that include a file or folder, each through the one before it.
    pub fn including<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Kustomization> {
        let mut included = path;
        folders_above(path).filter_map(move |folder| {
            let kustomization = self.0.get(folder).filter(|it| it.lists(included))?;
            included = folder;
            Some(kustomization)
        })
    }

    /// The namespace that a file's manifests get, whatever they say. The outermost one wins.
    pub fn namespace_of<'a>(&'a self, path: &'a str) -> Option<&'a str> {
        self.including(path).filter_map(|it| it.namespace.as_deref()).last()
    }

    /// Sets or removes the one at `path`, and says whether that alters a namespace.
    pub(super) fn replace(&mut self, path: &str, new: Option<Kustomization>) -> bool {
        let folder = folders_above(path).next().unwrap_or_default();
        let namespace = new.as_ref().and_then(|it| it.namespace.clone());
        let old = match new {
            Some(new) => self.0.insert(folder.to_owned(), new),
            // After a rename, the folder's place is already the new file's.
            None if self.0.get(folder).is_some_and(|it| it.path == path) => self.0.remove(folder),
            None => return false,
        };
        old.and_then(|it| it.namespace) != namespace
    }
}

/// From the nearest to the root.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let slashes = path.trim_end_matches('/').rmatch_indices('/');
    slashes.map(|(slash, _)| &path[..=slash]).chain([""])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_namespace_reaches_only_what_is_listed_and_the_outermost_wins() {
        let mut all = Kustomizations::default();
        for (path, object) in [
            ("kustomization.yaml", json!({"namespace": "outer", "resources": ["./teams/a/"]})),
            ("teams/a/kustomization.yml", json!({"namespace": "a", "resources": ["one.yaml"]})),
            ("teams/b/Kustomization", json!({"namespace": "b", "resources": ["db/one.yaml"]})),
        ] {
            assert!(all.replace(path, Some(Kustomization::new(path, &object))));
        }
        assert_eq!(all.namespace_of("teams/a/one.yaml"), Some("outer"));
        assert_eq!(all.namespace_of("teams/b/db/one.yaml"), Some("b"));
        assert_eq!(all.namespace_of("teams/b/unlisted.yaml"), None);
    }
}
