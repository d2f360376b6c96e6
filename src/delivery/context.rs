//! What deliveries are discovered from: the configuration, the control planes and the branch.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::Configured;
use super::spec::Delivery;
use crate::model::ControlPlaneId;

/// What is known of a branch's deliveries from outside it.
#[derive(Debug, Clone, Default)]
pub struct Context {
    pub url: String,
    pub branch: String,
    pub configured: Vec<Configured>,
    /// By control plane.
    pub shown: BTreeMap<ControlPlaneId, LiveObjects>,
}

/// The objects of [`KINDS`](super::KINDS) that a control plane has.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LiveObjects {
    pub objects: Vec<Arc<Value>>,
    /// The names of the ConfigMaps that we could look for.
    pub config_maps: BTreeSet<String>,
}

/// A rendered object of the branch that is of one of [`KINDS`](super::KINDS).
pub struct BranchObject<'a> {
    pub object: &'a Value,
    pub namespace: Option<&'a str>,
    pub delivery: Option<&'a Delivery>,
    /// What renders it.
    pub root: &'a str,
    /// Its file, or the overlay that it comes through.
    pub entry_point: &'a str,
    pub has_unknown_fields: bool,
}
