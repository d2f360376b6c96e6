//! The files of policies and prices.

use std::path::PathBuf;

use anyhow::Context;

use super::files;
use super::watch::Watch;
use crate::planner::Rulebook;
use crate::policy::{Policies, Prices};
use crate::service::Rules;
use crate::tasks;

const EXAMPLE_POLICIES: [&str; 2] = [
    include_str!("../../platform/policies/agents.yaml"),
    include_str!("../../platform/policies/production.yaml"),
];
const EXAMPLE_PRICES: &str = include_str!("../../platform/prices.yaml");

#[derive(Clone)]
pub struct Sources {
    pub policies: Vec<PathBuf>,
    pub prices: Option<PathBuf>,
    /// The examples stand in for what is not given.
    pub uses_examples: bool,
}

impl Sources {
    pub fn read(&self) -> anyhow::Result<Rulebook> {
        let policies = match self.uses_examples && self.policies.is_empty() {
            true => Ok(EXAMPLE_POLICIES.map(|it| ("example".to_owned(), it.into())).to_vec()),
            false => files::contents("policies", &self.policies),
        };
        let policies = policies.and_then(|it| Policies::read(&it)).context("policies")?;
        let prices = match &self.prices {
            Some(path) => (std::fs::read(path).map_err(Into::into))
                .and_then(|bytes| Prices::read(&bytes))
                .with_context(|| format!("prices: {}", path.display()))?,
            None if self.uses_examples => Prices::read(EXAMPLE_PRICES.as_bytes())?,
            None => Prices::default(),
        };
        Ok(Rulebook { policies, prices })
    }

    pub fn watch(&self) -> Watch {
        Watch::new(self.policies.iter().chain(&self.prices).cloned().collect())
    }

    /// Gives the service each change of the files.
    pub async fn follow(self, mut watch: Watch, rules: Rules) {
        loop {
            watch.changed().await;
            let sources = self.clone();
            if let Err(error) = rules.reload(tasks::blocking(move || sources.read()).await).await {
                tracing::warn!("a reload is not on record: {:#}", anyhow::Error::new(error));
            }
        }
    }
}
