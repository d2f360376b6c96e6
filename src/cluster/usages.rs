//! Crossplane's Usages, which keep an object from being deleted.

use std::sync::Arc;

use serde_json::Value;

use super::source::Watches;
use super::{Kind, Mirror};

pub struct Usages([Mirror; 3]);

impl Usages {
    pub(super) fn start(watches: &Watches) -> Self {
        let kinds = [
            Kind::new("protection.crossplane.io/v1beta1", "Usage", "usages"),
            Kind::new("protection.crossplane.io/v1beta1", "ClusterUsage", "clusterusages"),
            Kind::new("apiextensions.crossplane.io/v1alpha1", "Usage", "usages"),
        ];
        Self(kinds.map(|kind| Mirror::start(watches.clone(), kind, |_| {})))
    }

    pub fn all(&self) -> impl Iterator<Item = Arc<Value>> {
        self.0.iter().flat_map(Mirror::all).map(|(_, usage)| usage)
    }

    /// Why there may be others.
    pub fn stale_reason(&self) -> Option<String> {
        self.0.iter().find_map(|mirror| mirror.watch_state().stale_reason())
    }
}
