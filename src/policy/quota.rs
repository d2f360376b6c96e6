//! How many resources a team may have, and what they may cost.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Patterns;
use crate::model::{Code, ControlPlaneId, Fault, ResourceId, Scope, to_cents};

/// Each team that it names gets the whole of it.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quota {
    #[serde(default)]
    per: Per,
    #[serde(default)]
    owners: Patterns,
    #[serde(default)]
    namespaces: Patterns,
    #[serde(default)]
    products: Patterns,
    #[serde(default)]
    control_planes: Patterns,
    pub max_resources: Option<usize>,
    pub max_monthly_cost: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Per {
    #[default]
    Owner,
    Namespace,
}

/// A team's resources, each with the highest price that it has or is about to have.
#[derive(Debug, Clone, Default)]
pub struct Usage(BTreeMap<ResourceId, Option<f64>>);

impl Usage {
    pub fn add(&mut self, id: &ResourceId, monthly: Option<f64>) {
        let known = self.0.entry(id.clone()).or_default();
        *known = known.iter().copied().chain(monthly).reduce(f64::max);
    }

    pub fn resources(&self) -> usize {
        self.0.len()
    }

    /// Of those that have a price.
    pub fn monthly_cost(&self) -> f64 {
        to_cents(self.0.values().flatten().sum())
    }

    pub fn unpriced(&self) -> usize {
        self.0.values().filter(|it| it.is_none()).count()
    }
}

impl Quota {
    pub fn covers(&self, control_plane: &ControlPlaneId) -> bool {
        self.control_planes.matches(control_plane)
    }

    /// The team that a resource counts for, if it counts. Those with none share one allowance.
    pub fn team_of<'a>(&self, scope: &'a Scope) -> Option<&'a str> {
        let (owner, namespace) = (scope.owner_or_dash(), scope.namespace_or_dash());
        let counts = self.covers(&scope.control_plane)
            && self.products.matches_product(&scope.product)
            && self.namespaces.matches(namespace)
            && self.owners.matches(&owner.to_lowercase());
        counts.then_some(match self.per {
            Per::Owner => owner,
            Per::Namespace => namespace,
        })
    }

    /// A team that is over its limit may still do what does not add to that.
    ///
    /// The faults name the limit and not the usage, of which the caller may read only a part.
    pub fn excess(&self, name: &str, team: &str, before: &Usage, after: &Usage) -> Vec<Fault> {
        let mut faults = Vec::new();
        let hint = "open requests count too; end one, free something, or ask the platform team";
        let mut refuse = |code, limit: String| {
            let message = format!("{team} would have more than {limit} (quota {name})");
            faults.push(Fault::new("", code, message).with_hint(hint));
        };
        if let Some(most) = self.max_resources
            && after.resources() > most.max(before.resources())
        {
            refuse(Code::QuotaExceeded, format!("{most} such resources"));
        }
        if let Some(most) = self.max_monthly_cost
            && after.monthly_cost() > most.max(before.monthly_cost())
        {
            refuse(Code::BudgetExceeded, format!("{most:.2} a month in costs"));
        }
        faults
    }
}
