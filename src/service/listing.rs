//! Finding resources in the inventory, and listing them a page at a time.

use std::cmp::Reverse;

use serde::Deserialize;
use utoipa::ToSchema;

use super::{Resource, Service};
use crate::model::{Caller, Health, Page, Paging, Problem, ResourceId};
use crate::policy::Right;

/// In a filter, asks for the resources that have no such value.
const NONE: &str = "-";

#[derive(Debug, Default)]
pub struct ResourceFilter {
    pub control_plane: Option<String>,
    pub product: Option<String>,
    pub namespace: Option<String>,
    pub owner: Option<String>,
    pub region: Option<String>,
    pub health: Option<Health>,
    /// Words that must all occur, in any letter case.
    pub search: Option<String>,
    pub order: Order,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Order {
    #[default]
    Id,
    Health,
}

/// Where a resource stands in a list.
type Place = (Reverse<Option<Health>>, ResourceId);

impl Order {
    fn rank(self, resource: &Resource) -> Reverse<Option<Health>> {
        Reverse(matches!(self, Self::Health).then_some(resource.status.health))
    }

    fn cursor(self, resource: &Resource) -> String {
        match self {
            Self::Id => resource.id.key(),
            Self::Health => format!("{} {}", resource.status.health, resource.id.key()),
        }
    }

    fn place(self, cursor: &str) -> Option<Place> {
        let (health, key) = match self {
            Self::Id => (None, cursor),
            Self::Health => {
                let (health, key) = cursor.split_once(' ')?;
                (Some(health.parse().ok()?), key)
            }
        };
        Some((Reverse(health), ResourceId::from_key(key)?))
    }
}

impl Service {
    pub fn resources(
        &self,
        caller: &Caller,
        filter: &ResourceFilter,
        paging: &Paging,
    ) -> Result<Page<Resource>, Problem> {
        let order = filter.order;
        let mut matching = self.matching_resources(caller, filter)?;
        let after = paging.after(|cursor| order.place(cursor))?;
        // The sort is stable, and they come in the order of their ids.
        matching.sort_by_key(|it| order.rank(it));
        let total = matching.len();
        let following = matching.into_iter().filter(|it| {
            after.as_ref().is_none_or(|(rank, id)| (order.rank(it), &it.id) > (*rank, id))
        });
        Ok(paging.page(following, total, |last| order.cursor(last)))
    }

    pub(super) fn matching_resources(
        &self,
        caller: &Caller,
        filter: &ResourceFilter,
    ) -> Result<Vec<Resource>, Problem> {
        self.access.require_somewhere(caller, Right::Read)?;
        let product =
            self.product_filter(filter.control_plane.as_deref(), filter.product.as_deref())?;
        let planes = self.loaded_planes(filter.control_plane.as_deref())?;
        let search = filter.search.as_deref().map(str::to_lowercase);

        let ids = planes.into_iter().flat_map(|plane| match &product {
            Some(product) => self.estate.names_of(plane, product).into_iter().collect(),
            None => self.estate.names(plane),
        });
        Ok(ids
            .filter(|id| admits(filter.namespace.as_deref(), id.namespace.as_deref()))
            .filter_map(|id| self.estate.root(&id))
            .filter(|it| admits(filter.owner.as_deref(), it.owner.as_deref()))
            .filter(|it| admits(filter.region.as_deref(), it.region.as_deref()))
            .filter(|it| filter.health.is_none_or(|health| health == it.status.health))
            .filter(|it| search.as_deref().is_none_or(|words| mentions(it, words)))
            .filter(|it| self.access.allows(caller, Right::Read, &it.scope()))
            .collect())
    }
}

fn admits(wanted: Option<&str>, value: Option<&str>) -> bool {
    wanted.is_none_or(|it| it == value.unwrap_or(NONE))
}

fn mentions(resource: &Resource, words: &str) -> bool {
    let [owner, region] = [&resource.owner, &resource.region].map(|it| it.as_deref().unwrap_or(""));
    let text = format!("{} {owner} {region}", resource.id).to_lowercase();
    words.split_whitespace().all(|word| text.contains(word))
}
