//! The inventory in numbers.

use std::collections::BTreeMap;

use super::{ResourceFilter, Service};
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

impl Service {
    /// Counts what [`Service::resources`] would list, over all of its pages.
    pub fn fleet(&self, caller: &Caller, filter: &ResourceFilter) -> Result<Fleet, Problem> {
        let mut fleet = Fleet::default();
        for resource in self.matching_resources(caller, filter)? {
            let tallies = [
                &mut fleet.all,
                fleet.by_region.entry(resource.region).or_default(),
                fleet.by_product.entry(Some(resource.id.product)).or_default(),
                fleet.by_owner.entry(resource.owner).or_default(),
            ];
            for tally in tallies {
                *tally.entry(resource.status.health).or_default() += 1;
            }
        }
        Ok(fleet)
    }
}
