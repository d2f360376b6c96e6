//! A resource's tree, and what is read from it. Whoever may read a resource may see its parts, but
//! for those in a namespace that is not theirs.

use super::Viewer;
use crate::health::{Connection, Link, Node, Tree};
use crate::inventory::Resource;
use crate::model::{Health, Scope};

/// One object of a tree, with those below it.
pub struct Part {
    pub api_version: String,
    pub kind: String,
    pub link: Link,
    pub health: Health,
    /// None when it is withheld.
    pub node: Option<Node>,
    pub children: Vec<Part>,
}

impl Viewer<'_> {
    pub fn tree(&self, resource: &Resource) -> Option<Part> {
        resource.report.as_ref().map(|it| self.part(resource, &it.tree, 0, true))
    }

    pub fn connection(&self, resource: &Resource) -> Option<Connection> {
        let report = resource.report.as_ref().filter(|it| it.live().is_some())?;
        Some(Connection::of(&report.tree, |namespace| self.sees_parts_in(resource, namespace)))
    }

    fn part(&self, resource: &Resource, tree: &Tree, index: usize, is_parent_shown: bool) -> Part {
        let node = &tree.nodes[index];
        let is_shown = match node.link {
            // A wrapped manifest is a piece of its Object, and its namespace may be another cluster's.
            Link::Wrapped => is_parent_shown,
            _ => self.sees_parts_in(resource, node.id.namespace.as_deref()),
        };
        let below =
            (index + 1..).zip(tree.below(index)).filter(|(_, it)| it.depth == node.depth + 1);
        Part {
            api_version: node.id.api_version.clone(),
            kind: node.id.kind.clone(),
            link: node.link,
            health: node.status.health,
            node: is_shown.then(|| node.clone()),
            children: below.map(|(index, _)| self.part(resource, tree, index, is_shown)).collect(),
        }
    }

    fn sees_parts_in(&self, Resource { id, .. }: &Resource, namespace: Option<&str>) -> bool {
        let other = namespace.filter(|it| Some(*it) != id.namespace.as_deref());
        other
            .is_none_or(|it| self.sees(&Scope { namespace: Some(it.to_owned()), ..id.scope(None) }))
    }
}
