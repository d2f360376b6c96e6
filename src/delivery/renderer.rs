//! How a delivery makes objects of its folder: plain files, kustomize or Helm.

use serde_json::{Map, Value};

use super::directory::Directory;
use super::tree::Tree;

#[derive(Debug, Clone, PartialEq)]
pub enum Renderer {
    Directory(Directory),
    /// With what the tool adds to the folder's kustomization, in the keys of one. A folder that
    /// has none is read as Flux reads it.
    Kustomize(Map<String, Value>),
    Helm(Release),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Release {
    pub name: String,
    /// A later one wins.
    pub values: Vec<Values>,
    /// Flags of `helm template`, such as `--set=a=b`.
    pub flags: Vec<String>,
    /// The value's name and the file's path, for `--set-file`.
    pub file_parameters: Vec<(String, String)>,
    /// Flux's `valuesFiles` take the place of the chart's own `values.yaml`.
    pub replaces_defaults: bool,
    /// An edit of a values file takes effect. It need not where the tool waits for a new version
    /// of the chart, or where values that we cannot read come later.
    pub follows_files: bool,
    /// Kustomize patches for what Helm has rendered.
    pub patches: Vec<Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    File {
        path: String,
        is_optional: bool,
    },
    /// From a ConfigMap, or in the delivery's definition.
    Inline(Value),
}

impl Renderer {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Directory(_) => "plain",
            Self::Kustomize(_) => "kustomize",
            Self::Helm(_) => "helm",
        }
    }
}

/// Kustomize's `replacements` may copy the namespace, so there the program has to set it.
pub(super) fn kustomize(
    tree: &Tree,
    folder: &str,
    mut additions: Map<String, Value>,
    namespace: Option<&str>,
) -> Renderer {
    let has_replacements = tree.kustomization(folder).is_some_and(|it| it.has_replacements());
    if let Some(namespace) = namespace.filter(|_| has_replacements || !additions.is_empty()) {
        additions.insert("namespace".to_owned(), namespace.into());
    }
    Renderer::Kustomize(additions)
}
