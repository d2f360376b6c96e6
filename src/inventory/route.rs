//! The parts that a branch is rendered in, and the routes from each to what applies it.
//!
//! A folder that Flux or Argo CD reads file by file, and a kustomization that only lists, give the
//! sum of their parts. So each part is rendered once and by itself, and a commit costs what it
//! changes, however large the delivery.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::delivery::{Deliveries, Delivery, File, Kustomization, Role, Tree, path};

/// Bounds the walk where kustomizations include each other by very many paths.
const MOST_STEPS: usize = 100_000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    /// A file, or the folder of a kustomization that takes the program.
    Path(Arc<str>),
    /// By its id: one that a program has to render whole.
    Delivery(Arc<str>),
}

#[derive(Debug, Clone, Default)]
pub struct Route {
    /// None where no known delivery reaches the unit.
    pub delivery: Option<Arc<Delivery>>,
    /// The folders of the kustomizations that list it, from the innermost.
    pub via: Vec<String>,
    /// The namespace that those give it.
    pub namespace: Option<String>,
}

impl Unit {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Path(path) => Some(path),
            Self::Delivery(_) => None,
        }
    }
}

impl Route {
    pub fn root<'a>(&'a self, unit: &'a Unit) -> &'a str {
        let (Unit::Path(own) | Unit::Delivery(own)) = unit;
        self.delivery.as_ref().map(|it| &it.id).or(self.via.last()).map_or(own, String::as_str)
    }

    /// The routes up from a file or a kustomization's folder. One that meets a kustomization or a
    /// delivery which a program renders is not among them: that is a unit itself.
    pub fn all(tree: &Tree, deliveries: &Deliveries, node: &str) -> Vec<Self> {
        let (mut pending, mut routes) = (vec![Self::default()], Vec::new());
        for _ in 0..MOST_STEPS {
            let Some(route) = pending.pop() else { break };
            let node = route.via.last().map_or(node, String::as_str);
            let mut is_read = false;
            for (outer, role) in tree.referrers(node) {
                is_read = true;
                if role == Role::Resource
                    && outer.only_lists
                    && route.via.iter().all(|it| it != outer.folder())
                {
                    let via = [&route.via[..], &[outer.folder().to_owned()]].concat();
                    let namespace =
                        outer.namespace().map(str::to_owned).or_else(|| route.namespace.clone());
                    pending.push(Self { delivery: None, via, namespace });
                }
            }
            for delivery in deliveries.around(node).filter(|it| it.reads(tree, node)) {
                is_read = true;
                if !delivery.is_rendered_whole() {
                    routes.push(Self { delivery: Some(delivery.clone()), ..route.clone() });
                }
            }
            if !is_read && stands_alone(tree, node) {
                routes.push(route);
            }
        }
        routes
    }
}

/// Whether something that nothing reads is read by itself.
fn stands_alone(tree: &Tree, node: &str) -> bool {
    let is_manifest = |file: &Arc<File>| {
        file.link.is_none() && File::is_data(node) && !Kustomization::is_named(node)
    };
    let is_whole = tree
        .file(node)
        .map_or_else(|| tree.kustomization(node).is_some_and(|it| it.can_be_root()), is_manifest);
    is_whole && !tree.is_template(node)
}

/// The units whose routes may have changed.
pub(super) struct Affected<'a> {
    pub tree: &'a Tree,
    pub units: BTreeSet<Unit>,
    entered: BTreeSet<String>,
}

impl<'a> Affected<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, units: BTreeSet::new(), entered: BTreeSet::new() }
    }

    pub fn add(&mut self, node: &str) {
        self.units.insert(Unit::Path(node.into()));
    }

    /// A node, and all whose routes lead through it.
    pub fn add_with_listed(&mut self, node: &str) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            self.add(node);
            let lister = self
                .tree
                .kustomization(node)
                .filter(|it| it.only_lists && self.entered.insert(node.to_owned()));
            pending.extend(lister.into_iter().flat_map(|it| it.named(Role::Resource)));
        }
    }

    pub fn add_folder(&mut self, folder: &str) {
        for file in self.tree.below(folder) {
            match Kustomization::is_named(file) {
                true => self.add_with_listed(path::parent(file)),
                false if File::is_data(file) => self.add(file),
                false => {}
            }
        }
    }
}
