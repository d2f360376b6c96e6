//! How a base branch is laid out, and what is amiss in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::sources::Inventory;
use super::{BaseBranch, Object, Snapshot};
use crate::delivery::Delivery;
use crate::model::{ResourceId, Target};

/// A base branch as we last read it.
pub struct Layout {
    pub target: Target,
    pub commit: Option<String>,
    pub stale: Option<String>,
    /// Each with the number of resources that it applies.
    pub deliveries: Vec<(Arc<Delivery>, usize)>,
    /// The outermost kustomizations and loose files that no known delivery reaches, likewise.
    pub undelivered: BTreeMap<String, usize>,
    /// What does not render or is not followed, and why. What it gives cannot be edited.
    pub unrendered: BTreeMap<String, String>,
    /// The files with an object of a product whose name or namespace cannot be told.
    pub unnamed: BTreeSet<String>,
    /// The ConfigMaps with variables or values that a control plane does not let us read.
    pub unread_config_maps: BTreeSet<String>,
    /// Each file that does not parse, and why.
    pub unreadable: Vec<(String, String)>,
    /// Each resource that Git has several times, and where.
    pub duplicates: BTreeMap<ResourceId, Vec<String>>,
}

impl Inventory {
    pub fn layout(&self, branch: &BaseBranch) -> Layout {
        let (target, snapshot) = (&branch.git.target, branch.snapshot());
        let mut layout = Layout {
            target: target.clone(),
            commit: snapshot.commit.map(|it| it.to_string()),
            stale: branch.stale_reason(),
            deliveries: Vec::new(),
            undelivered: BTreeMap::new(),
            unrendered: unrendered(&snapshot),
            unnamed: BTreeSet::new(),
            unreadable: snapshot
                .tree
                .unreadable()
                .map(|(path, why)| (path.to_owned(), why.to_owned()))
                .collect(),
            unread_config_maps: snapshot
                .context
                .shown
                .values()
                .flat_map(|it| &snapshot.deliveries.config_maps - &it.config_maps)
                .collect(),
            duplicates: BTreeMap::new(),
        };
        let (mut delivered, mut seen) = (BTreeMap::<&str, usize>::new(), BTreeSet::new());
        for object in snapshot.objects().filter(|it| self.is_of_product(target, it)) {
            let Some(id) = self.locate(target, object) else {
                layout.unnamed.insert(object.path.to_string());
                continue;
            };
            match object.delivery() {
                Some(delivery) => *delivered.entry(&delivery.id).or_default() += 1,
                None => *layout.undelivered.entry(object.root().to_owned()).or_default() += 1,
            }
            // Another branch may have it too.
            if !seen.insert(id.clone()) || self.branches.len() > 1 {
                let places =
                    Vec::from_iter(self.manifests(&id).iter().map(|it| it.object.origin()));
                layout.duplicates.extend((places.len() > 1).then_some((id, places)));
            }
        }
        let counted =
            |it: &Arc<Delivery>| (it.clone(), delivered.get(&*it.id).copied().unwrap_or_default());
        Layout { deliveries: snapshot.deliveries.all().map(counted).collect(), ..layout }
    }

    fn is_of_product(&self, target: &Target, object: &Object) -> bool {
        let plane = self.control_plane_of(target, object).and_then(|it| self.planes.get(it));
        plane.and_then(|it| it.catalog().ok()).is_some_and(|it| it.get(&object.kind).is_some())
    }
}

fn unrendered(snapshot: &Snapshot) -> BTreeMap<String, String> {
    let failures = snapshot.failures().map(|(.., it)| (it.subject(), it.error.to_string()));
    let unsupported =
        snapshot.deliveries.all().filter_map(|it| Some((it.name.clone(), it.unsupported.clone()?)));
    failures.chain(unsupported).chain(snapshot.deliveries.unexpanded.clone()).collect()
}
