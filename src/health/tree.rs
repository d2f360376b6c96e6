//! A resource and all that it is made of.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::cloud::Mismatch;
use super::cloud_state::Meaning;
use super::external::External;
use super::{Object, Warning};
use crate::model::{Baseline, Health, ObjectRef, Status};

const DEEPEST: usize = 32;
const MOST_WARNINGS: usize = 10;

/// Where a tree's objects come from: the watches of a cluster, or a dump.
pub trait Objects {
    /// It is never asked for a Secret.
    fn find(&mut self, id: &ObjectRef) -> Found;

    fn warnings(&self, about: &ObjectRef) -> Vec<Warning>;

    /// Those that name this one as their owner, where that is known.
    fn owned_by(&self, _owner: &ObjectRef) -> Vec<ObjectRef> {
        Vec::new()
    }
}

#[derive(Debug, Clone)]
pub enum Found {
    Object(Arc<Object>),
    Missing,
    /// The cluster has no such kind, or not in this version.
    NotServed,
    /// A Secret, or what an Object wraps and has not reported on.
    NotInspected,
    /// The first list of its kind is under way.
    Loading,
    NotInDump,
    /// It cannot be read, for this reason.
    Unreadable(String),
}

/// How a node hangs from the one above it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Part,
    Wrapped,
    /// It was a part, and has yet to go: an update dropped it, or what it belonged to is gone.
    Former,
}

#[derive(Debug, Clone)]
pub struct Node {
    /// As a rule its object's own.
    pub id: Arc<ObjectRef>,
    pub depth: usize,
    pub link: Link,
    pub found: Found,
    /// The newest first.
    pub warnings: Vec<Warning>,
    /// Of this object alone.
    pub status: Status,
    /// Another managed resource stands for the same cloud resource.
    pub is_shared: bool,
    /// A composite that is bound to another claim, and so is no part of this tree.
    is_foreign: bool,
}

#[derive(Debug, Clone)]
pub struct Tree {
    /// The root first, and each node before those below it.
    pub nodes: Vec<Node>,
    pub status: Status,
    /// When the status may change with nothing but time.
    pub due: Option<Timestamp>,
    /// When the root was first seen to be gone.
    pub gone_since: Option<Timestamp>,
    /// When a part was last seen to go.
    pub shrank_at: Option<Timestamp>,
}

impl Node {
    pub fn object(&self) -> Option<&Arc<Object>> {
        match &self.found {
            Found::Object(object) => Some(object),
            _ => None,
        }
    }

    pub(super) fn ready_since(&self) -> Option<Timestamp> {
        self.object()?.condition("Ready").filter(|it| it.holds())?.last_transition_time
    }

    pub fn external_name(&self) -> Option<&str> {
        self.external()?.name.as_deref()
    }

    /// Whether it is a managed resource whose policies leave its cloud resource behind.
    pub fn is_orphaned_on_delete(&self) -> bool {
        self.external().is_some_and(|it| it.is_orphaned)
    }

    /// Equal for two managed resources that manage one cloud resource.
    pub fn identity(&self) -> Option<u64> {
        self.external().filter(|it| !it.is_observed)?.identity(self.id.namespace.as_deref())
    }

    /// As [`Self::identity`], but taking ProviderConfigs of one name to lead to one account.
    pub fn likely_identity(&self) -> Option<u64> {
        self.external().filter(|it| !it.is_observed)?.mark
    }

    /// What an Object wraps is that Object's cloud resource, and has none of its own here.
    pub(super) fn external(&self) -> Option<&External> {
        self.object().filter(|_| self.link != Link::Wrapped)?.external.as_ref()
    }

    /// Whether nothing refers to it any more, and it is here only because it once existed.
    pub(super) fn is_remembered(&self) -> bool {
        self.link == Link::Former && self.depth == 1
    }
}

