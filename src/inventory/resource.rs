//! The resources that exist or should, whoever wrote them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::Manifest;
use super::sources::Inventory;
use super::sync_faults::SyncFault;
use crate::cluster::{ControlPlane, Report, WatchState};
use crate::health::{self, Drift, DriftState, FlippingField, Tree};
use crate::model::{
    Change, Diagnosis, FieldPath, Health, ObjectRef, Packed, ProductId, ResourceId, Scope, Status,
    WhoActs,
};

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
    /// None while the live object cannot be read, and when only parts of it are left.
    pub drift: Option<DriftState>,
    /// A field of it keeps going back and forth.
    pub is_flipping: bool,
    /// Why Argo CD or Flux cannot deliver or prune it. That is then its status too.
    pub sync_fault: Option<Arc<SyncFault>>,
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

    /// What Git wants or, for a resource that is on the cluster only, what is there.
    pub fn object(&self) -> Option<Cow<'_, Value>> {
        let wanted = self.manifest.as_ref().map(|it| Cow::Borrowed(it.value()));
        wanted.or_else(|| Some(Cow::Owned(self.live.as_ref()?.unpack())))
    }

    /// Whether Argo CD or Flux would have to apply or prune it for the cluster to be as Git is.
    pub(super) fn awaits_sync(&self) -> bool {
        let is_one_sided =
            matches!(self.drift, Some(DriftState::NotOnCluster | DriftState::NotInGit));
        (is_one_sided || self.is_behind) && self.status.health != Health::Deleting
    }

    /// Part of another resource, and made by Crossplane.
    pub fn is_composed(&self) -> bool {
        self.manifest.is_none() && self.report.iter().any(|it| it.is_part)
    }
}

impl Manifest {
    pub fn as_far_as_known(&self, live: &Value) -> Cow<'_, Value> {
        as_far_as_known(self.value(), &self.object.unknown, live)
    }
}

impl Inventory {
    pub fn resource(&self, id: &ResourceId) -> Option<Resource> {
        let manifest = self.manifests(id).into_iter().next();
        let (watch_state, report) = (self.watch_state(id), self.report(id));
        let live = report.as_ref().and_then(|it| it.live().cloned());
        let root = report.as_ref().map(|it| it.root.unpack());
        let wanted =
            manifest.as_ref().map(|it| it.as_far_as_known(root.as_ref().unwrap_or(&Value::Null)));
        let object = wanted.as_deref().or(root.as_ref())?;
        let (owner, region) = (self.owner(id, object), self.region(id, object));
        let mut status = match (&report, &watch_state) {
            (_, WatchState::Loading) => Health::Unknown.into(),
            (_, WatchState::Unreadable(why)) => health::unreadable(&id.to_string(), why),
            (None, _) => Health::Missing.into(),
            (Some(report), _) => with_namespace(report.tree.status.clone(), &report.tree),
        };
        // What is ready there may be the spec before this one.
        let actual = root.as_ref().filter(|_| live.is_some());
        let behind = manifest.as_ref().zip(actual).and_then(|(manifest, live)| {
            let before = manifest.object.previous.get().map(AsRef::as_ref);
            Some((self.behind(id, before, object, live)?, live))
        });
        let is_behind = behind.is_some();
        let is_quiet = status.health <= Health::Progressing && status.diagnosis.is_none();
        if let Some((field, live)) = behind.filter(|_| is_quiet) {
            status = differing(live, &field);
        }
        let is_flipping = actual.is_some() && !self.flipping(id, manifest.as_ref()).is_empty();
        let drift = match (wanted.as_deref(), actual) {
            _ if !watch_state.has_list() => None,
            (Some(git), Some(live)) if is_flipping || self.has_drifted(id, git, live) => {
                Some(DriftState::Drifted)
            }
            (Some(_), Some(_)) => Some(DriftState::InSync),
            (Some(_), None) => Some(DriftState::NotOnCluster),
            (None, live) => live.map(|_| DriftState::NotInGit),
        };
        let branch = manifest.as_ref().and_then(|it| self.branches.get(&it.target));
        let stale = watch_state
            .stale_reason()
            .or_else(|| report.as_ref()?.stale.clone())
            .or_else(|| branch?.stale_reason())
            .or_else(|| {
                let path = &manifest.as_ref().filter(|it| self.is_unparsed(it))?.object.path;
                Some(format!("{path} does not parse, so this is what it last said"))
            })
            .or_else(|| {
                let snapshot = branch?.snapshot();
                let object = &manifest.as_ref()?.object;
                Some(snapshot.obstacle_to(object)?.summary(object.environment()))
            });
        let simulated = self.planes.get(&id.control_plane).is_some_and(|it| it.is_simulated());
        let mut resource = Resource {
            id: id.clone(),
            owner,
            region,
            status,
            manifest,
            live,
            is_behind,
            drift,
            is_flipping,
            sync_fault: None,
            report,
            stale,
            simulated,
        };
        if let Some(fault) = self.sync_faults.of(id).filter(|_| resource.awaits_sync()) {
            (resource.status, resource.sync_fault) = (fault.status(), Some(fault));
        }
        Some(resource)
    }

