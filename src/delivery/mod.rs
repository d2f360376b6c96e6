//! Deliveries: the ways by which folders of a repository reach a control plane.
//!
//! A delivery is a Flux Kustomization or HelmRelease, one source of an Argo CD Application, or an
//! entry of the configuration. This module finds them and says which files each one reads.

mod address;
mod application_set;
mod argo;
mod configured;
mod directory;
mod discovery;
mod envsubst;
mod flux;
mod kustomization;
pub mod path;
#[cfg(test)]
pub(crate) mod tests;
mod tree;
mod variables;
mod witness;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::model::FieldPath;

pub use address::{Address, Likeness};
pub use configured::Configured;
pub use directory::Directory;
pub use discovery::{Context, Deliveries, Found, Shown};
pub use kustomization::{Kustomization, Role, Way, references};
pub use tree::{Blobs, File, Tree};
pub use variables::{Variables, escape, placeholders};
pub use witness::KINDS;

#[derive(Debug, Clone, PartialEq)]
pub struct Delivery {
    /// Such as "Kustomization flux-system/apps". Two clusters may each have one of this name.
    pub name: String,
    /// No other delivery of the branch has it.
    pub id: String,
    pub origin: Origin,
    /// None leaves that to the placements.
    pub control_plane: Option<String>,
    pub path: String,
    pub renderer: Renderer,
    /// The namespace of the objects that name none.
    pub namespace: Option<String>,
    /// The namespace of all objects, whatever they name.
    pub target_namespace: Option<String>,
    pub creates_namespace: bool,
    /// The `labels` and `annotations` that every object gets.
    pub common_metadata: Value,
    pub variables: Option<Variables>,
    /// The object in Git that an edit of these settings would go to.
    pub definition: Option<Definition>,
    /// Why its real output cannot be worked out here.
    pub unsupported: Option<String>,
}

/// Where we know a delivery from. An earlier one is the better witness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = DeliveryOrigin)]
pub enum Origin {
    Configuration,
    /// The control plane has it, or has a delivery that brings it.
    ControlPlane,
    Branch,
    /// It feeds another cluster. Its objects are no resources, and no edit may change them.
    OtherCluster,
}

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

/// A rendered object of the branch that defines a delivery.
#[derive(Debug, Clone, PartialEq)]
pub struct Definition {
    /// As `<kind>.<group>` in lower case.
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
    /// What renders it.
    pub root: String,
    /// Where it keeps this delivery's patches and values, or would.
    pub patches: Option<FieldPath>,
    pub values: Option<FieldPath>,
}

impl Delivery {
    fn new(name: String, path: String, renderer: Renderer) -> Self {
        Self {
            id: name.clone(),
            name,
            origin: Origin::Branch,
            control_plane: None,
            path,
            renderer,
            namespace: None,
            target_namespace: None,
            creates_namespace: false,
            common_metadata: Value::Null,
            variables: None,
            definition: None,
            unsupported: None,
        }
    }

    /// Whether one run of a program has to render it all. Otherwise it is the sum of its parts.
    pub fn is_rendered_whole(&self) -> bool {
        match &self.renderer {
            Renderer::Directory(_) => false,
            Renderer::Kustomize(additions) => !additions.is_empty(),
            Renderer::Helm(_) => true,
        }
    }

    /// Whether it takes this file, or this folder's kustomization, with no kustomization between.
    pub fn reads(&self, tree: &Tree, node: &str) -> bool {
        match &self.renderer {
            Renderer::Helm(_) => false,
            Renderer::Directory(directory) => directory.reads(tree, &self.path, node),
            Renderer::Kustomize(_) if tree.kustomization(&self.path).is_some() => node == self.path,
            Renderer::Kustomize(_) => directory::flux_reads(tree, &self.path, node),
        }
    }

    /// All that it [reads](Self::reads).
    pub fn nodes(&self, tree: &Tree) -> Vec<String> {
        let node = |file| if Kustomization::is_named(file) { path::parent(file) } else { file };
        let nodes = tree.below(&self.path).map(node);
        nodes.filter(|it| self.reads(tree, it)).map(str::to_owned).collect()
    }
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

/// Text that is there and not empty.
fn given(value: &Value) -> Option<&str> {
    value.as_str().filter(|it| !it.is_empty())
}

/// The fields of `settings` that have one of these names and say something.
fn picked(settings: &Value, keys: &[&str]) -> Map<String, Value> {
    let says_something =
        |it: &&Value| given(it).is_some() || it.as_array().is_some_and(|it| !it.is_empty());
    let field =
        |key: &&str| Some(((*key).to_owned(), settings.get(key).filter(says_something)?.clone()));
    keys.iter().filter_map(field).collect()
}

/// Kustomize's `replacements` may copy the namespace, so there the program has to set it.
fn kustomize(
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
