//! Argo CD's and Flux's objects on a cluster.

use std::sync::Arc;

use serde_json::Value;

/// The GitOps objects of one cluster, as far as they can be read.
#[derive(Default)]
pub struct GitOpsObjects {
    pub applications: Vec<Arc<Value>>,
    pub kustomizations: Vec<Arc<Value>>,
    pub git_repositories: Vec<Arc<Value>>,
    pub helm_releases: Vec<Arc<Value>>,
    /// The cluster has no others that we cannot read.
    pub is_whole: bool,
}