impl Tree {
    /// Follows the references from `root`. `former` are the parts that it had when last seen.
    /// The status is unknown until a [`super::Judge`] has been over it.
    pub fn grow(
        root: ObjectRef,
        found: Found,
        former: &[ObjectRef],
        objects: &mut impl Objects,
    ) -> Self {
        let is_leaving = match &found {
            Found::Object(root) => root.deletion.is_some(),
            _ => true,
        };
        let mut walk = Walk { objects, seen: HashSet::from([root.key()]), nodes: Vec::new() };
        walk.add(root, found, 0, Link::Part);
        for id in former {
            let found = match walk.find(id) {
                None | Some(Found::Missing | Found::NotInspected) => continue,
                // Somebody has cut it loose in order to keep it.
                Some(Found::Object(it)) if !is_leaving && !it.is_owned && it.deletion.is_none() => {
                    continue;
                }
                Some(found) => found,
            };
            walk.add(id.clone(), found, 1, Link::Former);
        }
        walk.nodes.shrink_to_fit();
        if let Found::Object(root) = &mut walk.nodes[0].found
            && let Some(root) = Arc::get_mut(root)
        {
            root.parts = Box::default();
        }
        Self {
            nodes: walk.nodes,
            status: Health::Unknown.into(),
            due: None,
            gone_since: None,
            shrank_at: None,
        }
    }

    pub fn root(&self) -> &Node {
        &self.nodes[0]
    }

    /// The nodes below the one at `index`.
    pub fn below(&self, index: usize) -> &[Node] {
        let rest = &self.nodes[index + 1..];
        &rest[..rest.iter().take_while(|it| it.depth > self.nodes[index].depth).count()]
    }

    /// The parts that exist on this cluster, or may. They are what a deletion has to wait for.
    pub fn parts(&self) -> impl Iterator<Item = &Node> {
        self.below(0).iter().filter(|it| match &it.found {
            _ if it.link == Link::Wrapped || it.is_foreign => false,
            Found::NotInspected => false,
            Found::NotServed => it.is_remembered(),
            _ => true,
        })
    }

    pub(super) fn leaving_since(&self) -> Option<Timestamp> {
        self.root().object().and_then(|it| Some(it.deletion.as_ref()?.since)).or(self.gone_since)
    }

    pub fn is_loading(&self) -> bool {
        self.nodes.iter().any(|it| matches!(it.found, Found::Loading))
    }

    /// Whether it has the same objects as `other`, each with the same spec.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        fn shape(node: &Node) -> (&ObjectRef, Option<i64>) {
            (&node.id, node.object().and_then(|it| it.generation))
        }
        self.nodes.iter().map(shape).eq(other.nodes.iter().map(shape))
    }

    /// Whether `before` had a part that has gone since.
    pub fn has_lost_a_part_of(&self, before: &Self) -> bool {
        let present = |tree: &Self| tree.parts().filter(|it| it.object().is_some()).count();
        present(self) < present(before)
    }

    /// When a condition of one of its objects last changed.
    pub fn last_transition(&self) -> Option<Timestamp> {
        let conditions = self.nodes.iter().filter_map(Node::object).flat_map(|it| &it.conditions);
        let of_readiness = conditions.filter(|it| ["Ready", "Synced"].contains(&it.kind.as_str()));
        of_readiness.filter_map(|it| it.last_transition_time).max()
    }

    /// The objects at the ends of the tree that are on their way, and report no trouble.
    pub fn at_work(&self) -> impl Iterator<Item = &Node> {
        let is_unwell = |it: &Node| {
            it.link != Link::Wrapped && it.object().is_some() && it.status.health != Health::Ready
        };
        let ends =
            self.nodes.iter().enumerate().filter(move |(index, it)| {
                is_unwell(it) && !self.below(*index).iter().any(is_unwell)
            });
        let is_under_way = |it: &Node| {
            let state = it.object().and_then(|it| it.state.as_ref());
            it.status.health == Health::Progressing
                && state.is_some_and(|it| it.meaning == Meaning::UnderWay)
        };
        ends.map(|(_, it)| it).filter(move |it| it.status.diagnosis.is_none() || is_under_way(it))
    }

    /// What differs in each managed resource now, and so is none of a later update's business.
    pub fn baselines(&self) -> impl Iterator<Item = (String, Baseline)> {
        let parts = self.nodes.iter().filter(|it| it.link == Link::Part).filter_map(Node::object);
        parts.filter(|it| it.external.is_some()).map(|it| {
            let settled = it.cloud.mismatches.iter().filter(|it| it.awaited_since.is_none());
            (
                it.id.key(),
                Baseline {
                    generation: it.generation,
                    mismatches: settled.map(|it| it.mark.clone()).collect(),
                    unreported: it.cloud.unreported.iter().map(|it| it.mark).collect(),
                    is_blank: !it.cloud.has_reported,
                },
            )
        })
    }

    /// The mismatches that changes since the baselines have brought.
    pub(super) fn mismatches_since<'a>(
        &'a self,
        baselines: &'a BTreeMap<String, Baseline>,
    ) -> impl Iterator<Item = (&'a Object, &'a Mismatch)> {
        self.nodes.iter().filter_map(Node::object).flat_map(|object| {
            let baseline = baselines
                .get(&object.id.key())
                .filter(|it| !it.is_blank && it.generation != object.generation);
            let is_new = move |it: &&Mismatch| {
                baseline.is_some_and(|before| !before.mismatches.contains(&it.mark))
            };
            object.cloud.mismatches.iter().filter(is_new).map(|it| (&**object, it))
        })
    }
}

