//! Resolves the paths that modules mention to the modules that define them.

use std::collections::BTreeSet;

use super::modules::{Segments, Tree};

pub struct Import<'a> {
    pub from: &'a [String],
    /// The module that the path names, which may only re-export the item.
    pub named: Segments,
    pub defining: Segments,
    /// None if the path ends at a module.
    pub item: Option<String>,
}

type Definition = (Segments, Option<String>);

/// The names that are being looked up. `use anyhow::anyhow` and mutual globs lead back to one.
type Lookups = BTreeSet<(Segments, String)>;

/// All imports within the crate.
pub fn all(tree: &Tree) -> Vec<Import<'_>> {
    let mut imports = Vec::new();
    for (from, module) in &tree.modules {
        for path in &module.mentioned {
            if let Some((defining, item)) = resolve(tree, from, path, &mut Lookups::new()) {
                imports.push(Import { from, named: descend(tree, from, path).0, defining, item });
            }
        }
    }
    imports
}

/// Walks the segments that are modules, and gives the last of those with the rest of the path.
fn descend<'a>(tree: &Tree, from: &[String], mut path: &'a [String]) -> (Segments, &'a [String]) {
    let mut at = from.to_vec();
    while let [segment, rest @ ..] = path {
        match segment.as_str() {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ => {
                let (here, child) = (&tree.modules[&at], [&at, &path[..1]].concat());
                // A function may have the name of a module.
                let is_item = here.defined.contains(segment) || here.used.contains_key(segment);
                if !tree.modules.contains_key(&child) || (rest.is_empty() && is_item) {
                    break;
                }
                at = child;
            }
        }
        path = rest;
    }
    (at, path)
}

/// None for what another crate defines.
fn resolve(
    tree: &Tree,
    from: &[String],
    path: &[String],
    open: &mut Lookups,
) -> Option<Definition> {
    let (at, rest) = descend(tree, from, path);
    let Some(name) = rest.first() else { return Some((at, None)) };
    let module = &tree.modules[&at];
    if name == "*" || module.defined.contains(name) {
        return Some((at, Some(name.clone())));
    }
    if !open.insert((at.clone(), name.clone())) {
        return None;
    }
    if let Some(used) = module.used.get(name) {
        return resolve(tree, &at, &[used, &rest[1..]].concat(), open);
    }
    let through_glob = module.globs.iter().find_map(|glob| {
        let (source, None) = resolve(tree, &at, glob, &mut open.clone())? else { return None };
        resolve(tree, &source, rest, open)
    });
    // A name that is found nowhere, in a module that the path spells out, comes from a macro there.
    let is_spelled_out = rest.len() < path.len();
    through_glob.or_else(|| is_spelled_out.then(|| (at, Some(name.clone()))))
}
