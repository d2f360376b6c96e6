//! The chains of kustomizations that lead down to a file.

use std::sync::Arc;

use super::Tree;
use super::kustomization::{Kustomization, Role};
use super::settings::given;

/// Bounds a walk where kustomizations include each other by very many paths.
const MOST_STEPS: usize = 100_000;

/// A file, and the nested kustomizations that include it.
#[derive(Debug, Clone)]
pub struct IncludeChain {
    /// From the innermost.
    pub kustomizations: Vec<Arc<Kustomization>>,
    pub file: String,
}

impl IncludeChain {
    /// Every chain from these files and folders down to a file.
    pub fn all(tree: &Tree, nodes: impl IntoIterator<Item = String>) -> Vec<Self> {
        let start = |file| Self { kustomizations: Vec::new(), file };
        let (mut pending, mut chains) = (Vec::from_iter(nodes.into_iter().map(start)), Vec::new());
        for _ in 0..MOST_STEPS {
            let Some(Self { mut kustomizations, file }) = pending.pop() else { break };
            let Some(file) = tree.resolve(&file) else { continue };
            match tree.kustomization(&file) {
                None => chains.push(Self { kustomizations, file }),
                Some(next) if kustomizations.iter().any(|it| it.path == next.path) => {}
                Some(next) => {
                    kustomizations.insert(0, next.clone());
                    let inner = next.named(Role::Resource).chain(next.named(Role::Component));
                    pending.extend(inner.map(|it| Self {
                        kustomizations: kustomizations.clone(),
                        file: it.to_owned(),
                    }));
                }
            }
        }
        chains
    }

    /// The namespace that its kustomizations set. The outermost wins.
    pub fn namespace(&self) -> Option<&str> {
        self.kustomizations.iter().rev().find_map(|it| it.namespace())
    }

    /// A name with the prefixes and suffixes of its kustomizations.
    pub fn name(&self, written: &str) -> String {
        self.kustomizations.iter().fold(written.to_owned(), |name, it| {
            let [prefix, suffix] =
                ["namePrefix", "nameSuffix"].map(|key| given(&it.object[key]).unwrap_or(""));
            format!("{prefix}{name}{suffix}")
        })
    }
}