struct Walk<'a, O> {
    objects: &'a mut O,
    seen: HashSet<String>,
    nodes: Vec<Node>,
}

impl<O: Objects> Walk<'_, O> {
    /// None for one that the tree already has.
    fn find(&mut self, id: &ObjectRef) -> Option<Found> {
        if !self.seen.insert(id.key()) {
            return None;
        }
        let found = if id.is_secret() { Found::NotInspected } else { self.objects.find(id) };
        match &found {
            // A reference may give a namespace to an object that has none.
            Found::Object(it) if it.id.key() != id.key() && !self.seen.insert(it.id.key()) => None,
            _ => Some(found),
        }
    }

    fn add(&mut self, mut id: ObjectRef, found: Found, depth: usize, link: Link) {
        let object = match &found {
            Found::Object(object) => Some(object.clone()),
            _ => None,
        };
        if let Some(object) = object.as_ref().filter(|_| link != Link::Wrapped) {
            id.namespace.clone_from(&object.id.namespace);
        }
        let warnings = match (&found, link) {
            (Found::Object(_) | Found::NotInDump, Link::Part | Link::Former) => {
                self.warnings(&id, object.as_deref())
            }
            _ => Vec::new(),
        };
        let shared = object.as_ref().map(|it| it.id.clone()).filter(|it| **it == id);
        let id = shared.unwrap_or_else(|| Arc::new(id));
        self.nodes.push(Node {
            id,
            depth,
            link,
            found,
            warnings,
            status: Health::Unknown.into(),
            is_shared: false,
            is_foreign: false,
        });

        // What a wrapped object refers to is on its own cluster, which may not be this one.
        let Some(object) = object.filter(|_| link != Link::Wrapped) else { return };
        if let Some(wrapped) = &object.wrapped {
            let found = wrapped.copy.clone().map_or(Found::NotInspected, Found::Object);
            self.add(wrapped.id.clone(), found, depth + 1, Link::Wrapped);
        }
        for part in object.parts.iter().cloned().chain(self.objects.owned_by(&object.id)) {
            let found = match self.find(&part) {
                None => continue,
                Some(_) if depth >= DEEPEST => {
                    Found::Unreadable(format!("it is more than {DEEPEST} levels down"))
                }
                Some(Found::Object(it)) if is_claimed_by_another(&it, &object) => {
                    self.add_foreign(part, depth + 1, link);
                    continue;
                }
                Some(found) => found,
            };
            self.add(part, found, depth + 1, link);
        }
    }

    fn add_foreign(&mut self, id: ObjectRef, depth: usize, link: Link) {
        let index = self.nodes.len();
        self.add(id, Found::Unreadable("it is bound to another claim".to_owned()), depth, link);
        self.nodes[index].is_foreign = true;
    }

    fn warnings(&self, id: &ObjectRef, object: Option<&Object>) -> Vec<Warning> {
        let uid = object.and_then(|it| it.uid);
        let mut warnings = self.objects.warnings(id);
        warnings.retain(|it| it.uid.zip(uid).is_none_or(|(one, other)| one == other));
        warnings.sort_by_key(|it| Reverse(it.last_seen));
        warnings.truncate(MOST_WARNINGS);
        warnings
    }
}

/// Whoever can write a claim can make it name somebody else's composite.
fn is_claimed_by_another(composite: &Object, parent: &Object) -> bool {
    let claim = composite.binding.as_ref().and_then(|it| it.claim.as_ref());
    let is_claim = parent.binding.as_ref().is_some_and(|it| it.claim.is_none());
    is_claim
        && claim
            .is_some_and(|it| (&it.namespace, &it.name) != (&parent.id.namespace, &parent.id.name))
}
