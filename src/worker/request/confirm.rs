//! Making sure that the view which would end a request is newer than its merge.
//!
//! A watch that has fallen silent looks like a quiet cluster until its time is up. So the API
//! server is asked for the version of each object, and the view has to have reached those.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::parts::look;
use crate::cluster::{Report, has_reached};
use crate::inventory::Inventory;
use crate::model::{Change, ObjectRef, Request, ResourceId};

/// How long a sound watch may take to bring what a read has already seen.
const WATCH_LAG: Duration = Duration::from_millis(300);
const PAUSE: Duration = Duration::from_millis(20);

/// The version of each object by its key, and None for one that does not exist.
type Versions = HashMap<String, Option<String>>;

/// The first resource whose view is not known to be current, and what that waits for.
pub(super) async fn unconfirmed(
    inventory: &Inventory,
    request: &Request,
) -> Option<(ResourceId, String)> {
    let mut read = Vec::new();
    for change @ Change { resource, .. } in &request.changes {
        match read_versions(inventory, request, change).await {
            Ok(versions) => read.push((change, versions)),
            Err(why) => {
                // The reason may name a part in another team's namespace.
                tracing::warn!("cannot confirm the state of {resource}: {why}");
                let what = format!("the API server to confirm the state of {resource}");
                return Some((resource.clone(), what));
            }
        }
    }
    let began = Instant::now();
    loop {
        read.retain(|(change, versions)| {
            !look(inventory, request, change).is_ok_and(|it| shows(it.as_deref(), versions))
        });
        let (Change { resource, .. }, _) = read.first()?;
        if began.elapsed() > WATCH_LAG {
            let what = format!("the view of {resource} to catch up with the cluster");
            return Some((resource.clone(), what));
        }
        tokio::time::sleep(PAUSE).await;
    }
}

async fn read_versions(
    inventory: &Inventory,
    request: &Request,
    change: &Change,
) -> Result<Versions, String> {
    let id = &change.resource;
    let plane = inventory.planes.get(&id.control_plane).ok_or("it has no control plane")?;
    let parts: Vec<ObjectRef> = match look(inventory, request, change)? {
        Some(report) => report.tree.parts().map(|it| (*it.id).clone()).collect(),
        None => request.known_parts_of(id).map(|it| it.parts.clone()).unwrap_or_default(),
    };
    plane.read_versions(id, parts).await
}

fn shows(report: Option<&Report>, read: &Versions) -> bool {
    let nodes = report.iter().flat_map(|it| std::iter::once(it.tree.root()).chain(it.tree.parts()));
    let seen: HashMap<_, _> =
        nodes.filter_map(|it| Some((it.id.key(), it.object()?.version.as_deref()))).collect();
    read.iter().all(|(key, read)| match (seen.get(key), read) {
        (Some(seen), Some(read)) => seen.is_some_and(|seen| has_reached(seen, read)),
        (seen, read) => seen.is_none() && read.is_none(),
    })
}
