//! The control planes and base branches that the inventory reads, and how far each has loaded.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::branch::BaseBranch;
use super::sync_faults::SyncFaults;
use crate::catalog::Catalog;
use crate::cluster::{ControlPlane, WatchState};
use crate::health::HealthSettings;
use crate::model::{Code, ControlPlaneId, Fault, Problem, Request, ResourceId, Target};
use crate::placement::Placements;
use crate::policy::OwnerKey;

pub struct Inventory {
    pub planes: BTreeMap<ControlPlaneId, Arc<ControlPlane>>,
    pub default_plane: ControlPlaneId,
    pub branches: BTreeMap<Target, Arc<BaseBranch>>,
    pub placements: Placements,
    pub owner_key: OwnerKey,
    pub health_settings: Arc<HealthSettings>,
    pub sync_faults: SyncFaults,
}

impl Inventory {
    /// The named control plane, or the default one.
    pub fn plane(&self, name: Option<&str>) -> Result<&Arc<ControlPlane>, Fault> {
        let name = name.unwrap_or(&self.default_plane);
        self.planes.get(name).ok_or_else(|| {
            Fault::new("controlPlane", Code::UnknownControlPlane, "there is no such control plane")
                .suggesting(name, self.planes.keys().map(ControlPlaneId::as_str))
        })
    }

    pub fn catalog(&self, plane: &ControlPlane) -> Result<Arc<Catalog>, Problem> {
        let unavailable =
            |why| Problem::unavailable(format!("{} has no catalog: {why}", plane.name));
        plane.catalog().map_err(unavailable)
    }

    pub fn branch(&self, target: &Target) -> Result<&Arc<BaseBranch>, Problem> {
        self.branches.get(target).ok_or_else(|| {
            let Target { repository, branch } = target;
            Problem::unavailable(format!("no placement names {branch} of {repository} any more"))
        })
    }

    /// How far what we know of the live object can be believed.
    pub fn watch_state(&self, id: &ResourceId) -> WatchState {
        match self.planes.get(&id.control_plane).and_then(|plane| plane.mirror(&id.product)) {
            Some(mirror) => mirror.watch_state(),
            None => WatchState::Unreadable(format!("{} is not in the catalog", id.product)),
        }
    }

    pub fn live(&self, id: &ResourceId) -> Option<Value> {
        let mirror = self.planes.get(&id.control_plane)?.mirror(&id.product)?;
        Some(mirror.get(id.namespace.as_deref(), &id.name)?.unpack())
    }

    /// The owner that the object names, else the one that its namespace names, else the namespace.
    pub fn owner(&self, id: &ResourceId, object: &Value) -> Option<String> {
        if let Some(named) = self.owner_key.read(object) {
            return Some(named.to_owned());
        }
        let name = id.namespace.as_deref()?;
        let namespace = self.planes.get(&id.control_plane).and_then(|plane| plane.namespace(name));
        Some(namespace.as_deref().and_then(|it| self.owner_key.read(it)).unwrap_or(name).to_owned())
    }

    /// Whether the request is for the sandbox.
    pub fn simulates(&self, request: &Request) -> bool {
        let mut planes =
            request.changes.iter().filter_map(|it| self.planes.get(&it.resource.control_plane));
        planes.any(|plane| plane.is_simulated())
    }

    /// Whether all that is known of a control plane has been read at least once.
    pub fn has_loaded(&self, plane: &ControlPlane) -> bool {
        plane.is_loaded() && self.unfetched(plane).is_none()
    }

    /// A branch of this control plane that has not been fetched and rendered yet.
    pub fn unfetched(&self, plane: &ControlPlane) -> Option<&Arc<BaseBranch>> {
        let own = self.placements.0.iter().filter(|it| it.control_plane == plane.name);
        own.filter_map(|it| self.branches.get(&it.target)).find(|it| !it.is_loaded_for(&plane.name))
    }

    /// A control plane's catalog, once it and the plane's branches have been read.
    pub fn require_loaded(&self, name: &ControlPlaneId) -> Result<Arc<Catalog>, Problem> {
        let plane = self.plane(Some(name))?;
        let catalog = self.catalog(plane)?;
        self.require_fetched(plane)?;
        Ok(catalog)
    }

    pub fn require_fetched(&self, plane: &ControlPlane) -> Result<(), Problem> {
        self.unfetched(plane).map_or(Ok(()), |branch| {
            let (name, why) = (&branch.git.target.repository, branch.stale_reason());
            let why = why.unwrap_or_else(|| "it is still being rendered".to_owned());
            Err(Problem::unavailable(format!("the repository {name} cannot be read: {why}")))
        })
    }

    /// One control plane that works is enough to be of use.
    pub fn unreadiness(&self) -> Option<String> {
        let loading = self.planes.values().filter(|plane| !self.has_loaded(plane));
        let reasons: Vec<_> = loading
            .map(|plane| match self.require_loaded(&plane.name) {
                Err(problem) => problem.detail,
                Ok(_) => format!("{} is still being listed", plane.name),
            })
            .collect();
        (reasons.len() == self.planes.len()).then(|| reasons.join("; "))
    }

    /// Gives the first list of a product that has just appeared a moment to arrive.
    pub async fn await_first_lists(&self) {
        let is_listing = |plane: &Arc<ControlPlane>| plane.catalog().is_ok() && !plane.is_loaded();
        let listed = async {
            while self.planes.values().any(is_listing) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        let _ = tokio::time::timeout(Duration::from_secs(3), listed).await;
    }
}
