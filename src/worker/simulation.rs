//! Shows the sandbox what Git wants of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::StreamExt;

use crate::catalog::Catalog;
use crate::cluster::ControlPlane;
use crate::inventory::{Inventory, Manifest, Snapshot};
use crate::sandbox::{DesiredObject, Revision, Sandbox};

pub async fn feed_sandbox(inventory: Arc<Inventory>, plane: Arc<ControlPlane>, sandbox: Sandbox) {
    let mut batches = inventory.changes().ready_chunks(4096);
    let mut shown = None::<(Arc<Catalog>, Vec<Arc<Snapshot>>)>;
    let mut delivered = BTreeSet::new();
    while batches.next().await.is_some() {
        let (Ok(catalog), None) = (plane.catalog(), inventory.unfetched(&plane)) else { continue };
        // Read before the manifests, so that Flux never names a commit that it has not applied.
        let placements = inventory.placements.0.iter().filter(|it| it.control_plane == plane.name);
        let branches =
            Vec::from_iter(placements.filter_map(|it| inventory.branches.get(&it.target)));
        let snapshots = Vec::from_iter(branches.iter().map(|it| it.snapshot()));
        // Most changes are the sandbox's own.
        let is_shown = |(known, seen): &(_, Vec<_>)| {
            Arc::ptr_eq(known, &catalog)
                && seen.iter().zip(&snapshots).all(|(a, b)| Arc::ptr_eq(a, b))
        };
        if shown.as_ref().is_some_and(is_shown) {
            continue;
        }
        let revisions = branches.iter().zip(&snapshots).filter_map(|(branch, snapshot)| {
            let revision =
                Revision { url: branch.git.url.clone(), commit: snapshot.commit?.to_string() };
            Some((branch.git.target.clone(), revision))
        });
        let revisions = revisions.collect();
        shown = Some((catalog.clone(), snapshots));

        tokio::task::block_in_place(|| {
            let mut wanted = BTreeMap::new();
            let before = std::mem::take(&mut delivered);
            for product in catalog.kinds() {
                for (id, Manifest { target, object }) in inventory.manifests_of(&plane, &product.id)
                {
                    let is_delivered = object.delivery().is_some();
                    delivered.extend((is_delivered || before.contains(&id)).then(|| id.clone()));
                    // What its delivery has dropped is pruned, though a sample of that name is left.
                    if is_delivered || !before.contains(&id) {
                        let (object, path) = (object.value.clone(), object.path.clone());
                        wanted.insert(
                            id,
                            DesiredObject { target, object, path, product: product.clone() },
                        );
                    }
                }
            }
            sandbox.sync(catalog.clone(), revisions, wanted);
        });
    }
}
