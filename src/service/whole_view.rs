//! All that a caller may see, for a reader that takes whatever is missing for deleted.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Offer, Service};
use crate::catalog::{Catalog, Product};
use crate::cluster::ControlPlane;
use crate::inventory::Resource;
use crate::model::{Caller, Problem, ResourceId};
use crate::policy::Right;

pub struct WholeView<'a> {
    service: &'a Service,
    caller: &'a Caller,
    planes: Vec<(&'a Arc<ControlPlane>, Arc<Catalog>)>,
}

/// A resource, and those that its spec names.
pub struct Linked {
    pub resource: Resource,
    pub product: Arc<Product>,
    pub depends_on: BTreeSet<ResourceId>,
}

impl Service {
    /// Of the named control plane, or of all. Unlike a list, it is refused while any is not loaded.
    pub fn whole_view<'a>(
        &'a self,
        caller: &'a Caller,
        control_plane: Option<&str>,
    ) -> Result<WholeView<'a>, Problem> {
        self.access.require_somewhere(caller, Right::Read)?;
        let asked = match control_plane {
            Some(_) => vec![self.inventory.plane(control_plane)?],
            None => self.inventory.planes.values().collect(),
        };
        let mut planes = Vec::new();
        for plane in asked {
            let catalog = self.inventory.require_loaded(&plane.name)?;
            // One kind that we may not list must not hold up the others for good.
            let is_unreadable = |it: &Arc<Product>| {
                plane.mirror(&it.id).is_none_or(|mirror| !mirror.watch_state().has_list())
            };
            let sees_nothing = catalog.products().all(is_unreadable);
            if !plane.is_loaded() || plane.awaits_lists() || sees_nothing {
                return Err(Problem::unavailable(format!(
                    "{} has no product yet, or has not been listed",
                    plane.name
                )));
            }
            planes.push((plane, catalog));
        }
        Ok(WholeView { service: self, caller, planes })
    }
}

impl WholeView<'_> {
    pub fn offers(&self) -> impl Iterator<Item = Offer> {
        self.planes.iter().flat_map(move |(plane, catalog)| {
            let is_offered = move |it: &&Arc<Product>| {
                !it.hidden && self.service.access.shows_product(self.caller, &plane.name, &it.id)
            };
            let offer = |it: &Arc<Product>| Offer { plane: Arc::clone(plane), product: it.clone() };
            catalog.products().filter(is_offered).map(offer)
        })
    }

    /// All of them, or those among `only` that exist.
    pub fn resources(&self, only: Option<&[ResourceId]>) -> impl Iterator<Item = Linked> {
        let ids: BTreeSet<_> = match only {
            Some(ids) => ids.iter().cloned().collect(),
            None => {
                self.planes.iter().flat_map(|(it, _)| self.service.inventory.names(it)).collect()
            }
        };
        ids.into_iter().filter_map(|id| self.linked(&id))
    }

    fn linked(&self, id: &ResourceId) -> Option<Linked> {
        let (_, catalog) = self.planes.iter().find(|(it, _)| it.name == id.control_plane)?;
        let (product, resource) = (catalog.get(&id.product)?.clone(), self.readable(id)?);
        let named = resource.object().map(|it| product.named_resources(&it, id, catalog));
        let is_shown = |other: &ResourceId| other != id && self.readable(other).is_some();
        let depends_on = named.into_iter().flatten().filter(is_shown).collect();
        Some(Linked { resource, product, depends_on })
    }

    fn readable(&self, id: &ResourceId) -> Option<Resource> {
        let Service { inventory, access, .. } = self.service;
        inventory.root(id).filter(|it| access.allows(self.caller, Right::Read, &it.scope()))
    }
}
