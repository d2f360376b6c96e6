//! Which resources have parts that stand for one and the same cloud resource.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::health::{Node, Tree};
use crate::model::{ObjectRef, ResourceId, SharedIdentity};

/// Ordered so that the parts with one identity are together, and those that delete it come first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Holder {
    identity: u64,
    is_orphaned: bool,
    /// No entry has `None`, which only marks where an identity begins.
    place: Option<(Arc<ObjectRef>, Arc<ResourceId>)>,
}

#[derive(Default)]
pub(super) struct Identities(BTreeSet<Holder>);

impl Identities {
    /// Has `root` hold the identities of `new`, and no longer those of `old`. Gives the other
    /// resources for which that may change something.
    pub fn reindex(
        &mut self,
        root: &Arc<ResourceId>,
        old: Option<&Tree>,
        new: Option<&Tree>,
    ) -> Vec<Arc<ResourceId>> {
        let [old, new] = [old, new].map(|tree| {
            let nodes = tree.into_iter().flat_map(|it| &it.nodes);
            nodes.filter_map(|it| Holder::of(root, it)).collect::<BTreeSet<_>>()
        });
        let mut concerned = Vec::new();
        for holder in old.difference(&new) {
            concerned.extend(self.relying_on(holder));
            self.0.remove(holder);
        }
        for holder in new.difference(&old) {
            self.0.insert(holder.clone());
            concerned.extend(self.relying_on(holder));
        }
        concerned.retain(|it| it != root);
        concerned
    }

    /// Two parts that both leave the cloud resource behind cannot harm each other.
    pub fn shared_by(&self, node: &Node) -> Option<SharedIdentity> {
        let (identity, object) = (node.identity()?, node.object()?);
        let is_orphaned = node.is_orphaned_on_delete();
        // Two trees may have one object, in different API versions.
        let is_another = |it: &ObjectRef| *it != *object.id && it.key() != object.id.key();
        let other = self.holders(identity).find(|it| it.object().is_some_and(is_another));
        let (_, with) = other.filter(|it| !(is_orphaned && it.is_orphaned))?.place.as_ref()?;
        Some(SharedIdentity {
            part: node.id.to_string(),
            external_name: node.external_name()?.to_owned(),
            is_orphaned,
            with: (**with).clone(),
        })
    }

    pub fn managers(&self, identity: u64) -> impl Iterator<Item = &ResourceId> {
        self.holders(identity).filter_map(|it| it.place.as_ref()).map(|(_, root)| &**root)
    }

    fn holders(&self, identity: u64) -> impl Iterator<Item = &Holder> {
        let first = Holder { identity, is_orphaned: false, place: None };
        self.0.range(first..).take_while(move |it| it.identity == identity)
    }

    /// Each part is compared with the first other one, so only the first few matter to all.
    fn relying_on(&self, holder: &Holder) -> Vec<Arc<ResourceId>> {
        let all = || self.holders(holder.identity);
        if !all().take(3).any(|it| it == holder) {
            return Vec::new();
        }
        all().filter_map(|it| it.place.as_ref()).map(|(_, root)| root.clone()).collect()
    }
}

impl Holder {
    fn of(root: &Arc<ResourceId>, node: &Node) -> Option<Self> {
        Some(Self {
            identity: node.identity()?,
            is_orphaned: node.is_orphaned_on_delete(),
            place: Some((node.object()?.id.clone(), root.clone())),
        })
    }

    fn object(&self) -> Option<&ObjectRef> {
        self.place.as_ref().map(|(object, _)| &**object)
    }
}
