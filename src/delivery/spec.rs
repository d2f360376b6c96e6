//! What a delivery applies, where to, and with which settings.

use serde::Serialize;
use serde_json::Value;

use super::kustomization::Kustomization;
use super::pruning::Pruning;
use super::renderer::Renderer;
use super::tree::Tree;
use super::variables::Variables;
use super::{directory, path};
use crate::model::{ControlPlaneId, FieldPath};

#[derive(Debug, Clone, PartialEq)]
pub struct Delivery {
    /// Such as "Kustomization flux-system/apps". Two clusters may each have one of this name.
    pub name: String,
    /// No other delivery of the branch has it.
    pub id: String,
    pub origin: Origin,
    /// None leaves that to the placements.
    pub control_plane: Option<ControlPlaneId>,
    pub path: String,
    pub renderer: Renderer,
    /// The namespace of the objects that name none.
    pub namespace: Option<String>,
    /// The namespace of all objects, whatever they name.
    pub target_namespace: Option<String>,
    pub creates_namespace: bool,
    pub pruning: Pruning,
    /// The `labels` and `annotations` that every object gets.
    pub common_metadata: Value,
    pub variables: Option<Variables>,
    /// The object in Git that an edit of these settings would go to.
    pub definition: Option<Definition>,
    /// Why its real output cannot be worked out here.
    pub unsupported: Option<String>,
}

/// Where we know a delivery from. An earlier one takes precedence.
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
    pub(super) fn new(name: String, path: String, renderer: Renderer) -> Self {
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
            pruning: Pruning::Unknown,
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
