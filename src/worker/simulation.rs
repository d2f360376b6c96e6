//! Shows the sandbox what Git wants of it.

use std::sync::Arc;

use futures::StreamExt;

use crate::cluster::ControlPlane;
use crate::sandbox::Sandbox;
use crate::service::Service;

pub async fn feed_sandbox(service: Arc<Service>, plane: Arc<ControlPlane>, sandbox: Sandbox) {
    let estate = &service.estate;
    let mut batches = estate.changes().ready_chunks(4096);
    while batches.next().await.is_some() {
        let (Ok(catalog), None) = (plane.catalog(), estate.unfetched(&plane)) else { continue };
        let manifests =
            catalog.products().flat_map(|product| estate.manifests_of(&plane, &product.id));
        sandbox.sync(manifests.map(|(id, manifest)| (id, manifest.entry.object.clone())).collect());
    }
}
