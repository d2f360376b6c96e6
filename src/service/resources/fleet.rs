//! The inventory in numbers.

use std::collections::BTreeMap;

use super::listing::ResourceFilter;
use super::lookup::Resources;
use crate::inventory::Cohort;
use crate::model::{Caller, Health, Problem};

/// How many resources there are of each health.
pub type Tally = BTreeMap<Health, usize>;
/// A tally for each value of one attribute, and one for the resources that lack it.
pub type Tallies = BTreeMap<Option<String>, Tally>;

#[derive(Debug, Default)]
pub struct Fleet {
    pub all: Tally,
    pub by_region: Tallies,
    pub by_product: Tallies,
    pub by_owner: Tallies,
}

impl Resources {
    /// Counts what [`Self::list`] would list, over all of its pages.
    pub async fn fleet(&self, caller: &Caller, filter: &ResourceFilter) -> Result<Fleet, Problem> {
        self.find_resources(caller, filter, |found| {
            let mut fleet = Fleet::default();
            let counted = found.iter().map(|it| (it.cohort, it.count()));
            for (Cohort { scope, region, health, .. }, count) in
                counted.filter(|(_, count)| *count > 0)
            {
                let tallies = [
                    &mut fleet.all,
                    fleet.by_region.entry(region.clone()).or_default(),
                    fleet.by_product.entry(Some(scope.product.to_string())).or_default(),
                    fleet.by_owner.entry(scope.owner.clone()).or_default(),
                ];
                for tally in tallies {
                    *tally.entry(*health).or_default() += count;
                }
            }
            fleet
        })
        .await
    }
}
