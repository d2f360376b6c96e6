//! All that a caller may see, for a reader that takes whatever is missing for deleted.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::lookup::Resources;
use crate::catalog::{Catalog, Product};
use crate::cluster::ControlPlane;
use crate::inventory::Resource;
use crate::model::{Caller, Problem, ResourceId};
use crate::policy::Right;
use crate::service::catalog::Offer;

pub struct WholeView<'a> {
    resources: &'a Resources,
    caller: &'a Caller,
    planes: Vec<(&'a Arc<ControlPlane>, Arc<Catalog>)>,
}

/// A resource, and those that its spec names.
pub struct Linked {
    pub resource: Resource,
    pub product: Arc<Product>,
    pub depends_on: BTreeSet<ResourceId>,
    /// Its control plane is not the default one.
    pub is_elsewhere: bool,
    /// The Namespace object that it is in.
    pub namespace: Option<Arc<Value>>,
}

impl Resources {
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
        Ok(WholeView { resources: self, caller, planes })
    }
}

impl WholeView<'_> {
    pub fn offers(&self) -> impl Iterator<Item = Offer> {
        self.planes.iter().flat_map(move |(plane, catalog)| {
            let is_offered = move |it: &&Arc<Product>| {
                !it.hidden && self.resources.access.shows_product(self.caller, &plane.name, &it.id)
            };
            let offer =
                move |it: &Arc<Product>| Offer::new(&self.resources.inventory, plane, it.clone());
            catalog.products().filter(is_offered).map(offer)
        })
    }

    /// All of them, or those among `only` that exist.
    pub fn resources(&self, only: Option<&[ResourceId]>) -> impl Iterator<Item = Linked> {
        let ids: BTreeSet<_> = match only {
            Some(ids) => ids.iter().cloned().collect(),
            None => {
                self.planes.iter().flat_map(|(it, _)| self.resources.inventory.names(it)).collect()
            }
        };
        ids.into_iter().filter_map(|id| self.linked(&id))
    }

    fn linked(&self, id: &ResourceId) -> Option<Linked> {
        let (plane, catalog) = self.planes.iter().find(|(it, _)| it.name == id.control_plane)?;
        let (product, resource) = (catalog.get(&id.product)?.clone(), self.readable(id)?);
        let named = resource.object().map(|it| product.named_resources(&it, id, catalog));
        let is_shown = |other: &ResourceId| other != id && self.readable(other).is_some();
        let depends_on = named.into_iter().flatten().filter(is_shown).collect();
        let is_elsewhere = plane.name != self.resources.inventory.default_plane;
        let namespace = id.namespace.as_deref().and_then(|name| plane.namespace(name));
        Some(Linked { resource, product, depends_on, is_elsewhere, namespace })
    }

    fn readable(&self, id: &ResourceId) -> Option<Resource> {
        let Resources { inventory, access, .. } = self.resources;
        inventory.root(id).filter(|it| access.allows(self.caller, Right::Read, &it.scope()))
    }
}
