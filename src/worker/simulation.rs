//! Shows the sandbox what Git wants of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::StreamExt;

use crate::catalog::Catalog;
use crate::cluster::ControlPlane;
use crate::sandbox::{Revision, Sandbox, Wanted};
use crate::service::Service;

pub async fn feed_sandbox(service: Arc<Service>, plane: Arc<ControlPlane>, sandbox: Sandbox) {
    let estate = &service.estate;
    let mut batches = estate.changes().ready_chunks(4096);
    let mut shown = None::<(Arc<Catalog>, BTreeMap<_, _>)>;
    while batches.next().await.is_some() {
        let (Ok(catalog), None) = (plane.catalog(), estate.unfetched(&plane)) else { continue };
        // Read before the manifests, so that Flux never names a commit that it has not applied.
        let placements = estate.placements.0.iter().filter(|it| it.control_plane == plane.name);
        let revisions = placements.filter_map(|placement| {
            let branch = estate.branches.get(&placement.target)?;
            let commit = branch.index().commit?.to_string();
            Some((placement.target.clone(), Revision { url: branch.url.clone(), commit }))
        });
        let revisions: BTreeMap<_, _> = revisions.collect();
        // Most changes are the sandbox's own.
        if shown.as_ref().is_some_and(|it| Arc::ptr_eq(&it.0, &catalog) && it.1 == revisions) {
            continue;
        }
        shown = Some((catalog.clone(), revisions.clone()));

        let manifests = catalog.products().flat_map(|product| {
            estate.manifests_of(&plane, &product.id).into_iter().map(|(id, it)| {
                (id, Wanted { target: it.target, entry: it.entry, product: product.clone() })
            })
        });
        sandbox.sync(catalog.clone(), revisions, manifests.collect());
    }
}