    /// Since Git last changed the resource: a write that follows Git is no fight.
    pub fn flipping(&self, id: &ResourceId, manifest: Option<&Manifest>) -> Vec<FlippingField> {
        let since = manifest.and_then(|it| it.object.changed_at.get().copied());
        self.planes
            .get(&id.control_plane)
            .map(|it| it.trees.flipping(id, since))
            .unwrap_or_default()
    }

    fn has_drifted(&self, id: &ResourceId, git: &Value, live: &Value) -> bool {
        let catalog = self.planes.get(&id.control_plane).and_then(|it| it.catalog().ok());
        catalog.as_ref().and_then(|it| it.get(&id.product)).is_some_and(|product| {
            let git = product.defaulted(git);
            // The live object has its defaults as a rule, which saves most a copy.
            Drift::exists(&git, live) && Drift::exists(&git, &product.defaulted(live))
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
    fn behind(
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

    /// As [`Self::behind`], for a change that was merged as `merged`.
    pub fn behind_change(
        &self,
        change: &Change,
        merged: &Value,
        live: &Value,
    ) -> Option<FieldPath> {
        let wanted = as_far_as_known(merged, &change.source.unknown, live);
        self.behind(&change.resource, change.old.as_ref(), &wanted, live)
    }

    /// A resource's tree as the cluster has it, while anything is left of it.
    pub fn report(&self, id: &ResourceId) -> Option<Arc<Report>> {
        let trees = &self.planes.get(&id.control_plane)?.trees;
        trees.report_of_resource(id, || !self.manifests(id).is_empty())
    }

    /// A resource in its own right, not a part of another.
    pub fn root(&self, id: &ResourceId) -> Option<Resource> {
        self.resource(id).filter(|resource| !resource.is_composed())
    }

    /// The names of one product's resources, in Git or on the cluster.
    pub fn names_of(&self, plane: &ControlPlane, product: &ProductId) -> BTreeSet<ResourceId> {
        self.names_with_manifests(plane, product).into_keys().collect()
    }

    /// As [`Self::names_of`], each with its manifest if Git has one.
    pub fn names_with_manifests(
        &self,
        plane: &ControlPlane,
        product: &ProductId,
    ) -> BTreeMap<ResourceId, Option<Manifest>> {
        let live = plane.mirror(product).map(|mirror| mirror.all()).unwrap_or_default();
        let live = live.into_iter().map(|((namespace, name), _)| ResourceId {
            control_plane: plane.name.clone(),
            product: product.clone(),
            namespace,
            name,
        });
        let in_git = self.manifests_of(plane, product).into_iter();
        let mut all = BTreeMap::from_iter(in_git.map(|(id, it)| (id, Some(it))));
        for id in live.chain(plane.trees.remains_of(product)) {
            all.entry(id).or_default();
        }
        all
    }

    pub fn names(&self, plane: &ControlPlane) -> Vec<ResourceId> {
        let catalog = plane.catalog().unwrap_or_default();
        catalog.kinds().flat_map(|product| self.names_of(plane, &product.id)).collect()
    }
}

/// The status of a tree, with the namespace of the object that it is about. Another namespace than
/// the root's may be one that the reader is not to know of.
pub fn with_namespace(mut status: Status, tree: &Tree) -> Status {
    if let Some(diagnosis) = &mut status.diagnosis {
        let own = &tree.root().id.namespace;
        let is_it = |id: &ObjectRef| id.namespace == *own && id.to_string() == diagnosis.resource;
        diagnosis.namespace = own.clone().filter(|_| tree.nodes.iter().any(|it| is_it(&it.id)));
    }
    status
}

/// Nobody has to act, since the next sync is to mend it. One that cannot is a sync fault.
fn differing(live: &Value, field: &FieldPath) -> Status {
    let (root, state) = (ObjectRef::of(live), format!("differs from Git in {field}"));
    let diagnosis = Diagnosis::of(&root, Diagnosis::DRIFT, WhoActs::Nobody, &state);
    let diagnosis =
        Diagnosis { namespace: root.namespace, field: Some(field.clone()), ..diagnosis };
    Status { health: Health::Progressing, diagnosis: Some(diagnosis.into()) }
}

/// `wanted`, with each field that we cannot learn taken to be as the cluster has it.
fn as_far_as_known<'a>(wanted: &'a Value, unknown: &[FieldPath], live: &Value) -> Cow<'a, Value> {
    let mut wanted = Cow::Borrowed(wanted);
    unknown.iter().for_each(|field| field.set(wanted.to_mut(), field.find(live).cloned()));
    wanted
}
