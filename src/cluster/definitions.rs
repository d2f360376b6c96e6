//! Keeps a catalog in step with the XRDs, Compositions and chosen CRDs on a cluster.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;

use super::{ControlPlane, Kind, Mirror, WatchState};
use crate::catalog::{Broken, Catalog, Definition, Options};

/// Crossplane 1 and 2 both serve every XRD at this version.
const CROSSPLANE: &str = "apiextensions.crossplane.io/v1";
/// Installing a package changes many definitions at once; they are built into one catalog.
const SETTLING_TIME: Duration = Duration::from_millis(100);

pub async fn follow_definitions(plane: Arc<ControlPlane>, options: Options) {
    let crd = Kind::new(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "customresourcedefinitions",
    );
    let kinds = [
        Kind::new(CROSSPLANE, "CompositeResourceDefinition", "compositeresourcedefinitions"),
        Kind::new(CROSSPLANE, "Composition", "compositions"),
    ];
    let crds = options.crds.iter().map(|name| Kind { only: Some(name.clone()), ..crd.clone() });
    let changed = Arc::new(Notify::new());
    let start = |kind| {
        let changed = changed.clone();
        Mirror::start(plane.watches.clone(), kind, move |_| changed.notify_one())
    };
    let mirrors: Vec<_> = kinds.into_iter().chain(crds).map(start).collect();

    loop {
        changed.notified().await;
        tokio::time::sleep(SETTLING_TIME).await;
        // A catalog that lacks its Compositions would pass choices unchecked, so all must be seen.
        let unseen = mirrors.iter().find_map(|mirror| match mirror.watch_state() {
            watch_state @ (WatchState::Loading | WatchState::Unreadable(_)) => {
                watch_state.stale_reason()
            }
            _ => None,
        });
        if let Some(why) = unseen {
            let mut catalog = plane.catalog.write();
            if catalog.is_err() {
                *catalog = Err(why);
            }
            continue;
        }
        let definitions = mirrors.iter().flat_map(definitions_in).collect();
        let problems = mirrors.iter().filter_map(watch_problem).collect();
        let options = options.clone();
        match tokio::task::spawn_blocking(move || Catalog::build(definitions, problems, &options))
            .await
        {
            Ok(catalog) => plane.set_catalog(catalog),
            Err(error) => tracing::error!("the catalog could not be built: {error}"),
        }
    }
}

fn definitions_in(mirror: &Mirror) -> impl Iterator<Item = Definition> {
    mirror.all().into_iter().map(|((_, name), object)| Definition {
        origin: format!("{}/{name}", mirror.kind.kind),
        object: Arc::unwrap_or_clone(object),
    })
}

fn watch_problem(mirror: &Mirror) -> Option<Broken> {
    let message = match mirror.watch_state() {
        WatchState::NotServed => {
            "the cluster has no such kind; is Crossplane installed?".to_owned()
        }
        watch_state => format!("may be out of date: {}", watch_state.stale_reason()?),
    };
    Some(Broken { origin: mirror.kind.plural.clone(), message })
}
