//! Reading one resource.

use super::Service;
use crate::inventory::Resource;
use crate::model::{Caller, Problem, ResourceId};
use crate::policy::Right;

impl Service {
    /// It comes without its tree.
    pub fn resource(
        &self,
        caller: &Caller,
        control_plane: Option<&str>,
        place: [&str; 3],
    ) -> Result<Resource, Problem> {
        Ok(Resource { report: None, ..self.readable_resource(caller, control_plane, place)? })
    }

    pub(super) fn readable_resource(
        &self,
        caller: &Caller,
        control_plane: Option<&str>,
        [product, namespace, name]: [&str; 3],
    ) -> Result<Resource, Problem> {
        let offer = self.offer(caller, control_plane, product)?;
        self.inventory.require_fetched(&offer.plane)?;
        let id = ResourceId::from_segments(&offer.plane.name, &offer.product.id, namespace, name);
        if id.namespace.is_some() {
            self.access.require(caller, Right::Read, &id.scope(None))?;
        }
        let found = self.inventory.resource(&id);
        found.filter(|it| self.access.allows(caller, Right::Read, &it.scope())).ok_or_else(|| {
            match self.inventory.watch_state(&id).trouble() {
                Some(why) => Problem::unavailable(format!("the cluster cannot be asked: {why}")),
                None => Problem::not_found(format!("there is no {id}")),
            }
        })
    }
}
