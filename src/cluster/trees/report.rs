//! The result of judging one tree.

use std::sync::Arc;

use jiff::Timestamp;

use crate::health::Tree;
use crate::model::{Packed, SharedIdentity};

/// How a resource was doing when it was last judged.
#[derive(Debug)]
pub struct Report {
    pub tree: Tree,
    /// The root as it was last seen.
    pub root: Arc<Packed>,
    /// Why a part may be out of date.
    pub stale: Option<String>,
    /// The root is in the tree of another resource too, which made it or has claimed it.
    pub is_part: bool,
    /// Its parts whose cloud resource another managed resource has too.
    pub shared: Vec<SharedIdentity>,
    /// Since when it has been ready with these very objects.
    pub(super) steady_since: Option<Timestamp>,
}

impl Report {
    /// The root, unless only parts are left.
    pub fn live(&self) -> Option<&Arc<Packed>> {
        self.tree.root().object().map(|_| &self.root)
    }

    /// Whether nobody who follows the resource would see a difference.
    pub(super) fn says_the_same_as(&self, other: &Self) -> bool {
        let (one, two) = (&self.tree, &other.tree);
        let mismatches = |tree: &Tree| {
            tree.nodes
                .iter()
                .filter_map(|it| it.object())
                .map(|it| it.cloud.mismatches.len())
                .sum::<usize>()
        };
        (&one.status, &self.stale, self.is_part, one.is_loading(), mismatches(one))
            == (&two.status, &other.stale, other.is_part, two.is_loading(), mismatches(two))
            && self.shared == other.shared
            && one.has_shape_of(two)
            && one.nodes.iter().zip(&two.nodes).all(|(one, two)| one.status == two.status)
    }
}
