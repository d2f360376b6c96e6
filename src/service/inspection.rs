//! A closer look at one resource: its drift, where to connect, and who may see which part.

use super::{Resource, Service};
use crate::health::{Connection, Drift};
use crate::model::{Caller, Scope};
use crate::policy::Right;

impl Service {
    /// None while the live object is out of sight.
    pub fn drift(&self, resource: &Resource) -> Option<Drift> {
        let id = &resource.id;
        let plane = self.estate.planes.get(&id.control_plane)?;
        let catalog = plane.catalog().ok().filter(|_| self.estate.sight(id).has_list())?;
        let product = catalog.get(&id.product)?;
        let git = resource.manifest.as_ref().map(|it| product.defaulted(&it.entry.object));
        let live = resource.live.as_ref().map(|it| product.defaulted(&it.unpack()));
        // Parts that remain are the deletion's business, and no drift.
        (git.is_some() || live.is_some())
            .then(|| Drift::between(git.as_ref(), live.as_ref(), plane.trees.flipping(id)))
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
