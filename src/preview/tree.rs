//! The preview of a deletion, which takes no function: all that the tree has goes.

use crate::health::{Found, Link, Node, Tree};
use crate::model::{PartAction, PartChange, Preview, PreviewSource};

/// `is_pruned` is false where the resource stays on the cluster. `stale` is why the tree may be
/// out of date.
pub fn of_deletion(tree: Option<&Tree>, is_pruned: bool, stale: Option<String>) -> Preview {
    let mut gaps = Vec::from_iter(
        stale.map(|why| format!("the view of the cluster may be out of date: {why}")),
    );
    let (mut parts, mut within) = (Vec::new(), Vec::<Option<String>>::new());
    for node in tree.into_iter().flat_map(|it| &it.nodes) {
        let role = node.object().and_then(|it| it.role.as_deref().map(str::to_owned));
        within.resize(node.depth, None);
        let is_managed = node.object().is_some_and(|it| it.external.is_some());
        let is_listed = match &node.found {
            _ if node.link == Link::Wrapped => false,
            Found::Missing | Found::NotServed => false,
            // The resource itself, or the composite of a claim.
            Found::Object(_) => role.is_some() && node.depth > 0 || is_managed,
            Found::NotInspected => true,
            Found::Loading | Found::NotInDump | Found::Unreadable(_) => {
                gaps.push(format!(
                    "a {} cannot be read, so it may be orphaned or have parts",
                    node.id.kind
                ));
                true
            }
        };
        if is_listed {
            parts.push(removal(
                node,
                role.as_deref(),
                within.iter().flatten().cloned().collect(),
                is_pruned,
            ));
        }
        within.push(role.filter(|_| node.depth > 0));
    }
    Preview::of(PreviewSource::Tree, parts, &gaps)
}

fn removal(node: &Node, role: Option<&str>, within: Vec<String>, is_pruned: bool) -> PartChange {
    let stays = !is_pruned || node.is_orphaned_on_delete();
    PartChange {
        action: if stays { PartAction::Orphan } else { PartAction::Delete },
        // Only the object itself knows its name in the Composition, and a Secret is not read.
        name: role.unwrap_or(&node.id.name).to_owned(),
        within,
        api_version: node.id.api_version.to_string(),
        kind: node.id.kind.to_string(),
        namespace: node.id.namespace.clone(),
        external_name: node.external_name().map(str::to_owned),
        fields: Vec::new(),
        withheld: false,
    }
}
