//! What a tree's managed resources have seen in the cloud, before they may change it.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Mismatch, Node, Tree};
use crate::model::{ObjectRef, ResourceId};

/// How the cloud differs from a spec that only observes it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
pub struct Observation {
    /// What would be changed once the resource is managed.
    pub differences: Vec<CloudDifference>,
    /// The parts with settings that could not be compared. Those would be enforced too.
    pub uncompared: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct CloudDifference {
    pub part: ObjectRef,
    #[serde(flatten)]
    pub mismatch: Mismatch,
}

impl fmt::Display for CloudDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mismatch { field, wanted, reported, .. } = &self.mismatch;
        write!(f, "{field} of {} from {reported} to {wanted}", self.part)
    }
}

impl Tree {
    pub fn managed_resources(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|it| it.external().is_some())
    }

    /// It has many readers, so it tells nothing of a part in another namespace than the root's.
    pub fn observation(&self) -> Observation {
        let mut seen = Observation::default();
        for object in self.managed_resources().filter_map(Node::object) {
            if object.id.namespace.is_some() && object.id.namespace != self.root().id.namespace {
                seen.uncompared.push(format!("a {} in another namespace", object.id.kind));
                continue;
            }
            let reported = object.cloud.mismatches.iter().filter(|it| !it.is_blank).cloned();
            let part = || ObjectRef::clone(&object.id);
            seen.differences
                .extend(reported.map(|it| CloudDifference { part: part(), mismatch: it }));
            seen.uncompared
                .extend((!object.cloud.unreported.is_empty()).then(|| part().to_string()));
        }
        seen
    }
}

impl Node {
    /// As all who may read the resource can be told of it: unnamed, if it is in another namespace.
    pub fn name_for(&self, resource: &ResourceId) -> String {
        match self.external_name() {
            _ if self.id.namespace.is_some() && self.id.namespace != resource.namespace => {
                format!("a {} in another namespace", self.id.kind)
            }
            Some(external) if external != self.id.name => format!("{} ({external})", self.id),
            _ => self.id.to_string(),
        }
    }

    pub fn is_observed(&self) -> bool {
        self.external().is_some_and(|it| it.is_observed)
    }

    /// The identities under which another managed resource would have the same cloud resource.
    pub fn possible_identities(&self) -> impl Iterator<Item = u64> {
        let namespace = self.id.namespace.as_deref();
        self.external().into_iter().flat_map(move |it| [it.identity(namespace), it.mark]).flatten()
    }

    /// Whether both have one external name and one kind, be that namespaced or not.
    pub fn is_namesake_of(&self, other: &Self) -> bool {
        let kind = |it: &Self| (it.id.group().replace(".m.", "."), it.id.kind.clone());
        self.external_name().is_some()
            && self.external_name() == other.external_name()
            && kind(self) == kind(other)
    }
}
