//! The part of the poll that watches the base branches: their history, their rules, their merge
//! queues, and the pull requests that were open before the poll began.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use crate::forge::{self, MergeGroup, Reviews};
use crate::inventory::BaseBranch;
use crate::model::{BranchRule, Phase, PullNumber, RequestId};
use crate::service::{Backend, Repository};
use crate::store::{self, OpenPull};

pub(super) struct BranchWatch<'a> {
    backend: &'a Backend,
    name: &'a str,
    repository: &'a Repository,
    /// These three as they were last seen, the first two by branch.
    tips: BTreeMap<&'a str, String>,
    rules: BTreeMap<&'a str, BranchRule>,
    groups: Vec<MergeGroup>,
    has_listed_open: bool,
}

impl<'a> BranchWatch<'a> {
    pub fn new(backend: &'a Backend, name: &'a str, repository: &'a Repository) -> Self {
        let (tips, rules, groups) = Default::default();
        Self { backend, name, repository, tips, rules, groups, has_listed_open: false }
    }

    fn branches(&self) -> Vec<(&'a str, &'a Arc<BaseBranch>)> {
        let all = self.backend.inventory.branches.iter();
        let own = all.filter(|(target, _)| target.repository == self.name);
        own.map(|(target, branch)| (target.branch.as_str(), branch)).collect()
    }

    /// The requests whose base branch may have lost commits, which their merge would bring back.
    pub async fn rewritten(&mut self, open: &[OpenPull]) -> Vec<RequestId> {
        let mut due = Vec::new();
        for (name, branch) in self.branches() {
            let Some(tip) = branch.snapshot().commit.map(|it| it.to_string()) else { continue };
            match self.tips.insert(name, tip.clone()) {
                Some(before) if before == tip || branch.contains(&before).await => {}
                _ => {
                    due.extend(open.iter().filter(|it| it.base_branch == name).map(|it| it.request))
                }
            }
        }
        due
    }

    pub async fn look(&mut self, rereads_rules: bool) -> store::Result<()> {
        let Some(reviews) = self.repository.forge.reviews() else { return Ok(()) };
        let (store, before) = (&self.backend.store, self.rules.clone());
        let mut pulls = Vec::new();
        // The poll's own list reports a forge that is away.
        if let Err(error) = self.read(reviews, rereads_rules, &mut pulls).await {
            tracing::debug!(repository = self.name, "{error}");
        }
        if self.rules != before {
            store.wake_those_in(Phase::AwaitingApproval).await?;
        }
        store.wake_pulls(self.name, &pulls, &[]).await?;
        store.wake_foreign(self.name, &pulls).await
    }

    /// Adds the pull requests that may lack our status.
    async fn read(
        &mut self,
        reviews: &dyn Reviews,
        rereads_rules: bool,
        pulls: &mut Vec<PullNumber>,
    ) -> forge::Result<()> {
        for (name, _) in self.branches() {
            let known = self.repository.last_rule(name).filter(|_| !rereads_rules);
            let rule = match known {
                Some(rule) => rule,
                None => self.repository.rule(name, Timestamp::now()).await?,
            };
            self.rules.insert(name, rule);
        }
        if !self.has_listed_open {
            pulls.extend(reviews.open_pulls().await?.into_iter().map(|it| it.pull.number));
            self.has_listed_open = true;
        }
        if self.rules.values().any(|it| it.requires_status) {
            let groups = reviews.merge_groups().await?;
            pulls.extend(groups.iter().filter(|it| !self.groups.contains(it)).map(|it| it.number));
            self.groups = groups;
        }
        Ok(())
    }
}
