//! The resources that exist or should, whoever wrote them.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::estate::Manifest;
use super::{Estate, Service};
use crate::cluster::{ControlPlane, Report, Sight};
use crate::health;
use crate::model::{Caller, FieldPath, Health, Packed, Problem, ResourceId, Scope, Status, items};
use crate::policy::Right;

#[derive(Debug, Clone)]
pub struct Resource {
    pub id: ResourceId,
    pub owner: Option<String>,
    pub region: Option<String>,
    pub status: Status,
    pub manifest: Option<Manifest>,
    pub live: Option<Arc<Packed>>,
    /// The live object does not have all that the manifest asks for.
    pub is_behind: bool,
    /// Its tree, unless nothing of it is on the cluster.
    pub report: Option<Arc<Report>>,
    /// Why this may be out of date.
    pub stale: Option<String>,
    pub simulated: bool,
}

impl Resource {
    pub fn scope(&self) -> Scope {
        self.id.scope(self.owner.as_deref())
    }

    /// Part of another resource, and made by Crossplane.
    pub(super) fn is_composed(&self) -> bool {
        let has_controller = |root: Value| {
            items(&root["metadata"]["ownerReferences"]).any(|owner| owner["controller"] == true)
        };
        self.manifest.is_none() && self.report.iter().any(|it| has_controller(it.root.unpack()))
    }
}

impl Estate {
    pub fn resource(&self, id: &ResourceId) -> Option<Resource> {
        let manifest = self.manifests(id).into_iter().next();
        let (sight, report) = (self.sight(id), self.report(id));
        let live = report.as_ref().and_then(|it| it.live().cloned());
        let wanted = manifest.as_ref().map(|it| &it.entry.object);
        let root = report.as_ref().map(|it| it.root.unpack());
        let object = wanted.or(root.as_ref())?;
        let (owner, region) = (self.owner(id, object), self.region(id, object));
        let mut status = match (&report, &sight) {
            (_, Sight::Loading) => Health::Unknown.into(),
            (_, Sight::Blind(why)) => health::unreadable(&id.to_string(), why),
            (None, _) => Health::Missing.into(),
            (Some(report), _) => report.tree.status.clone(),
        };
        // What is ready there may be the spec before this one.
        let actual = root.as_ref().filter(|_| live.is_some());
        let is_behind =
            manifest.as_ref().zip(actual).is_some_and(|(Manifest { entry, .. }, live)| {
                self.behind(id, entry.previous.get(), &entry.object, live).is_some()
            });
        if status.health == Health::Ready && is_behind {
            status = Health::Progressing.into();
        }
        let branch = manifest.as_ref().and_then(|it| self.branches.get(&it.target));
        let stale = sight
            .trouble()
            .or_else(|| report.as_ref()?.stale.clone())
            .or_else(|| branch?.trouble());
        let simulated = self.planes.get(&id.control_plane).is_some_and(|it| it.is_simulated());
        Some(Resource {
            id: id.clone(),
            owner,
            region,
            status,
            manifest,
            live,
            is_behind,
            report,
            stale,
            simulated,
        })
    }

    /// The value of the product's region field, or that field's default.
    fn region(&self, id: &ResourceId, object: &Value) -> Option<String> {
        let catalog = self.planes.get(&id.control_plane)?.catalog().ok()?;
        let product = catalog.get(&id.product)?;
        let field = product.region_field.as_ref()?;
        let read = |object: &Value| Some(field.find(object)?.as_str()?.to_owned());
        read(object).or_else(|| read(&product.defaulted(object))).filter(|it| !it.is_empty())
    }

    /// The first field in which `live` is not yet as a change from `before` to `wanted` leaves it.
    pub fn behind(
        &self,
        id: &ResourceId,
        before: Option<&Value>,
        wanted: &Value,
        live: &Value,
    ) -> Option<FieldPath> {
        health::first_difference(wanted, live).or_else(|| {
            let before = before?;
            let catalog = self.planes.get(&id.control_plane)?.catalog().ok()?;
            let product = catalog.get(&id.product)?;
            // With defaults on all sides, a field that went back to its default is compared too.
            let [before, wanted, actual] = [before, wanted, live].map(|it| product.defaulted(it));
            let is_enforced = product.compositions.iter().any(|it| it.enforced);
            health::first_difference(&wanted, &actual)
                .or_else(|| health::first_leftover(&before, &wanted, &actual))
                .or_else(|| {
                    health::pending_choice(&before, &wanted, &actual).filter(|_| !is_enforced)
                })
        })
    }

    /// A resource's tree as the cluster has it, while anything is left of it.
    pub fn report(&self, id: &ResourceId) -> Option<Arc<Report>> {
        self.planes.get(&id.control_plane)?.trees.report(id)
    }

    /// A resource in its own right, not a part of another.
    pub fn root(&self, id: &ResourceId) -> Option<Resource> {
        self.resource(id).filter(|resource| !resource.is_composed())
    }

    /// The names of one product's resources, in Git or on the cluster.
    pub fn names_of(&self, plane: &ControlPlane, product: &str) -> BTreeSet<ResourceId> {
        let live = plane.mirror(product).map(|mirror| mirror.all()).unwrap_or_default();
        let live = live.into_iter().map(|((namespace, name), _)| ResourceId {
            control_plane: plane.name.clone(),
            product: product.to_owned(),
            namespace,
            name,
        });
        self.manifests_of(plane, product)
            .into_keys()
            .chain(live)
            .chain(plane.trees.remains_of(product))
            .collect()
    }

    pub fn names(&self, plane: &ControlPlane) -> Vec<ResourceId> {
        let catalog = plane.catalog().unwrap_or_default();
        catalog.products().flat_map(|product| self.names_of(plane, &product.id)).collect()
    }
}

impl Service {
    pub fn resource(
        &self,
        caller: &Caller,
        control_plane: Option<&str>,
        [product, namespace, name]: [&str; 3],
    ) -> Result<Resource, Problem> {
        let offer = self.offer(caller, control_plane, product)?;
        self.estate.require_fetched(&offer.plane)?;
        let id = ResourceId::from_segments(&offer.plane.name, &offer.product.id, namespace, name);
        if id.namespace.is_some() {
            self.access.require(caller, Right::Read, &id.scope(None))?;
        }
        let found = self.estate.resource(&id);
        found.filter(|it| self.access.allows(caller, Right::Read, &it.scope())).ok_or_else(|| {
            match self.estate.sight(&id).trouble() {
                Some(why) => Problem::unavailable(format!("the cluster cannot be asked: {why}")),
                None => Problem::not_found(format!("there is no {id}")),
            }
        })
    }
}
