//! A closer look at one resource.

use super::{Part, Service};
use crate::health::{Connection, Drift};
use crate::inventory::Resource;
use crate::model::{Caller, Problem};

/// As far as the caller may see.
pub struct Inspection {
    /// Without its report, which has every part.
    pub resource: Resource,
    /// None when nothing of it is on the cluster.
    pub tree: Option<Part>,
    pub connection: Option<Connection>,
    /// The files that have a part in it.
    pub sources: Vec<String>,
    pub drift: Option<Drift>,
}

impl Service {
    pub async fn inspect(
        &self,
        caller: &Caller,
        control_plane: Option<&str>,
        place: [&str; 3],
    ) -> Result<Inspection, Problem> {
        self.catch_up().await;
        let (resource, viewer) =
            (self.readable_resource(caller, control_plane, place)?, self.viewer(caller));
        Ok(Inspection {
            tree: viewer.tree(&resource),
            connection: viewer.connection(&resource),
            sources: viewer.sources(&resource),
            drift: self.drift(&resource),
            resource: Resource { report: None, ..resource },
        })
    }

    /// None while the live object is out of sight.
    fn drift(&self, resource: &Resource) -> Option<Drift> {
        let id = &resource.id;
        let plane = self.inventory.planes.get(&id.control_plane)?;
        let catalog = plane.catalog().ok().filter(|_| self.inventory.watch_state(id).has_list())?;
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
}
