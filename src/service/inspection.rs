//! A closer look at one resource: its drift, where to connect, and who may see which part.

use super::Service;
use crate::health::{Connection, Drift};
use crate::inventory::Manifest;
use crate::inventory::Resource;
use crate::model::{Caller, Scope};
use crate::policy::Right;

impl Service {
    /// None while the live object is out of sight.
    pub fn drift(&self, resource: &Resource) -> Option<Drift> {
        let id = &resource.id;
        let plane = self.inventory.planes.get(&id.control_plane)?;
        let catalog = plane.catalog().ok().filter(|_| self.inventory.sight(id).has_list())?;
        let product = catalog.get(&id.product)?;
        let live = resource.live.as_ref().map(|it| product.defaulted(&it.unpack()));
        let known = resource
            .manifest
            .as_ref()
            .map(|it| it.as_far_as_known(live.as_ref().unwrap_or_default()));
        let git = known.map(|it| product.defaulted(&it));
        // Parts that remain are the deletion's business, and no drift.
        (git.is_some() || live.is_some())
            .then(|| Drift::between(git.as_ref(), live.as_ref(), plane.trees.flipping(id)))
    }

    /// The files that have a part in it.
    pub fn sources(&self, resource: &Resource) -> Vec<String> {
        let files = |it: &Manifest| {
            Some(self.inventory.branches.get(&it.target)?.snapshot().files_of(&it.object))
        };
        resource.manifest.as_ref().and_then(files).unwrap_or_default()
    }

    pub fn connection(&self, caller: &Caller, resource: &Resource) -> Option<Connection> {
        let report = resource.report.as_ref().filter(|it| it.live().is_some())?;
        Some(Connection::of(&report.tree, |namespace| {
            self.shows_parts_in(caller, resource, namespace)
        }))
    }

    /// Whoever may read a resource may see its parts, but for those in a namespace not theirs.
    pub fn shows_parts_in(
        &self,
        caller: &Caller,
        resource: &Resource,
        namespace: Option<&str>,
    ) -> bool {
        let Some(namespace) = namespace.filter(|it| Some(*it) != resource.id.namespace.as_deref())
        else {
            return true;
        };
        let scope = Scope { namespace: Some(namespace.to_owned()), ..resource.id.scope(None) };
        self.access.allows(caller, Right::Read, &scope)
    }
}
