//! What one check hands on to a later one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use tempfile::TempDir;

use crate::cluster::ControlPlane;
use crate::git::Branch;
use crate::model::ControlPlaneId;

/// What the checks of the connections have got hold of.
#[derive(Default)]
pub struct Reached {
    pub planes: RefCell<BTreeMap<ControlPlaneId, Arc<ControlPlane>>>,
    /// Each with the folder of its clone.
    pub branches: RefCell<Vec<(Arc<Branch>, TempDir)>>,
}
