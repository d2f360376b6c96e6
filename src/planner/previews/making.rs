//! Making the previews of a request's changes, each from the source that fits it.

use futures::{StreamExt, stream};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::time::Instant;

use super::host::{Objects, Surroundings};
use crate::catalog::{Catalog, Product, Shape};
use crate::cluster::ControlPlane;
use crate::model::{Action, Change, Code, Fault, FieldPath, Preview, PreviewSource, Problem};
use crate::planner::context::Planner;
use crate::planner::remains;
use crate::preview::{self, Host, Refusal, Side};
use crate::sandbox;

const AT_ONCE: usize = 4;

/// A preview, or a function's refusal of the change.
pub(super) type Outcome = Result<Preview, Fault>;

impl Planner {
    /// One for each change. It blocks, for no longer than the functions' timeout.
    ///
    /// A change that is marked has others before it, which may make what its functions lack now.
    pub(super) fn previews(&self, changes: &[(&Change, bool)]) -> Result<Vec<Outcome>, Problem> {
        let start = Instant::now();
        let previews = stream::iter(changes)
            .map(|(change, has_others)| self.preview(change, *has_others, start));
        let outcomes: Vec<_> = Handle::current().block_on(previews.buffered(AT_ONCE).collect());
        outcomes.into_iter().collect()
    }

    async fn preview(
        &self,
        change: &Change,
        has_others: bool,
        start: Instant,
    ) -> Result<Outcome, Problem> {
        let (inventory, id) = (&self.inventory, &change.resource);
        let (plane, catalog) = (
            inventory.plane(Some(&id.control_plane))?,
            inventory.require_loaded(&id.control_plane)?,
        );
        let Some(product) = catalog.get(&id.product) else {
            return Ok(Ok(Preview::absent("the product is no longer in the catalog")));
        };
        if change.action() == Action::Delete {
            let report = inventory.report(id);
            let stale = inventory
                .watch_state(id)
                .stale_reason()
                .or(report.as_ref().and_then(|it| it.stale.clone()));
            let is_pruned = remains::after_deleting(inventory, id).is_pruned();
            return Ok(Ok(preview::of_deletion(
                report.as_ref().map(|it| &it.tree),
                is_pruned,
                stale,
            )));
        }
        if product.shape == Shape::Plain {
            return Ok(Ok(Preview::absent(format!(
                "a {} has no Composition, so its own fields say all",
                product.kind
            ))));
        }
        let Some(functions) = self.functions.get(&plane.name) else {
            return Ok(Ok(self.without_functions(plane, &catalog, product, change)));
        };
        let host = Surroundings::new(functions, &catalog, Objects::Cluster(plane)).since(start);
        // The sandbox's parts are not those of the Composition.
        let live = inventory.live(id).filter(|_| host.sees_cluster());
        let (old, new) = self.sides(product, change);
        let side = |object| Side { host: &host, catalog: &catalog, object };
        // Without the live object, its parts would all seem new, and none could be lost.
        let unseen = inventory
            .watch_state(id)
            .stale_reason()
            .filter(|_| change.old.is_some() && live.is_none());
        let has_unknown = !change.source.unknown.is_empty();
        let mut preview = match preview::preview(old.map(side), side(new), live).await {
            Ok(preview) => preview,
            Err(Refusal { words, has_lacked }) if has_unknown || has_lacked && has_others => {
                failed(format!("with what exists and is known now, a function says \"{words}\""))
            }
            Err(Refusal { words, .. }) => {
                return Ok(Err(Fault::new("spec", Code::FunctionRefused, words)));
            }
        };
        if has_unknown {
            preview.add_gap("some of its values are not known before it is delivered");
        }
        if unseen.is_some() && host.sees_cluster() {
            preview.add_gap("the resource cannot be read on the cluster");
            preview.failed = true;
        }
        Ok(Ok(preview))
    }

    fn without_functions(
        &self,
        plane: &ControlPlane,
        catalog: &Catalog,
        product: &Product,
        change: &Change,
    ) -> Preview {
        if !plane.is_simulated() {
            return Preview::absent(format!("no functions are configured for {}", plane.name));
        }
        let (old, new) = self.sides(product, change);
        let parts = |object| sandbox::parts_of(&change.resource, product.shape, &object);
        preview::simulated(old.map(parts), &parts(new), catalog.immutable_fields())
    }

    /// The resource as the cluster holds it before the change, and after.
    fn sides(&self, product: &Product, change: &Change) -> (Option<Value>, Value) {
        let (Change { resource, new, .. }, old) = (change, change.previous_on_cluster());
        let live = self.inventory.live(resource);
        let placed = |mut object: Value| {
            FieldPath::from("metadata.namespace")
                .set(&mut object, resource.namespace.clone().map(Into::into));
            object
        };
        let after = product.effective(new, old, live.as_ref());
        (old.map(|it| placed(product.stored(it, live.as_ref()))), placed(after))
    }
}

fn failed(why: String) -> Preview {
    Preview { failed: true, ..Preview::of(PreviewSource::Functions, Vec::new(), &[why]) }
}
